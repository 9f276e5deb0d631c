// Processes that have outlived their session or their terminal. Each needs proof, and any doubt spares it.

import type { Instance } from '../../config/instances.ts';
import type { Workspace } from '../../config/workspace.ts';
import { type Inventory, takeInventory } from '../../inventory/inventory.ts';
import { checkClosed } from '../../inventory/protection.ts';
import { ownSessionIn, type Row, unstoredRow, viewOf } from '../../inventory/row.ts';
import { select } from '../../inventory/select.ts';
import type { Handler } from '../../kit/handler.ts';
import { groupBy, unique } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import type { Process } from '../../model/process.ts';
import type { Selection, Selector } from '../../model/selection.ts';
import type { SessionView } from '../../model/view.ts';
import { platform } from '../../platform/index.ts';
import type { Answer } from '../reader.ts';
import { type ProcessView, processDescriber } from '../show.ts';
import { isMultiplexer, isOurs, isReaper, standsAlone } from './spared.ts';

export interface Leftover {
  /** For a session that has been deleted, it has the id alone. */
  row: Row;
  cause: 'session_ended' | 'terminal_closed';
  evidence: string;
  /** Each after its parent. */
  processes: readonly Process[];
}

/** A session that a process's environment names. */
interface Mark {
  instance: Instance;
  variable: string;
  id: string;
}

/** A leftover as it is shown. */
export interface LeftoverView extends Pick<Leftover, 'cause' | 'evidence'> {
  session: SessionView;
  processes: (ProcessView & { ports: number[] })[];
}

/** `unmatched` are the ids of which nothing is left. */
export async function chooseLeftovers(
  workspace: Workspace,
  selection: Selection,
): Promise<Answer<Leftover[]> & { inventory: Inventory }> {
  if (selection.selectors.some(({ kind }) => kind === 'pid'))
    throw new UsageError('leftovers go by session: give an id or a path');
  // Every store is read, since a process may carry the ids of several agents, and any that runs spares it.
  const inventory = await takeInventory(workspace);
  const all = findLeftovers(workspace, inventory);
  const { rows, unmatched } = select(
    all.map(({ row }) => row),
    selection,
    { unlisted: true, copies: true },
  );
  const { agents } = selection.filters;
  const problems = inventory.problems.filter(({ agent }) => !agents || !agent || agents.includes(agent));
  if (platform.name === 'portable')
    problems.push({
      agent: null,
      message: 'leftovers are unknown: without /proc, the variables that mark them cannot be read',
      incomplete: false,
    });
  return { value: all.filter(({ row }) => rows.includes(row)), problems, unmatched, inventory };
}

export const leftNothing = ({ typed }: Selector): string =>
  `no session that matches "${typed}" has left anything behind`;

export async function describeLeftovers(leftovers: readonly Leftover[]): Promise<LeftoverView[]> {
  if (leftovers.length === 0) return [];
  const describe = await processDescriber();
  return leftovers.map(({ row, cause, evidence, processes }) => ({
    session: viewOf(row),
    cause,
    evidence,
    processes: processes.map((process) => ({
      ...describe(process),
      ports: platform.traitsOf(process).listeningPorts(),
    })),
  }));
}

export function findLeftovers(workspace: Workspace, inventory: Inventory): Leftover[] {
  return [...ofEndedSessions(inventory, unwatchedAgents(workspace, inventory)), ...withClosedTerminals(inventory)];
}

/** An agent that is turned off in the configuration is in no inventory, and is running all the same. */
function unwatchedAgents({ instances }: Workspace, { scan }: Inventory): Map<Process, Handler> {
  const watched = new Set(scan.agents.flatMap(({ processes }) => processes));
  const others = [...scan.table.all].filter((process) => !watched.has(process));
  return new Map(
    instances
      .filter(({ enabled }) => !enabled)
      .flatMap(({ handler }) =>
        others.filter((process) => handler.recognise?.(process)).map((process) => [process, handler] as const),
      ),
  );
}

function ofEndedSessions(inventory: Inventory, unwatched: ReadonlyMap<Process, Handler>): Leftover[] {
  const { table, agents, sessions, instances } = inventory.scan;
  const byHandler = [...groupBy(instances, ({ handler }) => handler).values()];
  const marksOf = (process: Process): Mark[] =>
    byHandler.flatMap(([instance]) => {
      const variable = instance.handler.sessionVariable;
      const id = variable && process.env(variable);
      return variable && id ? { instance, variable, id } : [];
    });
  const marked = new Map(
    [...table.all]
      .map((process): [Process, Mark[]] => [process, marksOf(process)])
      .filter(([, marks]) => marks.length > 0),
  );
  const alive = new Set([
    ...unwatched.keys(),
    ...agents.flatMap(({ processes }) => processes),
    ...sessions.flatMap(({ live }) => [...live.processes, table.get(live.daemonPid ?? 0)]),
  ]);
  const isSpared = (process: Process): boolean =>
    alive.has(process) ||
    process.pid === globalThis.process.pid ||
    !isOurs(process, table) ||
    standsAlone(process, table);
  // What a person starts from such a program carries the id too, and may have detached itself since.
  const carriers = [...marked].filter(([process]) => isSpared(process));
  const mayBeHandedDown = (process: Process, { id }: Mark): boolean =>
    carriers.some(
      ([carrier, marks]) => carrier.startTicks <= process.startTicks && marks.some((mark) => mark.id === id),
    );

  const mayBeUnwatched = (process: Process, { instance }: Mark): boolean =>
    [...unwatched].some(([agent, handler]) => handler === instance.handler && agent.startTicks <= process.startTicks);

  const found = [...marked].flatMap(([root, marks]) => {
    const ancestors = table.ancestors(root.pid);
    const isOrphan = isReaper(ancestors[0]) && !ancestors.some((above) => alive.has(above) || isMultiplexer(above));
    const tree = isOrphan ? table.withDescendants([root], () => false) : [];
    const isLeft = (process: Process): boolean =>
      !isSpared(process) &&
      (marked.get(process) ?? []).every(
        (mark) =>
          !mayBeHandedDown(process, mark) && !mayBeUnwatched(process, mark) && hasEnded(mark, process, inventory),
      );
    // Stopping a parent can take its children with it, so a tree goes whole or not at all.
    if (!isOrphan || !tree.every(isLeft)) return [];
    const mark = marks.find((mark) => rowsOf(mark, inventory).length > 0) ?? marks[0];
    return mark ? { mark, tree } : [];
  });
  return Array.from(groupBy(found, ({ mark }) => `${mark.variable} ${mark.id}`).values(), (trees): Leftover => {
    const [{ mark, tree }] = trees;
    return {
      row: rowsOf(mark, inventory)[0] ?? unstoredRow(mark, tree[0]?.cwd() ?? null),
      cause: 'session_ended',
      evidence: `${mark.variable} in its environment`,
      processes: unique(trees.flatMap(({ tree }) => tree)),
    };
  });
}

function rowsOf({ instance, id }: Mark, { rows }: Inventory): Row[] {
  return rows.filter(
    (row) =>
      row.instance.handler === instance.handler &&
      (row.id === id || row.session?.subagents.some((own) => own.id === id)),
  );
}

function hasEnded(mark: Mark, process: Process, inventory: Inventory): boolean {
  const { table, agents, unsure } = inventory.scan;
  const { handler } = mark.instance;
  const stored = rowsOf(mark, inventory);
  const rows = stored.length > 0 ? stored : [unstoredRow(mark, process.cwd())];
  if (unsure.some((instance) => instance.handler === handler) || rows.some((row) => ownSessionIn(row) === mark.id))
    return false;
  try {
    // What the session started may well be writing its output into the session's folder.
    for (const row of rows) checkClosed(row, false, inventory, (writer) => writer.env(mark.variable) === mark.id);
  } catch {
    return false;
  }

  // An agent can go on to a new session, and keep what the old one started. Some tell their tools their PID, too.
  const isOlder = (other: Process | undefined): boolean =>
    other !== undefined && other.startTicks <= process.startTicks;
  const launcher = Number(handler.pidVariable && process.env(handler.pidVariable));
  if (launcher > 0) return !isOlder(table.get(launcher));
  const mayShareDirectory = (cwd: string | null): boolean =>
    cwd === null || rows.some((row) => !row.session || row.cwd === null || row.cwdMissing || row.cwd === cwd);
  return !agents.some(
    (agent) =>
      agent.instance.handler === handler &&
      agent.role === 'agent' &&
      isOlder(agent.process) &&
      mayShareDirectory(agent.cwd),
  );
}

function withClosedTerminals({ rows, scan: { table, agents } }: Inventory): Leftover[] {
  const isAgent = (process: Process): boolean => agents.some(({ processes }) => processes.includes(process));
  return rows.flatMap((row): Leftover[] => {
    const { live } = row;
    if (!live || live.processes.length === 0 || live.where?.startsWith('bg:')) return [];
    const own = agents.filter(({ process }) => live.processes.includes(process));
    // A headless run can have a terminal too. But it has its task in its arguments, and never waits for a person.
    const isWaiting = live.status === 'idle' || live.status === 'blocked';
    const isInteractive =
      own.length > 0 &&
      own.every(
        ({ role, args }) => role === 'agent' && (isWaiting || (args.length === 0 && live.status === 'unknown')),
      );
    const isAbandoned = (process: Process): boolean =>
      platform.traitsOf(process).hasLostTerminal() &&
      isOurs(process, table) &&
      !table
        .ancestors(process.pid)
        .some((above) => isMultiplexer(above) || (isAgent(above) && !live.processes.includes(above)));
    if (!isInteractive || !live.processes.every(isAbandoned)) return [];
    return [{ row, cause: 'terminal_closed', evidence: 'its terminal has closed', processes: live.processes }];
  });
}
