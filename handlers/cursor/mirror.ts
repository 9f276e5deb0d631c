// Reads the transcript that mirrors a chat. It is rewritten whole, and has no tool results, model, title or directory.

import { basename, dirname, resolve } from 'node:path';
import type { Event, Fields, Reading, Source, Store, Summary, Transcript } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asText } from '../../src/kit/index.ts';
import { eventsOf, promptOf } from './messages.ts';
import { isPlainText, plainMessages } from './plain-text.ts';

/** The folder that is, or would be, a transcript's own. A flat one lies among those of other chats. */
export function chatFolderOf(path: string): string {
  return basename(dirname(path)) === 'agent-transcripts' ? path.replace(/\.\w+$/, '') : dirname(path);
}

function messageOf({ role, type, message }: Fields): Fields {
  const { content } = asObject(message);
  return { role: role ?? type, content: typeof content === 'string' ? [{ type: 'text', text: content }] : content };
}

function lastPromptIn(path: string): string | undefined {
  if (isPlainText(path)) return plainMessages(path).map(promptOf).findLast(Boolean)?.text;
  return kit.lastRecord(path, '"user"', (record) => promptOf(messageOf(record))?.text, kit.SUMMARY_REACH);
}

export function mirrorSummary({ path }: Source): Summary {
  // The project's folder is named after its directory, in a way that cannot be reversed.
  const { workspacePath } = kit.readOptionalObject(resolve(chatFolderOf(path), '../../.workspace-trusted'));
  return {
    cwd: asText(workspacePath),
    title: lastPromptIn(path),
    lastTurn: lastTurnIn(path),
    hidden: kit.withLines(path, ({ size }) => size) === 0 ? 'empty' : undefined,
  };
}

export function subagentMirrors(path: string, store: Store): Transcript[] {
  return kit
    .findPaths(store, chatFolderOf(path), 'subagents/{id}.jsonl', { id: /.+/ })
    .flatMap(({ id, path }) =>
      kit.fileTranscript(store, path, { key: basename(path), subagent: id, appendOnly: false }),
    );
}

export function* mirrorEvents(path: string, reading: Reading): Generator<Event> {
  if (isPlainText(path)) for (const item of plainMessages(path)) yield* eventsOf(item);
  else
    for (const line of kit.unreadLines(path, reading)) {
      const record = line.record();
      if (record) yield* eventsOf(messageOf(record));
    }
}

/** The editor's own word for the first is `completed`. */
export const TURN_ENDS = new Map<unknown, kit.TurnEnd>([
  ['success', 'done'],
  ['completed', 'done'],
  ['aborted', 'interrupted'],
  ['error', 'failed'],
]);

export function lastTurnIn(path: string): kit.TurnEnd | undefined {
  const last = kit.lastRecord(path, '"', (record) => record, kit.SUMMARY_REACH);
  return last?.type === 'turn_ended' ? TURN_ENDS.get(last.status) : undefined;
}

export function hasTurnEnded(path: string): boolean {
  return kit.lastRecord(path, '"', ({ type }) => type === 'turn_ended', kit.SUMMARY_REACH) ?? true;
}
