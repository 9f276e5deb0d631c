// A session as a handler describes it, its status, and the short form of its id.
import type { Origin } from './event.ts';

/** What a listing knows about a conversation. Times are epoch milliseconds. Leave out what is unknown. */
export interface Summary {
  /** The full id, where discovery sees only a part of it. */
  id?: string;
  cwd?: string;
  /** The directory of its latest record, where that is not `cwd`. */
  lastCwd?: string;
  /** The main checkout of its repository, where the agent recorded one. */
  repo?: string;
  /** The user's name for it, else the agent's title, else the last prompt typed. Any length. */
  title?: string;
  model?: string;
  branch?: string;
  /** What it was started from. */
  origin?: Origin;
  /** The size of the main conversation at its last request, as the agent counts it. After a compaction, the new size. */
  contextTokens?: number;
  /** The model's window, where the agent records it. */
  contextWindow?: number;
  /** The time of the last conversation record. */
  lastUsed?: number;
  /** How its latest turn ended. Leave it out while that turn is open. */
  lastTurn?: TurnEnd;
  /** When, where that is not `lastUsed`. */
  turnEnded?: number;
  /** For a sub-agent, the id of the session that started it. */
  parent?: string;
  /** For a fork, the id of the session that it is a copy of. */
  forkedFrom?: string;
  /** Why it is no row while nothing runs it. */
  hidden?: 'archived' | 'empty';
  /** True for another agent's session, in a folder that the two share. It is left out of everything. */
  foreign?: boolean;
  /** The handler's own names for the histories that this one continues without copying them. */
  builtOn?: string[];
}

/** Where a session is stored, as seen without opening it. A handler may extend this with its own fields. */
export interface Source {
  /** Unique in its store. */
  id: string;
  /**
   * For an agent that gives an id out again: what tells this conversation from the others that have had it, such as
   * the time when it was made. It never changes. Names, pins, spending and the trash then go by both.
   */
  birth?: string;
  /** The main file or database. */
  path: string;
  /** Epoch milliseconds of the last write. */
  modified: number;
  /** Changes whenever the summary might. */
  stamp: string;
  uid?: number;
  /** Facts that can change under the same stamp, such as a name kept in an index. They override the summary. */
  known?: Summary;
}

export interface Session<S extends Source = Source> {
  id: string;
  source: S;
  cwd: string | null;
  lastCwd: string | null;
  repo: string | null;
  title: string | null;
  model: string | null;
  branch: string | null;
  origin: Origin | null;
  contextTokens: number | null;
  contextWindow: number | null;
  lastUsed: number;
  lastTurn: TurnEnd | null;
  turnEnded: number;
  parent: string | null;
  forkedFrom: string | null;
  hidden: 'archived' | 'empty' | null;
  builtOn: readonly string[];
  /** Sub-agents stored as sessions of their own, at any depth, parents first. */
  subagents: Session<S>[];
}

export const STATUSES = ['blocked', 'working', 'idle', 'unknown'] as const;
export type Status = (typeof STATUSES)[number];

/** A turn has failed when the model's API refused it, as at a limit. */
export const TURN_ENDS = ['done', 'failed', 'interrupted'] as const;
export type TurnEnd = (typeof TURN_ENDS)[number];

/** An id with its birth, which means one conversation for ever. */
export const lastingId = (id: string | null, birth: string | undefined): string =>
  birth ? `${id}\t${birth}` : `${id}`;

export function withoutProvider(model: string | undefined): string | null {
  return model?.slice(model.lastIndexOf('/') + 1) || null;
}

const SHORT = 8;
const RANDOM_UUID = /[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}$/;
const UUID_LENGTH = 36;

/**
 * Eight or more characters of an id's random part. A version 4 UUID is random from its start, which is also
 * how agents abbreviate it. Every other kind begins with a time or a constant, and is random at its end.
 */
export function shortId(id: string): string {
  const uuidStart = id.length - UUID_LENGTH;
  if (id[uuidStart + 14] === '4' && RANDOM_UUID.test(id)) return id.slice(uuidStart, uuidStart + SHORT);
  let start = Math.max(0, id.length - SHORT);
  // With a leading dash or dot it would be read as an option or a path.
  while (start > 0 && (id[start] === '-' || id[start] === '.')) start--;
  return id.slice(start);
}

export function idBegins(id: string, typed: string): boolean {
  return id.includes(typed) && (id.startsWith(typed) || shortId(id).startsWith(typed));
}

/** The number that ends an id which counts up. Longer ones are times, or random. */
const COUNTER = /(?<=[-_])\d{1,7}$/;

/** A counter has to be typed whole: `chat-1` is another session's id, even once that is deleted, and no prefix of `chat-10`. */
export function idMatches(id: string, typed: string): boolean {
  if (!idBegins(id, typed)) return false;
  const digits = COUNTER.exec(id)?.[0].length ?? 0;
  return [id, shortId(id)].some((form) => form === typed || form.slice(0, form.length - digits).startsWith(typed));
}
