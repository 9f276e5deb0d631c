// Writes to standard output and standard error: results, warnings and the line of progress.

import { errorCode, type Problem } from '../../model/errors.ts';
import type { Progress } from '../../model/plan.ts';
import { notFound, unmatchedTag } from '../../model/selection.ts';
import { printable } from '../../model/text.ts';
import { SECOND } from '../../model/time.ts';
import type { Json } from '../../model/view.ts';
import type { Answer } from '../../queries/reader.ts';
import { jsonText } from '../../view/json.ts';
import type { TableOptions } from '../../view/table.ts';
import { themeFor } from '../../view/theme.ts';

/** Null in a pipe. */
export function windowOf(stream: NodeJS.WriteStream): { columns: number; rows: number } | null {
  return stream.isTTY ? { columns: stream.columns || 80, rows: stream.rows || 24 } : null;
}

export const canDraw = (): boolean => process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb';

export function tableOptionsFor(stream: NodeJS.WriteStream): TableOptions {
  return { width: windowOf(stream)?.columns ?? Infinity, theme: themeFor(stream.isTTY) };
}

const guarded = new Set<NodeJS.WriteStream>();

/** Whether output may still be on its way, or a failure to write it. */
export const hasUsedStreams = (): boolean => guarded.size > 0;

/** Lines must be safe to print already. */
export function print(lines: readonly string[], stream: NodeJS.WriteStream = process.stdout): void {
  write(lines.length > 0 ? `${lines.join('\n')}\n` : '', stream);
}

/** A reader that has had enough is no failure, and stops no work under way. */
export function write(output: string | Buffer, stream: NodeJS.WriteStream = process.stdout): void {
  clearProgress();
  if (!guarded.has(stream)) {
    guarded.add(stream);
    stream.on('error', (error) => {
      if (errorCode(error) === 'EPIPE') return;
      process.exitCode = 1;
      if (stream !== process.stderr) warn(`cannot write the output: ${error.message}`);
    });
  }
  if (output.length > 0) stream.write(output);
}

export function printJson(value: Json): void {
  print([jsonText(value, process.stdout.isTTY ? 2 : undefined)]);
}

export function warn(message: string): void {
  print([`agentps: ${printable(message)}`], process.stderr);
}

const PROBLEMS_SHOWN = 10;

/** Returns the exit status that they call for. */
export function reportProblems(problems: readonly Problem[]): number {
  const ordered = problems.toSorted((a, b) => Number(b.incomplete) - Number(a.incomplete));
  for (const { agent, message } of ordered.slice(0, PROBLEMS_SHOWN)) warn(agent ? `${agent}: ${message}` : message);
  if (ordered.length > PROBLEMS_SHOWN) warn(`and ${ordered.length - PROBLEMS_SHOWN} more like these`);
  return ordered[0]?.incomplete ? 1 : 0;
}

/** Footnotes follow a table on a terminal. In a pipe they would pass for its rows. */
export function printNotes(notes: readonly string[]): void {
  const { isTTY } = process.stdout;
  print(
    notes.map((note) => themeFor(isTTY).paint.dim(note)),
    isTTY ? process.stdout : process.stderr,
  );
}

/**
 * Reports what an answer lacks, and returns the exit status. Under --json the line about an unmatched selector ends in
 * a tag, by which the agentps that asked through --host knows it.
 */
export function finish({ problems, unmatched }: Omit<Answer<unknown>, 'value'>, json: boolean): number {
  for (const selector of unmatched) warn(notFound(selector) + (json ? ` ${unmatchedTag(selector.typed)}` : ''));
  return Math.max(reportProblems(problems), Math.min(1, unmatched.length));
}

/** Work that is over sooner than this needs no explaining. */
const QUIET_START = SECOND / 2;
const CLEAR_LINE = '\r\x1b[K';
let isShowingProgress = false;

/** Shows progress on the terminal, if there is one, until anything else is written. `describe` takes "3 of 20". */
export function progressLine(describe: (count: string) => string, quietStart = QUIET_START): Progress {
  let due = Date.now() + quietStart;
  return (done, total) => {
    if (Date.now() < due || !process.stderr.isTTY) return;
    due = Date.now() + SECOND / 10;
    isShowingProgress = true;
    process.stderr.write(CLEAR_LINE + describe(`${done} of ${total}`));
  };
}

export const indexingProgress = (): Progress =>
  progressLine((count) => `Indexing: ${count} transcripts. Ctrl-C keeps what is done.`);

export function clearProgress(): void {
  if (isShowingProgress) process.stderr.write(CLEAR_LINE);
  isShowingProgress = false;
}
