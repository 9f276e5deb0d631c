// Reads the transcript that mirrors a chat, and decodes the messages that it shares with the CLI's database.
// It is rewritten whole, and has no tool results, model, title or directory.

import { basename, dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Event, Fields, Message, Reading, Source, Store, Summary, Transcript } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asObjects, asText, asTime } from '../../src/kit/index.ts';

const QUERY = /<user_query>([\s\S]*)<\/user_query>/;
/** Such as "Monday, Mar 2, 2026, 9:05 AM (UTC+1)". */
const TIMESTAMP = /<timestamp>([^<(]+)\((UTC[^)]*)\)<\/timestamp>/;

/** A remote workspace has no path here. */
export function localPath(uri: unknown): string | undefined {
  try {
    return fileURLToPath(asText(uri) ?? '');
  } catch {
    return undefined;
  }
}

/** Content that is a plain string is context which Cursor added. */
export function promptOf({ role, content }: Fields): Message | undefined {
  const whole = role === 'user' ? (kit.textOf(asObjects(content)) ?? '') : '';
  const text = QUERY.exec(whole)?.[1]?.trim();
  return text ? { type: 'prompt', time: asTime(TIMESTAMP.exec(whole)?.slice(1).join('')), text } : undefined;
}

export function* eventsOf(item: Fields): Generator<Event> {
  const prompt = promptOf(item);
  if (prompt) yield prompt;
  for (const part of asObjects(item.content)) {
    if (part.type === 'text' && item.role === 'assistant') {
      // A transcript has this mark where the model's reasoning was.
      yield* kit.message('reply', undefined, asText(part.text)?.replaceAll('[REDACTED]', '').trim());
    } else if (part.type === 'tool_use') yield kit.toolCall(part.name, part.input);
    else if (part.type === 'tool-call') yield kit.toolCall(part.toolName, part.args, undefined, part.toolCallId);
    else if (part.type === 'tool-result')
      yield kit.toolResult(part.toolCallId, asText(part.result) ?? kit.jsonOf(part.result), part.isError === true);
  }
}

const messageOf = (record: Fields = {}): Fields => ({ role: record.role, content: asObject(record.message).content });

export function mirrorSummary({ path }: Source): Summary {
  // The project's folder is named after its directory, in a way that cannot be reversed.
  const { workspacePath } = kit.readOptionalObject(resolve(path, '../../../.workspace-trusted'));
  return kit.withLines(path, (file) => {
    const title = kit.findRecord(file.tail(), '<user_query>', (record) => promptOf(messageOf(record))?.text);
    return {
      cwd: asText(workspacePath),
      title,
      lastTurn: lastTurnIn(file),
      hidden: file.size === 0 ? 'empty' : undefined,
    };
  });
}

export function subagentMirrors(path: string, store: Store): Transcript[] {
  return kit
    .findPaths(store, dirname(path), 'subagents/{id}.jsonl', { id: /.+/ })
    .flatMap(({ id, path }) =>
      kit.fileTranscript(store, path, { key: basename(path), subagent: id, appendOnly: false }),
    );
}

export function* mirrorEvents(path: string, reading: Reading): Generator<Event> {
  for (const line of kit.unreadLines(path, reading)) yield* eventsOf(messageOf(line.record()));
}

/** The editor's own word for the first is `completed`. */
export const TURN_ENDS = new Map<unknown, kit.TurnEnd>([
  ['success', 'done'],
  ['completed', 'done'],
  ['aborted', 'interrupted'],
  ['error', 'failed'],
]);

export function lastTurnIn(file: kit.LineFile): kit.TurnEnd | undefined {
  const last = kit.findRecord(file.tail(), '"', (record) => record);
  return last?.type === 'turn_ended' ? TURN_ENDS.get(last.status) : undefined;
}

export function hasTurnEnded(path: string): boolean {
  return kit.lastRecord(path, '"', ({ type }) => type === 'turn_ended', kit.SUMMARY_REACH) ?? true;
}
