// Gives a session that agentps started its name and its parent. Most agents choose the id themselves, so the session
// has to be recognised later. In any doubt it gets neither.

import { strictStoreOf } from '../config/instances.ts';
import type { Places } from '../config/places.ts';
import type { Workspace } from '../config/workspace.ts';
import { realPath } from '../kit/files.ts';
import { groupBy, only } from '../model/collections.ts';
import { errorMessage, type Problem } from '../model/errors.ts';
import { identityOf, type Process } from '../model/process.ts';
import { DAY, SECOND } from '../model/time.ts';
import { debugError } from '../platform/debug.ts';
import { platform } from '../platform/index.ts';
import type { ProcessTable } from '../platform/process-table.ts';
import {
  type Conversation,
  conversationKey,
  isAbout,
  type Name,
  readNames,
  readParents,
  writeNames,
  writeParents,
} from '../storage/lists.ts';
import { readStarts, removeStart, type Start, writeStart } from '../storage/starts.ts';
import { eventsOf, lineageOf } from './conversation.ts';
import type { ProcessScan } from './live.ts';
import type { Row } from './row.ts';
import { processCalled } from './running.ts';
import { readSessions } from './sessions.ts';

interface Look {
  rows: readonly Row[];
  scan: ProcessScan;
  problems: Problem[];
}

const AWAITED_FOR = 7 * DAY;
/** Some stores keep only whole seconds. */
const CLOCK_SLACK = 2 * SECOND;

const placeOf = ({ pidNamespace }: ProcessTable): string => `${platform.bootId()} ${pidNamespace} `;

/** Names a process for any later command, on whichever boot and in whichever PID namespace. */
export const launcherOf = (process: Process, table: ProcessTable): string => placeOf(table) + identityOf(process);

export const isInDirectory = (cwd: string | null, directory: string): boolean =>
  cwd === directory || cwd === realPath(directory);

/** Sets the rows' parents, and returns the names that were not yet among the user's. */
export async function applyStarts({ places }: Workspace, look: Look): Promise<Name[]> {
  const named: Name[] = [];
  try {
    const parents = groupBy(readParents(places.data), ({ session }): string | null => session);
    for (const row of parents.size > 0 ? look.rows : [])
      row.startedFrom = parents.get(row.id)?.find((entry) => isAbout(entry, row))?.parent;
  } catch (error) {
    look.problems.push({ agent: null, message: errorMessage(error), incomplete: false });
  }
  for (const start of awaited(places)) {
    try {
      const rows = start.mark ? byMark(start, look, places) : await byLauncher(start, look, places);
      const found = rows.flatMap(({ id, birth }) => (id ? { handler: start.handler, session: id, birth } : []));
      for (const row of rows) row.startedFrom = start.parent ?? row.startedFrom;
      for (const one of found) if (start.name) named.push({ ...one, name: start.name });
      // This very command may hold the lock, so it does not wait.
      for (const one of found) await saveStart(places, { ...one, name: start.name, parent: start.parent }, 0);
      if (found.length > 0 || Date.now() - start.time > AWAITED_FOR) removeStart(places.state, start.key);
    } catch (error) {
      // The next command tries again.
      debugError(error);
    }
  }
  return named;
}

function awaited({ state }: Places): Start[] {
  try {
    return readStarts(state);
  } catch {
    return [];
  }
}

/** A name that the user has given since then stays. */
export function saveStart(
  { data }: Places,
  { name, parent, ...own }: Pick<Start, 'name' | 'parent'> & Conversation,
  patience?: number,
): Promise<void> {
  const lacksIt = (list: readonly Conversation[]): boolean => !list.map(conversationKey).includes(conversationKey(own));
  const save = (): void => {
    if (name && lacksIt(readNames(data))) writeNames(data, [...readNames(data), { ...own, name }]);
    if (parent && lacksIt(readParents(data))) writeParents(data, [...readParents(data), { ...own, parent }]);
  };
  return platform.lock(data, save, patience);
}

function candidatesFor({ handler, store, others }: Start, rows: readonly Row[]): Row[] {
  return rows.filter(
    ({ instance, id }) => instance.dir === store && instance.handler.name === handler && !others.includes(id ?? ''),
  );
}

function firstPromptOf(row: Row): string | undefined {
  const { instance, session } = row;
  for (const event of session ? eventsOf(row, lineageOf(instance, session, strictStoreOf(instance)), false) : [])
    if (event.type === 'prompt') return event.text;
  return undefined;
}

function byMark(start: Start, { rows }: Look, { state }: Places): Row[] {
  const prompted = candidatesFor(start, rows)
    // A fork has the same first prompt.
    .filter(
      ({ session, startedFrom }) =>
        session && !session.forkedFrom && !startedFrom && session.source.modified >= start.time - CLOCK_SLACK,
    )
    .flatMap((row) => {
      const prompt = firstPromptOf(row);
      return prompt === undefined ? [] : { row, isMarked: prompt.includes(start.mark ?? '') };
    });
  const others = prompted.flatMap(({ row, isMarked }) => (isMarked ? [] : (row.id ?? [])));
  if (others.length > 0) writeStart(state, { ...start, others: [...start.others, ...others] });
  return prompted.flatMap(({ row, isMarked }) => (isMarked ? row : []));
}

/** Whether this process started the row's agent, and not an agent that then started it. */
export function isLaunchedBy({ live }: Row, launcher: number, { table, agents }: ProcessScan): boolean {
  const processes = live?.processes ?? [];
  return processes.some((own) => {
    const above = table.ancestors(own.pid);
    const between = above
      .slice(0, above.findIndex(({ pid }) => pid === launcher) + 1)
      .filter((one) => !processes.includes(one));
    return between.length > 0 && !agents.some(({ role, process }) => role === 'agent' && between.includes(process));
  });
}

async function byLauncher(start: Start, { rows, scan }: Look, { state, cache }: Places): Promise<Row[]> {
  const place = placeOf(scan.table);
  if (!start.launcher?.startsWith(place)) return [];
  const identity = start.launcher.slice(place.length);
  const launcher = processCalled(identity, scan.table);
  if (!launcher) {
    // It may be younger than our look.
    if (!processCalled(identity, platform.processes())) removeStart(state, start.key);
    return [];
  }
  const row = only(candidatesFor(start, rows).filter((one) => one.id && isLaunchedBy(one, launcher.pid, scan)));
  if (!row || !isInDirectory(row.cwd, start.cwd)) return [];
  // With another new session here that nothing runs, the agent may have begun with that one and moved on.
  const problems: Problem[] = [];
  const written = await readSessions(row.instance, cache, problems, { writtenSince: start.time - CLOCK_SLACK });
  const hasRival = written.some(
    ({ id, cwd, parent, hidden }) =>
      !parent &&
      !hidden &&
      isInDirectory(cwd, start.cwd) &&
      !start.others.includes(id) &&
      !scan.sessions.some((live) => live.id === id),
  );
  return hasRival || problems.some(({ incomplete }) => incomplete) ? [] : [row];
}
