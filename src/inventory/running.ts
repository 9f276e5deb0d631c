// Keeps the note of what is running. A session that ends while its tmux server and its boot go on is forgotten.
// One that went down with either stays, for `revive`.

import { hostname } from 'node:os';
import type { Places } from '../config/places.ts';
import type { Awaitable } from '../kit/handler.ts';
import { unique } from '../model/collections.ts';
import { identityOf, type Process } from '../model/process.ts';
import { debugError } from '../platform/debug.ts';
import { platform } from '../platform/index.ts';
import type { ProcessTable } from '../platform/process-table.ts';
import { ownUid } from '../platform/users.ts';
import { SCRIPT_IS_DONE } from '../platform/windows.ts';
import { type RunningNote, readRunning, type Sighting, writeRunning } from '../storage/running.ts';
import type { FoundAgent } from './agents.ts';
import type { ProcessScan } from './live.ts';
import type { Row } from './row.ts';

interface Look {
  rows: readonly Row[];
  scan: ProcessScan;
}

/** Within which a PID means one process. */
export function vantageOf({ pidNamespace }: ProcessTable): Pick<Sighting, 'host' | 'boot' | 'namespace'> {
  return { host: hostname(), boot: platform.bootId() ?? '', namespace: pidNamespace };
}

export function processCalled(identity: string, table: ProcessTable): Process | undefined {
  const found = table.get(Number.parseInt(identity, 10));
  return found && identityOf(found) === identity ? found : undefined;
}

export const isSightingOf = (
  { handler, store, session }: Sighting,
  { instance, id }: Pick<Row, 'instance' | 'id'>,
): boolean => session === id && store === instance.dir && handler === instance.handler.name;

/** `unseen` is for a process of another machine or PID namespace, and `lost` for one that went down with its server or boot. */
export function fateOf(sighting: Sighting, table: ProcessTable): 'unseen' | 'running' | 'ended' | 'lost' {
  const { host, boot, namespace } = vantageOf(table);
  if (sighting.boot !== boot) return sighting.host === host ? 'lost' : 'unseen';
  if (sighting.namespace !== namespace) return 'unseen';
  const holder = processCalled(sighting.process, table);
  // A script outlives its agent, to show an error or to become this very command.
  const isDone = holder && sighting.isScript && (holder.pid === process.pid || holder.argv.includes(SCRIPT_IS_DONE));
  if (holder && !isDone) return 'running';
  return sighting.tmux && !processCalled(sighting.tmux.server, table) ? 'lost' : 'ended';
}

export function agentOf({ live }: Row, { agents }: ProcessScan): FoundAgent | undefined {
  return agents.find(({ processes }) => processes.some((process) => live?.processes.includes(process)));
}

/** Only what a person had in a terminal is worth opening again. */
function sightingOf(row: Row, scan: ProcessScan): Sighting | null {
  const { instance, session, live } = row;
  const [first] = live?.processes ?? [];
  if (!session || !live || !first || first.terminal === null || live.match === 'loose') return null;
  if (row.uid !== ownUid() || !instance.handler.resume || live.where?.startsWith('bg:')) return null;
  const { pane } = live;
  const agent = agentOf(row, scan);
  const isNested = (): boolean =>
    scan.table
      .ancestors(first.pid)
      .some((above) =>
        scan.agents.some((other) => other !== agent && other.role === 'agent' && other.process === above),
      );
  if (agent?.headless || (!pane && live.where !== 'tmux' && isNested())) return null;
  const server = pane && scan.table.get(pane.server.pid);
  return {
    handler: instance.handler.name,
    store: instance.dir,
    session: session.id,
    ...vantageOf(scan.table),
    process: identityOf(first),
    isScript: false,
    restrictions: agent?.restrictions ?? [],
    tmux:
      pane && server
        ? { socket: pane.server.socket, session: pane.session, window: pane.window, server: identityOf(server) }
        : null,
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
  const isInView = ({ handler, store }: Sighting): boolean =>
    scan.instances.some((instance) => instance.handler.name === handler) &&
    !scan.unsure.some(({ dir }) => dir === store);
  const hasMovedOn = ({ process }: Sighting): boolean =>
    running.some(
      ({ live }) =>
        live?.pane?.pid === Number.parseInt(process, 10) || live?.processes.some((own) => identityOf(own) === process),
    );

  const kept = sightings.flatMap((old) => {
    const row = running.find((other) => isSightingOf(old, other));
    const fate = fateOf(old, table);
    if (row) {
      const now = sightingOf(row, scan);
      // An agent that has outlived its server, or whose server does not answer, keeps its old place.
      return fate === 'running' && !now?.tmux ? old : (now ?? []);
    }
    const isOver = fate === 'running' ? hasMovedOn(old) : fate === 'ended' && hasEndedAlone(old);
    return isOver && isInView(old) ? [] : old;
  });
  const added = running.filter((row) => !sightings.some((old) => isSightingOf(old, row)));
  return [...kept, ...added.flatMap((row) => sightingOf(row, scan) ?? [])];
}

/** A server that is shutting down ends its panes first, and no longer answers. */
async function answeringServers(sightings: readonly Sighting[], table: ProcessTable): Promise<Set<string | undefined>> {
  const servers = unique(sightings.flatMap((old) => (fateOf(old, table) === 'ended' && old.tmux?.server) || []));
  const asked = servers.map(async (identity) => {
    const server = processCalled(identity, table);
    const panes = server ? await platform.panesOn(server).catch(() => []) : [];
    return panes.length > 0 ? identity : undefined;
  });
  return new Set([undefined, ...(await Promise.all(asked))]);
}

/** Every command comes through here, so nothing is locked or written unless the note has to change. */
export async function noteRunning(places: Places, look: Look): Promise<void> {
  try {
    const note = readRunning(places.state);
    if (note === 'newer') return;
    const known = note?.sightings ?? [];
    if (JSON.stringify(revised(known, look, look.scan.table, () => true)) === JSON.stringify(known)) return;
    await changeNote(places, 0, async ({ sightings, settled, began }) => {
      // Another command may have noted an agent that began after our look.
      const table = platform.processes();
      const answering = await answeringServers(sightings, table);
      const reopened = look.rows.flatMap(({ live, session }) =>
        live && session && session.lastUsed < began ? session.id : [],
      );
      return {
        sightings: revised(sightings, look, table, ({ tmux }) => answering.has(tmux?.server)),
        settled: unique([...settled, ...reopened]),
      };
    });
  } catch (error) {
    // The next command tries again.
    debugError(error);
  }
}

/** `patience` is how long to wait for another command that is changing it. */
export function changeNote(
  { state }: Places,
  patience: number | undefined,
  change: (note: RunningNote) => Awaitable<Partial<RunningNote>>,
): Promise<void> {
  const work = async (): Promise<void> => {
    const boot = platform.bootId() ?? '';
    const note = readRunning(state) ?? { boot, began: Date.now(), sightings: [], settled: [] };
    if (note === 'newer') return;
    const changed = { ...note, ...(await change(note)) };
    // Nothing is inferred about an earlier boot that had a note.
    writeRunning(state, note.boot === boot ? changed : { ...changed, settled: [] });
  };
  return platform.lock(state, work, patience);
}

/** Puts a sighting in the place of a session's last one, or with null forgets it. */
export function replaceSighting(
  places: Places,
  row: Pick<Row, 'instance' | 'id'>,
  sighting: Sighting | null,
): Promise<void> {
  return changeNote(places, undefined, ({ sightings, settled }) => ({
    sightings: [...sightings.filter((old) => !isSightingOf(old, row)), ...(sighting ? [sighting] : [])],
    settled: unique(settled.concat(row.id ?? [])),
  }));
}

export function lastSighting({ state }: Places, row: Pick<Row, 'instance' | 'id'>): Sighting | null {
  const note = readRunning(state);
  return (note !== 'newer' && note?.sightings.find((sighting) => isSightingOf(sighting, row))) || null;
}
