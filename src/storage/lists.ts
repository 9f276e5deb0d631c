// The lists that are kept for the user: names, pins, parents and restored sessions. Each is a file with a format version.
import type { Instance } from '../config/instances.ts';
import { readText } from '../kit/files.ts';
import { asNumber, asObject, asText, parseObject } from '../kit/json.ts';
import { errorMessage, Failure, isAbsent } from '../model/errors.ts';
import { lastingId } from '../model/session.ts';
import { writeAtomically } from '../platform/writing.ts';

const FORMAT = 1;
const DAMAGED = 'it is damaged: mend it, or move it away';

export type ListName = 'names' | 'pins' | 'restored' | 'directories' | 'parents';

/** Throws for a file that is damaged or from a newer version, so that it is never written over. */
export function readList<Key extends string>(
  dataDir: string,
  list: ListName,
  keys: readonly Key[],
): Record<Key, string>[] {
  const path = `${dataDir}/${list}.json`;
  try {
    const { format, [list]: entries } = parseObject(readText(path));
    if ((asNumber(format) ?? 0) > FORMAT) throw new Error('it is from a newer agentps: upgrade to use it');
    const isWhole = (entry: unknown): entry is Record<Key, string> => keys.every((key) => asText(asObject(entry)[key]));
    if (format !== FORMAT || !Array.isArray(entries) || !entries.every(isWhole)) throw new Error(DAMAGED);
    return entries;
  } catch (error) {
    if (isAbsent(error)) return [];
    throw new Failure(`cannot use ${path}: ${errorMessage(error)}`);
  }
}

export function writeList(dataDir: string, list: ListName, entries: readonly object[]): void {
  const text = JSON.stringify({ format: FORMAT, [list]: entries }, null, 1);
  writeAtomically(`${dataDir}/${list}.json`, `${text}\n`, { durable: true });
}

/** What an entry is about. It goes with that conversation, whichever instance holds it. */
export interface Conversation {
  handler: string;
  session: string;
  /** As in its `Source`. An entry that was made before the session was stored has none. */
  birth?: string;
}

export const conversationKey = ({ handler, session, birth }: Conversation): string =>
  `${handler} ${lastingId(session, birth)}`;

interface Listed {
  instance: Instance;
  id: string | null;
  birth?: string;
}

export const conversationKeyOf = ({ instance, id, birth }: Listed): string =>
  conversationKey({ handler: instance.handler.name, session: id ?? '', birth });

export function isAbout(entry: Conversation, row: Listed): boolean {
  const { handler, session, birth = row.birth } = entry;
  return session === row.id && birth === row.birth && handler === row.instance.handler.name;
}

export interface Name extends Conversation {
  name: string;
}

export const readNames = (dataDir: string): Name[] => readList(dataDir, 'names', ['handler', 'session', 'name']);
export const writeNames = (dataDir: string, names: readonly Name[]): void => writeList(dataDir, 'names', names);

export interface Pin extends Conversation {
  /** Where it was pinned, and where it is missed if it goes. */
  store: string;
}

export const readPins = (dataDir: string): Pin[] => readList(dataDir, 'pins', ['handler', 'session', 'store']);
export const writePins = (dataDir: string, pins: readonly Pin[]): void => writeList(dataDir, 'pins', pins);

/** The session that agentps forked or handed off another from. Most agents do not record that. */
export interface Parent extends Conversation {
  parent: string;
}

export const readParents = (dataDir: string): Parent[] =>
  readList(dataDir, 'parents', ['handler', 'session', 'parent']);
export const writeParents = (dataDir: string, parents: readonly Parent[]): void =>
  writeList(dataDir, 'parents', parents);

export const readRestored = (dataDir: string): Conversation[] => readList(dataDir, 'restored', ['handler', 'session']);

export const writeRestored = (dataDir: string, sessions: readonly Conversation[]): void =>
  writeList(dataDir, 'restored', sessions);
