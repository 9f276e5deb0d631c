// Reads the stores that a scope needs, and joins their sessions with what is running.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Instance } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import { realPath } from '../kit/files.ts';
import type { Wanted } from '../kit/handler.ts';
import { groupBy } from '../model/collections.ts';
import { errorMessage, Failure, type Problem } from '../model/errors.ts';
import { isWithin } from '../model/paths.ts';
import { nameKey } from '../model/selection.ts';
import { type Session, shortId } from '../model/session.ts';
import { titleFromName } from '../model/text.ts';
import { ownUid } from '../platform/users.ts';
import { isAbout, type Name, type Pin, readNames, readPins } from '../storage/lists.ts';
import { applyAttention, FORMING_TIME, isForming } from './attention.ts';
import { applyContexts } from './context.ts';
import { applyDirectories, type Directories } from './directories.ts';
import { type LiveSession, type ProcessScan, requireSeen, scanProcesses } from './live.ts';
import { type Row, unstoredRow } from './row.ts';
import { noteRunning } from './running.ts';
import { exactly, type Part, readSessions } from './sessions.ts';
import { applyStarts } from './starts.ts';

export interface Inventory {
  /** Hidden sessions too: see `isListed`. */
  rows: Row[];
  scan: ProcessScan;
  /** Or why they could not be read. */
  pins: readonly Pin[] | Failure;
  directories: Directories;
  problems: Problem[];
}

/** How much to read. Running sessions are always read. */
export interface Scope extends Pick<Part, 'writtenSince' | 'orLatest'> {
  /** Past sessions are read only where their id passes. All of them by default. */
  past?: Wanted;
  /** Past sessions that have one of these names are read too. */
  names?: readonly string[];
  /** Adds processes that merely mention an agent. */
  loose?: boolean;
  /** True where the rows are only shown, so that nothing rests on a session's being closed. */
  listing?: boolean;
  /** True where the rows are only counted. */
  counting?: boolean;
  /** The blocked sessions whose questions are read. All of them by default. */
  questionsOf?(row: Row): boolean;
  /** Reads only these instances, and others of their handlers, which may hold copies of their sessions. */
  agents?: readonly string[];
}

export const LIVE_ONLY = exactly([]);

const FORMING_PAUSE = 50;

export async function takeInventory(workspace: Workspace, scope: Scope = {}): Promise<Inventory> {
  for (const deadline = Date.now() + FORMING_TIME; ; await sleep(FORMING_PAUSE)) {
    const inventory = await readInventory(workspace, scope);
    if (!inventory.rows.some(isForming) || Date.now() > deadline) return inventory;
  }
}

async function readInventory(
  workspace: Workspace,
  { past, names, loose, agents, listing, counting, writtenSince, orLatest, questionsOf = () => true }: Scope,
): Promise<Inventory> {
  const problems = [...workspace.handlers.problems];
  const scan = await scanProcesses(workspace, problems, agents, !listing);
  const { whyUnseen } = scan.table;
  if (past === LIVE_ONLY) requireSeen(scan);
  const unjoined = new Set(scan.sessions);
  if (loose && !whyUnseen)
    for (const found of await (await import('./loose.ts')).findLoose(scan, problems)) unjoined.add(found);

  const given = givenNames(workspace, problems);
  const pastOrNamed = past && names?.length ? withIds(past, idsNamed(names, given)) : past;

  let rows: Row[] = [];
  for (const instance of scan.instances) {
    const running = new Map(scan.sessions.filter((live) => live.instance === instance).map((live) => [live.id, live]));
    // A store that is not configured gives its running sessions, and no past.
    const wanted = workspace.instances.includes(instance) ? pastOrNamed : LIVE_ONLY;
    if (wanted === LIVE_ONLY && running.size === 0) continue;
    const runningIds = [...running.keys()].flatMap((id) => id ?? []);
    const isWanted = wanted && withIds(wanted, runningIds);
    const lately = writtenSince === undefined ? undefined : { writtenSince, orLatest, orIds: runningIds };
    for (const session of await readSessions(
      instance,
      workspace.places.cache,
      problems,
      isWanted ? { id: isWanted, isRunning: wanted === LIVE_ONLY } : lately,
    )) {
      if (isWanted && !isWanted(session.id)) continue;
      const live = running.size > 0 ? liveIn(session, running) : undefined;
      rows.push(sessionRow(instance, session, live));
      if (live) unjoined.delete(live);
    }
  }
  if (new Set(scan.instances.map(({ handler }) => handler)).size < scan.instances.length) rows = withoutAliases(rows);
  for (const live of unjoined) rows.push(processRow(live));

  const named = await applyStarts(workspace, { rows, scan, problems });
  applyNames(rows, [...given, ...named]);
  if (!whyUnseen) await noteRunning(workspace.places, { rows, scan });
  const pins = applyPins(rows, workspace, problems);
  if (!past && writtenSince === undefined && !(pins instanceof Failure))
    problems.push(...lostAmong(pins, rows, scan.instances, problems));

  const directories = await applyDirectories(rows, workspace.places, problems);
  if (!counting) await applyContexts(rows, workspace.places);
  // Last, so that the screens are as fresh as they can be.
  await applyAttention(rows, scan, workspace.places, questionsOf);
  return { rows, scan, pins, directories, problems };
}

function withIds(past: Wanted, ids: readonly string[]): Wanted {
  const known = exactly([...ids, ...(past.only ?? [])]);
  return past.only ? known : (id) => known(id) || past(id);
}

function givenNames({ places }: Workspace, problems: Problem[]): Name[] {
  try {
    return readNames(places.data);
  } catch (error) {
    problems.push({ agent: null, message: errorMessage(error), incomplete: false });
    return [];
  }
}

function idsNamed(names: readonly string[], given: readonly Name[]): string[] {
  const asked = new Set(names.map(nameKey));
  return given.flatMap(({ name, session }) => (asked.has(nameKey(name)) ? session : []));
}

function applyNames(rows: readonly Row[], given: readonly Name[]): void {
  const names = groupBy(given, ({ session }): string | null => session);
  for (const row of names.size > 0 ? rows : []) {
    row.name = names.get(row.id)?.find((entry) => isAbout(entry, row))?.name;
    if (row.name) row.title = titleFromName(row.name) ?? row.title;
  }
}

function liveIn(session: Session, running: ReadonlyMap<string | null, LiveSession>): LiveSession | undefined {
  const holder = running.has(session.id) ? session : session.subagents.find(({ id }) => running.has(id));
  return holder && running.get(holder.id);
}

function applyPins(rows: readonly Row[], { places }: Workspace, problems: Problem[]): Inventory['pins'] {
  try {
    const pins = [places.data, ...places.otherData].flatMap(readPins);
    const byId = groupBy(pins, ({ session }): string | null => session);
    for (const row of pins.length > 0 ? rows : [])
      row.pinned = byId.get(row.id)?.some((pin) => isAbout(pin, row)) ?? false;
    return pins;
  } catch (error) {
    problems.push({ agent: null, message: errorMessage(error), incomplete: false });
    return new Failure(`${errorMessage(error)}. Until then any session may be pinned, and none is removed`);
  }
}

/** The pinned sessions that their agents have removed. In a store that could not all be read, that is not known. */
function lostAmong(
  pins: readonly Pin[],
  rows: readonly Row[],
  instances: readonly Instance[],
  problems: readonly Problem[],
): Problem[] {
  const present = groupBy(
    rows.filter(({ pinned }) => pinned),
    ({ id }) => id,
  );
  return pins.flatMap((pin) => {
    const agent = instances.find(({ dir, handler }) => dir === pin.store && handler.name === pin.handler)?.name;
    const isUnread = problems.some((problem) => problem.agent === agent && problem.incomplete);
    if (!agent || isUnread || present.get(pin.session)?.some((row) => isAbout(pin, row))) return [];
    const id = shortId(pin.session);
    const message = `the pinned session ${id} is gone from its store: run "agentps restore ${id}", or unpin it`;
    return { agent, message, incomplete: false };
  });
}

function sessionRow(instance: Instance, session: Session, running: LiveSession | undefined): Row {
  return {
    instance,
    id: session.id,
    birth: session.source.birth,
    session,
    title: session.title,
    cwd: session.cwd ?? running?.cwd ?? null,
    cwdMissing: false,
    repo: null,
    repoMissing: false,
    branch: session.branch,
    pinned: false,
    uid: running?.live.processes[0]?.uid() ?? session.source.uid ?? ownUid(),
    live: running?.live ?? null,
  };
}

function processRow({ instance, id, cwd, live }: LiveSession): Row {
  return { ...unstoredRow({ instance, id }, cwd), uid: live.processes[0]?.uid() ?? ownUid(), live };
}

/** Two paths to one file are one session. It is listed where it runs, else in the store that really holds it. */
function withoutAliases(rows: readonly Row[]): Row[] {
  const fileOf = ({ session }: Row): string => realPath(session?.source.path ?? '');
  return [...groupBy(rows, ({ id }) => id).values()].flatMap((copies) => {
    if (copies.length === 1) return copies;
    return [...groupBy(copies, fileOf)].flatMap(([file, aliases]) => {
      const running = aliases.filter(({ live }) => live);
      return running.length > 0
        ? running
        : (aliases.find(({ instance }) => isWithin(file, realPath(instance.dir))) ?? aliases[0]);
    });
  });
}
