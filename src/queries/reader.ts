// What every query starts from, and what it returns. A query prints nothing: front ends only render its answer.

import type { Workspace } from '../config/workspace.ts';
import { type Choice, type ChooseOptions, choose } from '../inventory/choose.ts';
import { type Inventory, LIVE_ONLY, takeInventory } from '../inventory/inventory.ts';
import { keyOf, pidsOf, type Row, viewOf } from '../inventory/row.ts';
import { activityTime, choiceOf } from '../inventory/select.ts';
import { Failure, type Problem } from '../model/errors.ts';
import type { Progress } from '../model/plan.ts';
import { Ambiguous, NO_FILTERS, NotFound, type Selection, type Selector } from '../model/selection.ts';
import { nameOf, type SessionView } from '../model/view.ts';
import type { Index } from './indexed.ts';

export interface Answer<T> {
  value: T;
  problems: Problem[];
  /** Ids and PIDs that match nothing. */
  unmatched: Selector[];
  /** True where no host answered, so that an empty value is not known to be right. */
  isUnanswered?: boolean;
}

/** Where a query gets its sessions. A command reads them afresh, and a server shares one look among its requests. */
export interface Reader {
  workspace: Workspace;
  choose(selection: Selection, options?: ChooseOptions): Promise<Choice>;
  /** The same, with the index up to date. `use` may run more than once. */
  withIndex<T>(
    selection: Selection,
    options: Omit<ChooseOptions, 'least'>,
    use: (index: Index, choice: Choice) => T,
  ): Promise<T>;
}

/** `progress` is told how far the indexing has come. */
export function directReader(workspace: Workspace, progress?: Progress): Reader {
  return {
    workspace,
    choose: (selection, options) => choose(workspace, selection, options),
    async withIndex(selection, options, use) {
      const choice = await choose(workspace, selection, { ...options, listing: true });
      const { withIndex } = await import('./indexed.ts');
      return withIndex(workspace, choice.inventory, { progress }, (index) => use(index, choice));
    },
  };
}

export function answerOf<T>({ problems, unmatched }: Choice, value: T): Answer<T> {
  return { value, problems: problems(), unmatched };
}

/** One session, with what was read to find it. */
export interface Found {
  session: SessionView;
  row: Row;
  inventory: Inventory;
  /** Of its own store, where they may hide the process that has it open. */
  problems: Problem[];
}

function foundIn({ inventory, problems }: Choice, row: Row): Found {
  const own = problems().filter(({ agent }) => agent === row.instance.name);
  return { session: viewOf(row), row, inventory, problems: own.map((problem) => ({ ...problem, incomplete: false })) };
}

/** Throws unless the selector means exactly one session. With `live`, a path means the one that runs there. */
export async function findOne(
  reader: Reader,
  selector: Selector,
  { live = false, listing = false } = {},
): Promise<Found> {
  const filters = { ...NO_FILTERS, live: live && selector.kind === 'path' };
  const choice = await reader.choose({ selectors: [selector], filters }, { hidden: true, least: true, listing });
  const [row, another] = choice.rows;
  if (another) throw new Ambiguous(selector.typed, choice.rows.map(choiceOf));
  if (!row) throw new NotFound(choice.unmatched[0] ?? selector, choice.problems());
  return foundIn(choice, row);
}

/** The past session that was last used at or under a path. Any store's problem may hide a later one. */
export async function findLatest(reader: Reader, path: Selector): Promise<Found> {
  const choice = await reader.choose({ selectors: [path], filters: NO_FILTERS });
  const [row] = choice.rows.filter(({ live }) => !live).sort((a, b) => activityTime(b) - activityTime(a));
  if (!row && choice.rows.length > 0)
    throw new Failure(`every session in "${path.typed}" is running: use "agentps attach"`);
  if (!row) throw new NotFound(path, choice.problems());
  return { ...foundIn(choice, row), problems: choice.problems() };
}

/** A session that was shown a while ago, as it is now. It may have been opened since. */
export async function findAgain(reader: Reader, seen: SessionView): Promise<Found> {
  const typed = nameOf(seen);
  const selector: Selector =
    seen.id === null ? { kind: 'pid', typed, pid: seen.live?.pids[0] ?? 0 } : { kind: 'id', typed, id: seen.id };
  const selection = { selectors: [selector], filters: { ...NO_FILTERS, agents: [seen.agent] } };
  const choice = await reader.choose(selection, { unlisted: true, copies: true, least: true });
  const row = choice.rows.find((other) => keyOf(other) === seen.key);
  if (!row) throw new Failure(`${typed} is no longer there`);
  return foundIn(choice, row);
}

/** A session that was seen running, if it still is. An agent that had stored none may have gained one. */
export async function findRunning(workspace: Workspace, seen: SessionView): Promise<Found | null> {
  const questionsOf = (row: Row): boolean =>
    row.id === seen.id || pidsOf(row).some((pid) => seen.live?.pids.includes(pid));
  const inventory = await takeInventory(workspace, {
    past: LIVE_ONLY,
    agents: [seen.agent],
    listing: true,
    questionsOf,
  });
  const running = inventory.rows.filter(({ live }) => live);
  const isSameRun = (row: Row): boolean =>
    pidsOf(row).some((pid) => seen.live?.pids.includes(pid)) && viewOf(row).live?.started === seen.live?.started;
  const row =
    running.find((other) => keyOf(other) === seen.key) ??
    (seen.lastUsed === null ? running.find(isSameRun) : undefined);
  return row ? { session: viewOf(row), row, inventory, problems: [] } : null;
}
