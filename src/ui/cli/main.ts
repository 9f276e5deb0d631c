// Runs one command line, and turns whatever stops it into a message and an exit status.

import { filesWithSkippedLines } from '../../kit/lines.ts';
import { errorMessage, UsageError } from '../../model/errors.ts';
import { Ambiguous, NotFound } from '../../model/selection.ts';
import { printable } from '../../model/text.ts';
import { debugError } from '../../platform/debug.ts';
import { dispatch } from './dispatch.ts';
import { clearProgress, print, reportProblems, warn } from './output.ts';

const CANDIDATES_SHOWN = 20;

function explain(error: unknown): number {
  if (error instanceof NotFound) reportProblems(error.problems);
  warn(errorMessage(error));
  debugError(error);
  if (error instanceof Ambiguous) {
    const lines = error.candidates.map(({ agent, id, title }) =>
      printable(`  ${agent}:${id}  ${title ?? ''}`).trimEnd(),
    );
    const rest = lines.length > CANDIDATES_SHOWN ? [`  and ${lines.length - CANDIDATES_SHOWN} more`] : [];
    print([...lines.slice(0, CANDIDATES_SHOWN), ...rest], process.stderr);
  }
  return error instanceof UsageError ? 2 : 1;
}

/** Resolves to the exit status. */
export async function main(argv: readonly string[]): Promise<number> {
  const { AGENTPS_PLATFORM: chosen = '' } = process.env;
  if (!['', 'linux', 'portable'].includes(chosen))
    return explain(new UsageError(`AGENTPS_PLATFORM takes "portable" or "linux", not "${chosen}"`));
  const status = await dispatch(argv).catch(explain);
  for (const path of filesWithSkippedLines) warn(`${path}: a line is larger than 128 MiB, and was skipped`);
  filesWithSkippedLines.clear();
  clearProgress();
  return status;
}
