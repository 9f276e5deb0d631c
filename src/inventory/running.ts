// Keeps the note of what is running. A session that ends while its tmux server and its boot go on is forgotten.
// One that went down with either stays, for `revive`.

import { hostname } from 'node:os';
import type { Places } from '../config/places.ts';
import type { Awaitable } from '../kit/handler.ts';
import { groupBy, memoEach, unique } from '../model/collections.ts';
import { identityOf, type Process } from '../model/process.ts';
import { debugError } from '../platform/debug.ts';
import { platform } from '../platform/index.ts';
import type { ProcessTable } from '../platform/process-table.ts';
import { ownUid } from '../platform/users.ts';
import { SCRIPT_IS_DONE } from '../platform/windows.ts';
import { isAbout } from '../storage/lists.ts';
import { type RunningNote, readRunning, type Sighting, writeRunning } from '../storage/running.ts';
import type { FoundAgent } from './agents.ts';
import type { ProcessScan } from './live.ts';
import type { Row } from './row.ts';

type Identified = Pick<Row, 'instance' | 'id' | 'birth'>;

interface Look {
  rows: readonly Row[];
  scan: ProcessScan;
}

/** Within which a PID means one process. */
export const vantageOf = memoEach(
  ({ pidNamespace }: ProcessTable): Pick<Sighting, 'host' | 'boot' | 'namespace'> => ({
    host: hostname(),
    boot: platform.bootId() ?? '',
    namespace: pidNamespace,
  }),
);

export function processCalled(identity: string, table: ProcessTable): Process | undefined {
  const found = table.get(Number.parseInt(identity, 10));
  return found && identityOf(found) === identity ? found : undefined;
}

export const isSightingOf = (sighting: Sighting, row: Identified): boolean =>
  sighting.store === row.instance.dir && isAbout(sighting, row);

/** Those of its processes that still run. A script outlives its agent, to show an error or to become this very command. */
export function holdersOf({ processes, isScript }: Sighting, table: ProcessTable): Process[] {
  const isDone = ({ pid, argv }: Process): boolean =>
    isScript && (pid === process.pid || argv.includes(SCRIPT_IS_DONE));
  return processes.flatMap((identity) => processCalled(identity, table) ?? []).filter((holder) => !isDone(holder));
}

const hasLostServer = ({ tmux }: Sighting, table: ProcessTable): boolean =>
  !!tmux && !processCalled(tmux.server, table);

/** `unseen`: it ran on another machine, or in another PID namespace. `lost`: it went down with its server or boot. */
export function fateOf(sighting: Sighting, table: ProcessTable): 'unseen' | 'running' | 'ended' | 'lost' {
  const { host, boot, namespace } = vantageOf(table);
  // The two platforms name a boot and a process differently.
  if (!sighting.namespace !== !namespace) return 'unseen';
  if (sighting.boot !== boot) return sighting.host === host ? 'lost' : 'unseen';
  if (sighting.namespace !== namespace) return 'unseen';
  if (holdersOf(sighting, table).length > 0) return 'running';
  return hasLostServer(sighting, table) ? 'lost' : 'ended';
}

const agentsByProcess = memoEach(
  ({ agents }: ProcessScan) => new Map(agents.flatMap((agent) => agent.processes.map((process) => [process, agent]))),
);

export function agentOf({ live }: Row, scan: ProcessScan): FoundAgent | undefined {
  return live?.processes.map((process) => agentsByProcess(scan).get(process)).find(Boolean);
}

/** Only what a person had in a terminal is worth opening again. It may store its first prompt after the last look. */
function sightingOf(row: Row, scan: ProcessScan): Sighting | null {
  const { instance, id, live } = row;
  const [first] = live?.processes ?? [];
  if (!id || !live || !first || first.terminal === null || live.match === 'loose') return null;
  if (row.uid !== ownUid() || !instance.handler.resume || live.where?.startsWith('bg:')) return null;
  const { pane, processes } = live;
  const agent = agentOf(row, scan);
  const above = pane ? [] : scan.table.ancestors(first.pid);
  const isNested = above
    .map((process) => agentsByProcess(scan).get(process))
    .some((other) => other !== agent && other?.role === 'agent');
  if (agent?.headless || isNested) return null;
  const server = pane && scan.table.get(pane.server.pid);
  const place = pane && { socket: pane.server.socket, session: pane.session, window: pane.window };
  return {
    handler: instance.handler.name,
    store: instance.dir,
    session: id,
    birth: row.birth,
    ...vantageOf(scan.table),
    processes: processes.map(identityOf),
    isScript: false,
    restrictions: agent?.restrictions ?? [],
    tmux: place && server ? { ...place, server: identityOf(server) } : null,
  };
}

/** The sightings as they should now be. `table` may be newer than the look. */
function revised(
  sightings: readonly Sighting[],
  { rows, scan }: Look,
  table: ProcessTable,
  hasEndedAlone: (sighting: Sighting) => boolean,
): Sighting[] {
  const running = rows.filter(({ live, id }) => id !== null && live && live.processes.length > 0);
  const [rowsById, sightingsById] = [
    groupBy(running, ({ id }) => id),
    groupBy(sightings, ({ session }): string | null => session),
  ];
  const isInView = ({ handler, store }: Sighting): boolean =>
    scan.instances.some((instance) => instance.handler.name === handler) &&
    !scan.unsure.some(({ dir }) => dir === store);
  const isInAnotherRow = (holder: Process): boolean =>
    running.some(({ live }) => live?.pane?.pid === holder.pid || live?.processes.some(({ pid }) => pid === holder.pid));

  const kept = sightings.flatMap((old) => {
    const row = rowsById.get(old.session)?.find((other) => isSightingOf(old, other));
    if (row) {
      const now = sightingOf(row, scan);
      // An agent that has outlived its server, or whose server does not answer, keeps its old place.
      return !now?.tmux && fateOf(old, table) === 'running' ? old : (now ?? []);
    }
    const fate = fateOf(old, table);
    const hasMovedOn = fate === 'running' && !hasLostServer(old, table) && holdersOf(old, table).some(isInAnotherRow);
    return (hasMovedOn || (fate === 'ended' && hasEndedAlone(old))) && isInView(old) ? [] : old;
  });
  const added = running.filter((row) => !sightingsById.get(row.id)?.some((old) => isSightingOf(old, row)));
  return [...kept, ...added.flatMap((row) => sightingOf(row, scan) ?? [])];
}

/** A server that is shutting down ends its panes first, and no longer answers. */
async function answeringServers(sightings: readonly Sighting[], table: ProcessTable): Promise<Set<string>> {
  const servers = unique(sightings.flatMap((old) => (fateOf(old, table) === 'ended' && old.tmux?.server) || []));
  const asked = servers.map(async (identity) => {
    const server = processCalled(identity, table);
    const panes = server ? await platform.panesOn(server).catch(() => []) : [];
    return panes.length > 0 ? [identity] : [];
  });
  return new Set((await Promise.all(asked)).flat());
}

async function revisedNote({ sightings, settled, began }: RunningNote, look: Look): Promise<Partial<RunningNote>> {
  // Another command may have noted an agent that began after our look.
  const table = platform.processes();
  const answering = await answeringServers(sightings, table);
  const reopened = look.rows.flatMap(({ live, session }) =>
    live && session && session.lastUsed < began ? session.id : [],
  );
  return {
    sightings: revised(sightings, look, table, ({ tmux }) => !tmux || answering.has(tmux.server)),
    settled: unique([...settled, ...reopened]),
  };
}

/** Every command comes through here, so nothing is locked or written unless the note has to change. */
export async function noteRunning(places: Places, look: Look): Promise<void> {
  try {
    const note = readRunning(places.state);
    if (note === 'newer') return;
    const known = note?.sightings ?? [];
    if (JSON.stringify(revised(known, look, look.scan.table, () => true)) === JSON.stringify(known)) return;
    await changeNote(places, (current) => revisedNote(current, look), 0);
  } catch (error) {
    // The next command tries again.
    debugError(error);
  }
}

/** `patience` is how long to wait for another command that is changing it. */
function changeNote(
  { state }: Places,
  change: (note: RunningNote) => Awaitable<Partial<RunningNote>>,
  patience?: number,
): Promise<void> {
  const work = async (): Promise<void> => {
    const boot = platform.bootId() ?? '';
    const note = readRunning(state) ?? { boot, began: Date.now(), sightings: [], settled: [] };
    if (note === 'newer') return;
    // Nothing is inferred about an earlier boot that had a note.
    const changed = { ...note, ...(await change(note)), ...(note.boot !== boot && { settled: [] }) };
    if (JSON.stringify(changed) !== JSON.stringify(note)) writeRunning(state, changed);
  };
  return platform.lock(state, work, patience);
}

/** Puts a sighting in the place of a session's last one. `dismissed` also keeps it from being inferred. */
export function replaceSighting(places: Places, row: Identified, next: Sighting | 'dismissed' | null): Promise<void> {
  return changeNote(places, ({ sightings, settled }) => ({
    sightings: sightings.filter((old) => !isSightingOf(old, row)).concat(next && next !== 'dismissed' ? next : []),
    settled: settled.filter((id) => id !== row.id).concat((next && row.id) ?? []),
  }));
}

export function lastSighting({ state }: Places, row: Identified): Sighting | null {
  const note = readRunning(state);
  return (note !== 'newer' && note?.sightings.find((sighting) => isSightingOf(sighting, row))) || null;
}
