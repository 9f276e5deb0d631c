// Reads the store of 1.1 and earlier, which has a JSON file for each session, each message and each part.
// Every move to a later store left the old files behind, so one session can be in several.

import { statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Fields, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asObjects, asText, isObject } from '../../src/kit/index.ts';

/** From 0.6 on, and before. */
const LAYOUTS = ['storage/session/*/{id}.json', 'project/*/storage/session/info/{id}.json'];

/** The files that describe each session, by its id. That of the later layout comes first. */
export function sessionFiles(store: Store): Map<string, string[]> {
  const matches = LAYOUTS.flatMap((pattern) => kit.findPaths(store, store.dir, pattern, { id: /ses_[\w-]+/ }));
  const byId = kit.groupBy(matches, ({ id }) => id);
  return new Map(Array.from(byId, ([id, copies]) => [id, copies.map(({ path }) => path)]));
}

const idOf = (file: string): string => basename(file, '.json');

/** Where the rest of a session is. `parts` has a folder for each message. */
function foldersOf(sessionFile: string): { storage: string; messages: string; parts: string } {
  const [id, sessions] = [idOf(sessionFile), dirname(dirname(sessionFile))];
  const storage = dirname(sessions);
  if (basename(dirname(sessionFile)) === 'info')
    return { storage, messages: `${sessions}/message/${id}`, parts: `${sessions}/part/${id}` };
  return { storage, messages: `${storage}/message/${id}`, parts: `${storage}/part` };
}

/** A folder that cannot be listed costs its session, which must not look empty. */
const STRICT: Store = {
  dir: '',
  fetchDir: '',
  env: () => undefined,
  unreadable(_path, error) {
    throw error;
  },
};

/** Ids grow with time, so these are oldest first. */
function filesIn(folder: string): string[] {
  const names = kit.listNames(STRICT, folder).filter((name) => /^\w[\w-]*\.json$/.test(name));
  return names.sort().map((name) => `${folder}/${name}`);
}

export const messageFiles = (sessionFile: string): string[] => filesIn(foldersOf(sessionFile).messages);

/** A reply ends in its own file, without touching its session's. */
export function stampOfMessages(sessionFile: string): string {
  const files = messageFiles(sessionFile);
  const last = files.at(-1);
  const stats = last && statSync(last, { throwIfNoEntry: false });
  return `${files.length}:${stats && kit.stampOf(stats)}`;
}

/** A session's file, under the names that the database gave its fields. */
export function rowInFile(path: string): Fields {
  const about = kit.parseJson(kit.readText(path));
  if (!isObject(about)) throw new kit.NotUnderstood('not a JSON object');
  const { directory, title, version, parentID, revert, permission, time } = about;
  const { created, updated, archived } = asObject(time);
  const times = { time_created: created, time_updated: updated, time_archived: archived };
  const asJson = { revert: kit.jsonOf(revert), permission: kit.jsonOf(permission) };
  return { directory, title, version, parent_id: parentID, ...asJson, ...times };
}

/** A message's fields, and how to get its parts. The first releases kept those in the message. */
export function messageInFile(sessionFile: string, file: string): { id: string; data: Fields; parts(): Fields[] } {
  const [id, stored] = [idOf(file), kit.readOptionalObject(file)];
  const { time, assistant, error, tool } = asObject(stored.metadata);
  const data = time ? { role: stored.role, time, error, ...asObject(assistant) } : stored;
  const inline = asObjects(stored.parts).map((part) => asLaterPart(part, asObject(tool)));
  const inFiles = (): Fields[] => filesIn(`${foldersOf(sessionFile).parts}/${id}`).map(kit.readOptionalObject);
  return { id, data, parts: () => (inline.length > 0 ? inline : inFiles()) };
}

/** In 0.1, how each call went is kept apart from the call. */
function asLaterPart(part: Fields, outcomes: Fields): Fields {
  if (part.type !== 'tool-invocation') return part;
  const { state, toolCallId, toolName, args, result } = asObject(part.toolInvocation);
  const metadata = asObject(outcomes[asText(toolCallId) ?? '']);
  const status = state !== 'result' ? 'running' : metadata.error ? 'error' : 'completed';
  return { type: 'tool', tool: toolName, callID: toolCallId, state: { status, input: args, output: result, metadata } };
}

/** All of one copy of a session. The file that holds a shared session's secret is left alone. */
export function filesOfCopy(sessionFile: string): string[] {
  const { storage, messages, parts } = foldersOf(sessionFile);
  const sideFiles = ['todo', 'session_diff'].map((folder) => `${storage}/${folder}/${basename(sessionFile)}`);
  return [sessionFile, messages, ...filesIn(messages).map((file) => `${parts}/${idOf(file)}`), ...sideFiles];
}
