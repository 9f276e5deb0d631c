import { existsSync } from 'node:fs';
import { Ambiguous } from '../inventory/select.ts';
import { openWorkspace } from '../inventory/workspace.ts';
import { filesWithSkippedLines } from '../kit/lines.ts';
import { errorMessage, Failure, UsageError } from '../model/errors.ts';
import { printable } from '../model/text.ts';
import { LIST, TOP } from './definitions/index.ts';
import { hasUsedStreams, print, warn } from './output.ts';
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
  if (process.platform !== 'linux' || !existsSync('/proc/self/stat')) {
    throw new Failure('agentps needs /proc to see processes, so it runs on Linux only (WSL 2 will do)');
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

void dispatch(process.argv.slice(2))
  .catch(explain)
  .then((status) => {
    for (const path of filesWithSkippedLines) warn(`${path}: a line is larger than 128 MiB, and was skipped`);
    process.exitCode ||= status;
    // With nothing left to write or wait for, Node would only collect garbage before it ended.
    if (!hasUsedStreams() && process.getActiveResourcesInfo().length === 0) process.exit();
  });
