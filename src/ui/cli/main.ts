import { openWorkspace } from '../../config/workspace.ts';
import { Ambiguous } from '../../inventory/select.ts';
import { filesWithSkippedLines } from '../../kit/lines.ts';
import { errorMessage, UsageError } from '../../model/errors.ts';
import { printable } from '../../model/text.ts';
import { LIST, TOP } from './definitions/index.ts';
import { print, warn } from './output.ts';
import { parse } from './parse.ts';

/** Set by the bundler. */
declare const VERSION: string;

const CANDIDATES_SHOWN = 20;

async function dispatch(argv: readonly string[]): Promise<number> {
  const { command, args } = parse(argv);
  if (args.flag('help') || args.flag('version')) {
    print([args.flag('help') ? await (await import('./help.ts')).helpFor(command) : VERSION]);
    return 0;
  }
  const workspace = await openWorkspace(args.text('config'));
  for (const warning of workspace.config.warnings) warn(warning);
  const isWatching = argv.length === 0 && process.stdout.isTTY && process.stdin.isTTY;
  const chosen = command ?? (isWatching ? TOP : LIST);
  const { run } = args.text('host') ? (await import('./hosts/index.ts')).onHosts(chosen) : await chosen.load();
  const status = run(args, workspace);
  return workspace.handlers.files.size + workspace.handlers.problems.length > 0 ? status.finally(exitSoon) : status;
}

/** A user's handler may have left a timer or a socket, which would keep us from ever ending. */
function exitSoon(): void {
  const exitOnceWritten = (): unknown => process.stdout.write('', () => process.stderr.write('', () => process.exit()));
  setTimeout(exitOnceWritten).unref();
}

function explain(error: unknown): number {
  warn(errorMessage(error));
  if (error instanceof Ambiguous) {
    const lines = error.candidates.map(({ agent, id, title }) =>
      printable(`  ${agent}:${id}  ${title ?? ''}`).trimEnd(),
    );
    const rest = lines.length > CANDIDATES_SHOWN ? [`  and ${lines.length - CANDIDATES_SHOWN} more`] : [];
    print([...lines.slice(0, CANDIDATES_SHOWN), ...rest], process.stderr);
  }
  return error instanceof UsageError ? 2 : 1;
}

/** Runs one command line. Resolves to the exit status. */
export async function main(argv: readonly string[]): Promise<number> {
  const status = await dispatch(argv).catch(explain);
  for (const path of filesWithSkippedLines) warn(`${path}: a line is larger than 128 MiB, and was skipped`);
  filesWithSkippedLines.clear();
  return status;
}
