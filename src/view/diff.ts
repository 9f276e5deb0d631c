// Writes what a tool call changes as the lines of a diff.
import type { Edit, ToolCall } from '../model/event.ts';
import { cleanText } from '../model/text.ts';

const GAP = '@@';
const ENVELOPE = /^\*\*\* (Begin|End) Patch$/;

/** Redacted before any line is marked, since a private key spans several. */
const linesOf = (text: string): string[] => (text === '' ? [] : cleanText(text).replace(/\n$/, '').split('\n'));

function sharedStart(a: readonly string[], b: readonly string[]): number {
  const at = a.findIndex((line, index) => line !== b[index]);
  return at < 0 ? a.length : at;
}

/** An agent quotes a few lines around its change. Those are context, and all between them counts as replaced. */
function diffLines(edit: Edit): string[] {
  if ('patch' in edit) return linesOf(edit.patch).filter((line) => !ENVELOPE.test(line));
  const [before, after] = [linesOf(edit.before), linesOf(edit.after)];
  const start = sharedStart(before, after);
  const end = sharedStart(before.slice(start).reverse(), after.slice(start).reverse());
  return [
    ...before.slice(0, start).map((line) => ` ${line}`),
    ...before.slice(start, before.length - end).map((line) => `-${line}`),
    ...after.slice(start, after.length - end).map((line) => `+${line}`),
    ...before.slice(before.length - end).map((line) => ` ${line}`),
  ];
}

export function diffOf({ edits = [] }: ToolCall): string | null {
  return edits.map((edit) => diffLines(edit).join('\n')).join(`\n${GAP}\n`) || null;
}
