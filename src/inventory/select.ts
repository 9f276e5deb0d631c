// Picks the rows that selectors and filters mean.

import { compareText, groupBy, lazy, unique } from '../model/collections.ts';
import { isWithin } from '../model/paths.ts';
import { Ambiguous, type Candidate, type Filters, nameKey, type Selection, type Selector } from '../model/selection.ts';
import { idMatches, shortId } from '../model/session.ts';
import { LIVE_ONLY, type Scope } from './inventory.ts';
import { isListed, pidsOf, type Row } from './row.ts';

export interface Selected {
  rows: Row[];
  /** The rows that an id, a name, a pane or a PID names. The others were swept up by a path or a filter. */
  named: ReadonlySet<Row>;
  /** Ids and PIDs that match nothing. */
  unmatched: Selector[];
}

function candidateOf({ instance, id, title }: Row): Candidate {
  return { agent: instance.name, id: id ?? '', title };
}

/** A row as a choice for the user. An agent with no session yet can be named only by its PID. */
export function choiceOf(row: Row): Candidate {
  return row.id === null ? { agent: 'pid', id: String(pidsOf(row)[0]), title: row.instance.name } : candidateOf(row);
}

/** The least that must be read to answer a selection. */
export function scopeOf({ selectors, filters }: Selection): Scope {
  const ids = selectors.flatMap((selector) => (selector.kind === 'id' ? selector.id : []));
  const sweeps = selectors.length === 0 || selectors.some(({ kind }) => kind === 'path');
  if (sweeps && !filters.live && !filters.statuses) return {};
  return { past: ids.length === 0 ? LIVE_ONLY : (id) => ids.some((typed) => idMatches(id, typed)), names: ids };
}

export interface SelectOptions {
  /** An id also finds an archived or empty session, if it finds no other. */
  hidden?: boolean;
  /** An id finds every copy of its session. */
  copies?: boolean;
  /** Every stored session counts as listed. */
  unlisted?: boolean;
  /** Archived sessions do. */
  archived?: boolean;
  /** The inventory keeps the agents that the selection does not concern. */
  everyAgent?: boolean;
}

export function select(all: readonly Row[], { selectors, filters }: Selection, options: SelectOptions = {}): Selected {
  const isArchived = ({ session }: Row): boolean => session?.hidden === 'archived' && session.parent === null;
  const listed = options.unlisted ? all : all.filter((row) => isListed(row) || (options.archived && isArchived(row)));
  const named = new Set<Row>();
  const unmatched: Selector[] = [];
  const amongListed = rowFinder(listed, options);
  const amongHidden = lazy(() =>
    rowFinder(
      all.filter(({ session }) => !session?.parent),
      options,
    ),
  );
  const byOtherMeans = lazy(() => nameFinder(all, options));
  for (const selector of selectors) {
    if (selector.kind === 'path') continue;
    let found = amongListed(selector);
    if (found.length === 0 && options.hidden) found = amongHidden()(selector);
    if (found.length === 0 && selector.kind === 'id') found = byOtherMeans()(selector);
    if (found.length === 0) unmatched.push(withPidHint(selector, all));
    for (const row of found) named.add(row);
  }
  const paths = selectors.flatMap((selector) => (selector.kind === 'path' ? selector.paths : []));
  const candidates =
    selectors.length === 0 ? listed : [...new Set([...named, ...listed.filter(({ cwd }) => isInAny(cwd, paths))])];
  return { rows: candidates.filter((row) => passes(row, filters)), named, unmatched };
}

const means = ({ id: typed, isWhole }: Selector & { kind: 'id' }, id: string): boolean =>
  isWhole ? id === typed : idMatches(id, typed);

function rowFinder(
  rows: readonly Row[],
  { copies }: SelectOptions,
): (selector: Selector & { kind: 'id' | 'pid' }) => Row[] {
  const withId = idFinder(rows, candidateOf, copies);
  return (selector) =>
    selector.kind === 'pid' ? rows.filter((row) => pidsOf(row).includes(selector.pid)) : withId(selector);
}

/** Gives a function that finds the row with a name, else the one in a tmux pane. Any session's id wins over both. */
function nameFinder(
  all: readonly Row[],
  { hidden, unlisted, copies }: SelectOptions,
): (selector: Selector & { kind: 'id' }) => Row[] {
  const named = all.filter((row) => row.name && (hidden || unlisted || isListed(row)));
  const byName = groupBy(named, ({ name = '' }) => nameKey(name));
  const byPane = groupBy(
    // A process that merely mentions an agent can be named only by its PID.
    all.filter(({ live }) => live?.pane && live.match !== 'loose'),
    ({ live }) => live?.pane?.target,
  );
  return (selector) => {
    const { typed, id, instance } = selector;
    const withName = byName.get(nameKey(id))?.filter((row) => (instance ?? row.instance.name) === row.instance.name);
    // `work:1.0` looks like an id in the instance "work", so a pane goes by all that was typed.
    const inPane: Row[] = byPane.get(typed) ?? byPane.get(typed.replace(/^tmux:/, '')) ?? [];
    // A pane means the session that it shows, of the several that its process may hold.
    const shown = inPane.filter(({ live }) => live?.isShown);
    const found = withName?.length ? withName : shown.length > 0 ? shown : inPane;
    if (found.length === 0 || all.some((row) => row.id !== null && means(selector, row.id))) return [];
    const meanings = copies ? new Set(found.map((row) => row.id ?? row)).size : found.length;
    if (meanings > 1) throw new Ambiguous(typed, found.map(choiceOf));
    return found;
  };
}

function withPidHint(selector: Selector, all: readonly Row[]): Selector {
  if (selector.kind !== 'id' || !/^[1-9]\d*$/.test(selector.typed)) return selector;
  const isPid = all.some((row) => pidsOf(row).includes(Number(selector.typed)));
  return isPid ? { ...selector, wayOut: `for the agent with that PID, write pid:${selector.typed}` } : selector;
}

/** Up to this many ids are found sooner by looking at every item than by sorting the items first. */
const FEW_IDS = 8;

/** Gives a function that finds the item that an id selector means, and stays quick for thousands of selectors. */
export function idFinder<T>(
  items: readonly T[],
  describe: (item: T) => Candidate,
  copies = false,
): (selector: Selector & { kind: 'id' }) => T[] {
  const sorted = lazy(() =>
    items
      .flatMap((item) => [describe(item).id, shortId(describe(item).id)].map((name) => ({ name, item })))
      .sort((a, b) => compareText(a.name, b.name)),
  );
  const beginningWith = (typed: string): T[] => {
    const names = sorted();
    let [at, end] = [0, names.length];
    while (at < end) {
      const middle = (at + end) >> 1;
      if ((names[middle]?.name ?? '') < typed) at = middle + 1;
      else end = middle;
    }
    while (names[end]?.name.startsWith(typed)) end++;
    return unique(names.slice(at, end).map(({ item }) => item));
  };
  let asked = 0;
  return (selector) => findById(++asked > FEW_IDS ? beginningWith(selector.id) : items, selector, describe, copies);
}

/** The item that an id selector means, if any. A full id wins over the longer ones that it begins. */
function findById<T>(
  items: readonly T[],
  selector: Selector & { kind: 'id' },
  describe: (item: T) => Candidate,
  copies = false,
): T[] {
  const matching = items.filter((item) => {
    const { agent, id } = describe(item);
    return (selector.instance ?? agent) === agent && means(selector, id);
  });
  const exact = matching.filter((item) => describe(item).id === selector.id);
  const found = exact.length > 0 ? exact : matching;
  const meanings = copies ? new Set(found.map((item) => describe(item).id)).size : found.length;
  if (meanings > 1) throw new Ambiguous(selector.typed, found.map(describe));
  return found;
}

export function isInAny(cwd: string | null, paths: readonly string[]): boolean {
  return cwd !== null && paths.some((path) => isWithin(cwd, path));
}

export function passes(row: Row, filters: Filters): boolean {
  const { agents, places, branch, origins, statuses, since, olderThan } = filters;
  return (
    (!agents || agents.includes(row.instance.name)) &&
    (branch === undefined || row.branch === branch) &&
    (!origins || origins.includes(row.session?.origin ?? null)) &&
    (!filters.live || row.live !== null) &&
    (!filters.orphans || row.cwdMissing) &&
    (!statuses || (row.live !== null && statuses.includes(row.live.status))) &&
    (since === undefined || activityTime(row) >= since) &&
    (olderThan === undefined || activityTime(row) < olderThan) &&
    (places.length === 0 || places.every(({ paths, repo }) => row.repo === repo || isInAny(row.cwd, paths)))
  );
}

/** An agent that has no conversation yet counts from its start. */
export function activityTime({ session, live }: Row): number {
  return session?.lastUsed ?? live?.processes[0]?.started ?? Date.now();
}
