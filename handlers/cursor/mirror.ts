// The transcript that mirrors a chat. It is rewritten whole, and has no tool results, model, title or directory.
import { basename, dirname, resolve } from 'node:path';
import {
  asObject,
  asText,
  type Event,
  type Fields,
  fileTranscript,
  findRecord,
  listNames,
  type Reading,
  readOptionalObject,
  type Source,
  type Store,
  type Summary,
  type Transcript,
  unreadLines,
  withLines,
} from '../../src/kit/index.ts';
import { eventsOf, promptOf } from './messages.ts';

const messageOf = (record: Fields = {}): Fields => ({ role: record.role, content: asObject(record.message).content });

export function mirrorSummary({ path }: Source): Summary {
  // The project's folder is named after its directory, in a way that cannot be reversed.
  const { workspacePath } = readOptionalObject(resolve(path, '../../../.workspace-trusted'));
  return withLines(path, (file) => {
    const title = findRecord(file.tail(), '<user_query>', (record) => promptOf(messageOf(record))?.text);
    return { cwd: asText(workspacePath), title, hidden: file.size === 0 ? 'empty' : undefined };
  });
}

export function subagentMirrors(path: string, store: Store): Transcript[] {
  const directory = `${dirname(path)}/subagents`;
  return listNames(store, directory)
    .filter((name) => name.endsWith('.jsonl'))
    .flatMap((name) =>
      fileTranscript(store, `${directory}/${name}`, {
        key: name,
        subagent: basename(name, '.jsonl'),
        appendOnly: false,
      }),
    );
}

export function* mirrorEvents(path: string, reading: Reading): Generator<Event> {
  for (const line of unreadLines(path, reading)) yield* eventsOf(messageOf(line.record()));
}

export function hasTurnEnded(path: string): boolean {
  return withLines(path, (file) => findRecord(file.tail(), '"', ({ type }) => type === 'turn_ended')) ?? true;
}
