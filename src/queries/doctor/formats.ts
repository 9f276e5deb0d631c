// What a store holds that its handler does not understand. Agents change their formats, and that must not pass unseen.

import { type Instance, storeOf } from '../../config/instances.ts';
import { isStored, type Row } from '../../inventory/row.ts';
import type { Lookalike } from '../../kit/handler.ts';
import { compareText, groupBy, memoEach, sum, unique } from '../../model/collections.ts';
import type { Problem } from '../../model/errors.ts';
import { isWithin } from '../../model/paths.ts';
import { shortId } from '../../model/session.ts';
import { plural } from '../../model/text.ts';
import type { Index } from '../indexed.ts';
import { type Finding, warningFinding } from './finding.ts';

export interface UnknownKind {
  kind: string;
  version: string | null;
  records: number;
  sessions: number;
  /** The names alone. */
  fields: string[];
}

export interface OddSession {
  id: string;
  version: string | null;
  lacks: 'prompt' | 'tokens';
}

export interface Formats {
  unknown: UnknownKind[];
  unread: Lookalike[];
  odd: OddSession[];
}

/** What the index has of one transcript. */
interface Counts {
  transcript: number;
  key: string;
  version: string | null;
  prompts: number;
  replies: number;
  hasRequests: number;
}

const COUNTS = `SELECT transcript, key, version, prompts, replies,
    EXISTS (SELECT 1 FROM requests WHERE requests.transcript = id) AS hasRequests
  FROM cursors JOIN transcripts ON id = transcript WHERE stamp IS NOT NULL`;

/** Runs a query once, however many instances are asked about. */
const byInstance = <Stored extends { transcript: number }>(
  sql: string,
): ((index: Index) => ReadonlyMap<Instance | undefined, readonly Stored[]>) =>
  memoEach(({ database, owners }: Index) =>
    groupBy(database.prepare<[], Stored>(sql).all(), ({ transcript }) => owners.get(transcript)?.instance),
  );

type Unknown = { transcript: number; kind: string; version: string | null; count: number; fields: string };
const unknownByInstance = byInstance<Unknown>('SELECT * FROM unknown');
const countsByInstance = byInstance<Counts>(COUNTS);

export function unknownKinds(index: Index, instance: Instance): UnknownKind[] {
  const { owners } = index;
  const own = unknownByInstance(index).get(instance) ?? [];
  return Array.from(groupBy(own, ({ kind, version }) => `${kind} ${version}`).values(), (group) => ({
    kind: group[0].kind,
    version: group[0].version,
    records: sum(group, ({ count }) => count),
    sessions: new Set(group.map(({ transcript }) => owners.get(transcript))).size,
    fields: unique(group.flatMap(({ fields }) => fields.split(' ').filter(Boolean))).sort(),
  })).sort((a, b) => b.records - a.records || compareText(a.kind, b.kind));
}

/** `mayLackTokens` is for a handler that is not known to count any. */
export function oddSessions(index: Index, instance: Instance, mayLackTokens: boolean): OddSession[] {
  const { owners, wanted } = index;
  const own = countsByInstance(index).get(instance) ?? [];
  const isMetered = instance.handler.metered ?? (!mayLackTokens || own.some(({ hasRequests }) => hasRequests));
  return [...groupBy(own, ({ transcript }) => owners.get(transcript))].flatMap(([row, all]) => {
    const main = all.filter(({ key }) => !wanted.get(key)?.transcript.subagent);
    if (!row?.session || row.session.parent || row.session.hidden || sum(main, ({ replies }) => replies) === 0)
      return [];
    const { id, builtOn, lastTurn } = row.session;
    const about = { id, version: main.at(-1)?.version ?? null };
    // Its prompt may be in the history that it continues, and an unfinished turn has not been counted yet.
    const lacksPrompt = builtOn.length === 0 && sum(main, ({ prompts }) => prompts) === 0;
    const isCut = row.live || lastTurn === 'failed' || lastTurn === 'interrupted';
    const lacksTokens = isMetered && !isCut && !all.some(({ hasRequests }) => hasRequests);
    return [
      ...(lacksPrompt ? [{ ...about, lacks: 'prompt' } as const] : []),
      ...(lacksTokens ? [{ ...about, lacks: 'tokens' } as const] : []),
    ];
  });
}

/** Those that are no session's file. What a session owns is asked only while some are left, since that is slow. */
export async function unreadFiles(
  instance: Instance,
  rows: readonly Row[],
  transcripts: ReadonlySet<string>,
  problems: Problem[],
): Promise<Lookalike[]> {
  const store = storeOf(instance, problems);
  const sessions = rows.filter(isStored).map(({ session }) => session);
  const sources = sessions.flatMap((session) => [session, ...session.subagents]).map(({ source }) => source.path);
  const own = new Set(sources);
  let left =
    (await instance.handler.lookalikes?.(store))?.filter(({ path }) => !own.has(path) && !transcripts.has(path)) ?? [];
  for (const session of sessions) {
    if (left.every(({ why }) => why)) break;
    const owned = await Promise.resolve()
      .then(() => instance.handler.owns?.(session, store))
      .catch(() => undefined);
    left = left.filter(({ path, why }) => why || !owned?.paths.some((folder) => isWithin(path, folder)));
  }
  return left;
}

const SESSIONS_NAMED = 3;

export function formatFindings({ unknown, unread, odd }: Formats): Finding[] {
  const from = (version: string | null): string => (version ? ` from version ${version}` : '');
  return [
    ...unknown.map(
      ({ kind, version, records, sessions }) =>
        `${plural(records, 'record')} of the unknown kind "${kind}"${from(version)}, in ${plural(sessions, 'session')}`,
    ),
    ...Array.from(
      groupBy(odd, ({ lacks }) => lacks),
      ([lacks, sessions]) => {
        const names = sessions.slice(0, SESSIONS_NAMED).map(({ id }) => shortId(id));
        const more = sessions.length > names.length ? ' and more' : '';
        return `${plural(sessions.length, 'session has', 'sessions have')} replies but no ${lacks}: ${names.join(', ')}${more}`;
      },
    ),
    ...unread.map(({ path, why }) => `${path} looks like a session and is not read${why ? `: it ${why}` : ''}`),
  ].map(warningFinding);
}
