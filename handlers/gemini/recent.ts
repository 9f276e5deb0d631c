// What one project's folder shows of the time since its agents started.

import { basename } from 'node:path';
import {
  type Agent,
  asObjects,
  asText,
  asTime,
  type Fields,
  groupBy,
  isAfterStart,
  MINUTE,
  parseJson,
  readOptional,
  type Store,
  statFile,
} from '../../src/kit/index.ts';
import { type Chat, readChat } from './chat.ts';
import { chatsIn } from './store.ts';
import { latestMessages } from './summary.ts';

export interface Recent {
  id: string;
  began: number;
  /**
   * Each Gemini that starts removes the project's unused files, even those of running ones. Their owner then
   * writes on without a header, and only the file's name tells the start of the id and the minute of `began`.
   */
  headerless: boolean;
  resumed: number;
  latest: Fields[];
}

/** A line typed in a terminal. It is filed under the id that the process was launched with, whatever came since. */
export interface Input {
  launchId: string;
  text: string;
  time: number;
}

export function recentSessions(store: Store, folders: readonly string[], agents: readonly Agent[]): Recent[] {
  const files = folders.flatMap((folder) => chatsIn(store, folder));
  return [...groupBy(files, ({ id }) => id).values()].flatMap((group): Recent[] => {
    const modified = Math.max(...group.map((file) => file.modified));
    if (!agents.some((agent) => isAfterStart(modified, agent))) return [];
    const chats = group.flatMap(({ path }) => readIfPossible(path));
    const headers = chats.flatMap(({ header }) => (header ? [header] : []));
    const resumptions = chats
      .flatMap((chat) => chat.resumed ?? [])
      .filter((time) => time < Infinity || group.some(({ path }) => wasWrittenLast(store, path)))
      .map((time) => Math.min(time, modified));
    const common = { resumed: Math.max(0, ...resumptions), latest: latestMessages(chats) };
    const id = asText(headers[0]?.sessionId);
    if (!id) return [{ ...common, id: group[0].id, began: minuteInName(group[0].path), headerless: true }];
    const began = Math.min(...headers.map(({ startTime }) => asTime(startTime) ?? 0));
    return [{ ...common, id, began, headerless: false }];
  });
}

/** Whether a file's time is that of a write. A restore sets it, which leaves the time of the change apart from it. */
function wasWrittenLast(store: Store, path: string): boolean {
  const stats = statFile(store, path);
  return stats !== null && stats.mtimeMs === stats.ctimeMs;
}

export function mayHaveBegun({ began, headerless }: Recent, from: number, until: number): boolean {
  return began <= until && began + (headerless ? MINUTE : 0) >= from;
}

function minuteInName(path: string): number {
  const [, hour, minute] = /^session-([\d-]+T\d\d)-(\d\d)/.exec(basename(path)) ?? [];
  return asTime(`${hour}:${minute}:00Z`) ?? 0;
}

function readIfPossible(path: string): Chat[] {
  try {
    return [readChat(path)];
  } catch {
    // Listing the store reports the file.
    return [];
  }
}

/** Oldest first. Null where there is no log, so that a prompt's absence from it means nothing. */
export function inputsIn(folders: readonly string[]): Input[] | null {
  const logs = folders.map((folder) => parseJson(readOptional(`${folder}/logs.json`))).filter(Array.isArray);
  if (logs.length === 0) return null;
  return logs.flatMap(asObjects).map(({ sessionId, message, timestamp }) => ({
    launchId: asText(sessionId) ?? '',
    text: asText(message) ?? '',
    time: asTime(timestamp) ?? 0,
  }));
}
