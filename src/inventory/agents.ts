// From processes to agents, and from each agent to the store that it runs on.

import { resolve } from 'node:path';
import { distinctStores, type Instance, instanceIn, isStoreOf, ownEnvironment } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import { realPath } from '../kit/files.ts';
import type { Handler } from '../kit/handler.ts';
import type { Agent, Recognition } from '../kit/running.ts';
import { unique } from '../model/collections.ts';
import { errorMessage, type Problem } from '../model/errors.ts';
import { isWithin } from '../model/paths.ts';
import type { Environment, Process } from '../model/process.ts';
import { findUnreachable } from '../platform/drives.ts';
import type { ProcessTable } from '../platform/process-table.ts';
import type { Pane } from '../platform/tmux.ts';
import { ownUid } from '../platform/users.ts';
import { findPanes } from '../platform/whereabouts.ts';

export interface FoundAgent extends Agent, Pick<Recognition, 'role' | 'headless' | 'restrictions'> {
  instance: Instance;
  /** Another user's agent, on a store that is not ours to read. */
  foreign: boolean;
}

interface Recognised extends Recognition {
  handler: Handler;
  process: Process;
}

/** A launcher and the copies of itself that it started, outermost first. */
type Family = [Recognised, ...Recognised[]];

export interface FoundAgents {
  agents: FoundAgent[];
  /** The configured instances, then one for each other store that something runs on. */
  instances: Instance[];
  /** The handlers that were asked for. */
  wanted: ReadonlySet<Handler>;
  /** Those on a drive that does not answer. They are in no other list, so that nothing touches them. */
  unreachable: Instance[];
  panes: Map<number, Pane>;
}

/** With `names`, no store of another handler is touched. Its agents are still found, since one may run under another. */
export async function findAgents(
  workspace: Workspace,
  table: ProcessTable,
  problems: Problem[],
  names?: readonly string[],
): Promise<FoundAgents> {
  const enabled = workspace.instances.filter((instance) => instance.enabled);
  const wanted = new Set(enabled.flatMap(({ name, handler }) => ((names?.includes(name) ?? true) ? handler : [])));
  const isWanted = ({ handler }: Instance): boolean => wanted.has(handler);
  const unreachable = await unreachableStores(enabled.filter(isWanted), problems);
  const configured = workspace.instances.filter((instance) => isWanted(instance) && !unreachable.includes(instance));
  const instances = distinctStores(configured);
  const handlers = unique(enabled.map(({ handler }) => handler));
  const families = familiesOf(await recogniseAll(handlers, workspace, table, problems));
  table.expect(families.flat().map(({ process }) => process));
  const running = families.filter(([{ role }]) => role === 'agent');
  const members = new Set(running.flat().map(({ process }) => process));
  const outermost = running.flatMap(([{ handler, process }]) => (wanted.has(handler) ? process : []));
  const panes = await findPanes(outermost, table, (process) => members.has(process), problems);

  const located = families.map((family) => ({ family, ...locate(family, workspace) }));
  const elsewhere = new Map(located.map(({ store }) => [store.dir, store]));
  for (const { dir } of enabled) elsewhere.delete(dir);
  unreachable.push(...(await unreachableStores([...elsewhere.values()].filter(isWanted), problems)));

  const agents = located.flatMap(({ family, cwd, store }): FoundAgent[] => {
    const [{ handler, process, role, args, headless, restrictions }] = family;
    const { dir } = store;
    const isOurs = process.uid() === ownUid();
    if (unreachable.some((known) => known.dir === dir)) return [];
    let instance = instances.find((known) => isStoreOf(known, handler, dir));
    if (!instance && configured.some((known) => isStoreOf(known, handler, dir))) return [];
    // Another user's environment cannot be read, so our own home stood in for theirs.
    const foreign = !isOurs && (!instance || process.env('HOME') === undefined);
    if (!instance) {
      instance = store;
      if (!foreign && isWanted(store)) instances.push(instance);
    }
    const title = process.foreground ? (panes.get(process.pid)?.title ?? null) : null;
    const processes = family.map((member) => member.process);
    return [{ process, processes, args, cwd, title, role, headless, restrictions, instance, foreign }];
  });
  return { agents, instances, wanted, unreachable, panes };
}

/** Where an agent works, and the store that its own environment leads to. */
function locate(family: Family, { instances, places: { home } }: Workspace): { cwd: string | null; store: Instance } {
  const [{ handler, process }] = family;
  const cwd = family.map((member) => member.process.cwd()).findLast(Boolean) ?? null;
  const env: Environment = process.isRough
    ? ownEnvironment(home)
    : (name) => process.env(name) ?? (name === 'HOME' ? home : undefined);
  // With its environment unknown, it is on the store in which it has a file open, or else on ours.
  const files = process.isRough ? family.flatMap((member) => member.process.openFiles()) : [];
  const open = instances.find((it) => it.handler === handler && files.some((file) => isWithin(file, realPath(it.dir))));
  const dir = resolve(cwd ?? '/', family.find((member) => member.dir)?.dir ?? open?.dir ?? handler.locate(env));
  return { cwd, store: instanceIn(handler, env, dir) };
}

async function unreachableStores(instances: readonly Instance[], problems: Problem[]): Promise<Instance[]> {
  if (instances.length === 0) return [];
  const hung = await findUnreachable(instances.map(({ dir }) => dir));
  const unreachable = instances.filter(({ dir }) => hung.has(dir));
  for (const { name, dir } of unreachable)
    problems.push({ agent: name, message: `cannot read ${dir}: its drive does not answer`, incomplete: true });
  return unreachable;
}

async function recogniseAll(
  handlers: readonly Handler[],
  workspace: Workspace,
  table: ProcessTable,
  problems: Problem[],
): Promise<Map<number, Recognised>> {
  const recognised = new Map<number, Recognised>();
  for (const handler of handlers) {
    const askOfEach = (): void => {
      for (const process of table.all) {
        const recognition = recognised.has(process.pid) ? null : handler.recognise?.(process);
        if (recognition) recognised.set(process.pid, { ...recognition, handler, process });
      }
    };
    try {
      const isUsersOwn = workspace.handlers.files.has(handler);
      if (isUsersOwn) (await import('../config/user-handlers/deadline.ts')).inTime('recognise()', askOfEach);
      else askOfEach();
    } catch (error) {
      problems.push({
        agent: handler.name,
        message: `cannot tell its processes: ${errorMessage(error)}`,
        incomplete: true,
      });
    }
  }
  return recognised;
}

/** An agent that another one runs as a tool has a process group of its own, and so a family of its own. */
function familiesOf(recognised: ReadonlyMap<number, Recognised>): Family[] {
  const relaunches = (child: Recognised, parent: Recognised | undefined): boolean =>
    parent?.process.pid === child.process.parentPid &&
    parent.handler === child.handler &&
    parent.process.groupId === child.process.groupId &&
    parent.args.join('\0') === child.args.join('\0');
  const all = [...recognised.values()];
  const descendantsOf = (parent: Recognised): Recognised[] =>
    all.filter((child) => relaunches(child, parent)).flatMap((child) => [child, ...descendantsOf(child)]);
  return all
    .filter((member) => !relaunches(member, recognised.get(member.process.parentPid)))
    .map((launcher) => [launcher, ...descendantsOf(launcher)]);
}
