// Decides whether a session may be open. One that may is never deleted, moved or rewritten.

import type { Hold } from '../kit/running.ts';
import { groupBy, memoEach } from '../model/collections.ts';
import { Failure } from '../model/errors.ts';
import { Refusal } from '../model/plan.ts';
import type { Process } from '../model/process.ts';
import { DAY } from '../model/time.ts';
import { platform } from '../platform/index.ts';
import { ownUid } from '../platform/users.ts';
import { isAbout, type Pin } from '../storage/lists.ts';
import type { Inventory } from './inventory.ts';
import type { ProcessScan } from './live.ts';
import { labelOf, type Row } from './row.ts';
import { type WritingProcess, writersOf } from './writers.ts';

/**
 * Throws a `Refusal` if the session must be left alone. Returns a warning if it is allowed only because the user gave
 * its id. The open files of a process that `isTool` do not count.
 */
export function checkClosed(
  row: Row,
  named: boolean,
  inventory: Inventory,
  isTool: (process: Process) => boolean = () => false,
): string | null {
  const { scan } = inventory;
  const ids = idsOf(row);
  const live =
    row.live ?? scan.sessions.find(({ instance, id }) => instance.dir === row.instance.dir && ids.includes(id))?.live;
  if (live) {
    const pid = live.processes[0]?.pid ?? live.daemonPid;
    throw new Refusal('live', `is running as PID ${pid}: stop it first with "agentps kill ${labelOf(row)}"`);
  }
  if (scan.unsure.some(({ dir }) => dir === row.instance.dir)) {
    throw new Refusal('may_be_open', 'may be open: what its agent is running could not be read');
  }
  if (!scan.written()) throw new Refusal('may_be_open', 'may be open: which files are being written could not be read');
  const writers = writersOf(row, scan).filter(({ process }) => !isTool(process));
  const suspect = suspectsFor(row, writers, scan).find(
    ({ isUnmatched, isBeside, couldHaveWritten }) => (isUnmatched && isBeside) || couldHaveWritten,
  );
  if (suspect) throw new Refusal('may_be_open', mayBeOpenIn(suspect));
  const hold = holdOn(row, scan);
  if (hold?.certain) throw new Refusal('may_be_open', hold.held);
  const writer = writers.find(({ isShared }) => !isShared);
  if (writer) throw new Refusal('may_be_open', `${isWrittenBy(writer)}: end that process first`);
  if (hold && !named) throw new Refusal('other_namespace', `${hold.held}: name its id to go ahead`);
  return hold ? `${labelOf(row)} ${hold.held}` : checkUnseen(row, named);
}

const idsOf = ({ id, session }: Row): (string | null)[] => [id, ...(session?.subagents ?? []).map((own) => own.id)];

function holdOn(row: Row, { holds }: ProcessScan): Hold | undefined {
  const ids = idsOf(row);
  const own = holds.filter(
    ({ instance, session }) => instance.handler === row.instance.handler && ids.includes(session),
  );
  return own.find(({ certain }) => certain) ?? own[0];
}

/** Where processes are hidden, no session is known to be closed. A sweep spares those that are likeliest to be open. */
function checkUnseen(row: Row, named: boolean): string | null {
  const hider = platform.hiderOfProcesses();
  if (!hider) return null;
  const doubt = `may be open in a process that ${hider} hides (hidepid)`;
  const isRecent = (row.session?.source.modified ?? 0) > Date.now() - DAY;
  if (isRecent && !named) throw new Refusal('may_be_open', `${doubt}: name its id to go ahead`);
  return `${labelOf(row)} ${doubt}`;
}

const pinsBySession = memoEach((pins: readonly Pin[]) => groupBy(pins, ({ session }): string | null => session));

export function checkUnpinned(row: Row, { pins }: Inventory): void {
  if (pins instanceof Failure) throw pins;
  if (
    pinsBySession(pins)
      .get(row.id)
      ?.some((pin) => isAbout(pin, row))
  ) {
    throw new Refusal('pinned', `is pinned: run "agentps unpin ${labelOf(row)}" first`);
  }
}

/** Throws if resuming this session would start a second writer. Returns a warning if it might. */
export function checkResumable(row: Row, { scan }: Inventory): string | null {
  if (scan.table.whyUnseen) return `${labelOf(row)} may be running already: ${scan.table.whyUnseen}`;
  const hold = holdOn(row, scan);
  if (hold?.resumeJoins) return null;
  const writers = writersOf(row, scan);
  const writer = writers.find(({ isShared }) => !isShared);
  if (writer) {
    const cause = hold?.held ?? isWrittenBy(writer);
    throw new Failure(
      `${labelOf(row)} ${cause}, and a second writer could damage it: use it there, or end that process`,
    );
  }
  const suspect = suspectsFor(row, writers, scan).find((one) => one.isUnmatched && one.couldHaveWritten);
  const doubt = suspect ? mayBeOpenIn(suspect) : hold?.held;
  return doubt ? `${labelOf(row)} ${doubt}` : null;
}

const isWrittenBy = ({ process }: WritingProcess): string =>
  `is open for writing in PID ${process.pid} (${process.name})`;

const mayBeOpenIn = ({ pid }: Suspect): string => `may be open in PID ${pid}, whose session is not certain`;

/** A process that could have a session open without our knowing. */
interface Suspect {
  pid: number;
  isUnmatched: boolean;
  /** It runs in the session's directory, or may. */
  isBeside: boolean;
  couldHaveWritten: boolean;
}

/** The agent's processes with no exact match, and unknown programs that write the session's database. */
function suspectsFor(
  row: Row,
  writers: readonly WritingProcess[],
  { sessions, agents, table }: ProcessScan,
): Suspect[] {
  const startedBefore = (processes: readonly Process[]): boolean =>
    processes.some(({ started }) => started <= (row.session?.lastUsed ?? 0));
  const isIn = (directories: readonly (string | null)[]): boolean => row.cwd !== null && directories.includes(row.cwd);

  const ofAgents = sessions.flatMap(({ instance, id, cwd, live: { match, processes } }): Suspect[] => {
    const [first] = processes;
    if (!first || instance.handler !== row.instance.handler || match === 'exact') return [];
    const about = { pid: first.pid, isUnmatched: id === null };
    const directories = processes.map((process) => process.cwd());
    const isHidden = directories.every((directory) => directory === null);
    if (isHidden && first.uid() !== ownUid()) {
      // Under sudo it most likely runs where the shell above it does.
      const shell = table.ancestors(first.pid).find((ancestor) => ancestor.uid() === ownUid());
      const canWrite = shell !== undefined || first.uid() === 0 || first.uid() === row.session?.source.uid;
      const isBeside = isIn([cwd, shell?.cwd() ?? null]);
      return [{ ...about, isBeside, couldHaveWritten: canWrite && startedBefore(processes) }];
    }
    const isBeside = isHidden || isIn([cwd, ...directories]);
    // A directory that is gone may only have been renamed, with the process still in it.
    const mayBeThere = isBeside || row.cwdMissing || row.cwd === null;
    return [{ ...about, isBeside, couldHaveWritten: mayBeThere && startedBefore(processes) }];
  });

  const isKnown = (process: Process): boolean =>
    agents.some(({ processes }) => processes.includes(process)) ||
    sessions.some(({ live }) => live.processes.includes(process) || live.daemonPid === process.pid);
  const ofStrangers = writers
    .filter(({ process, isShared }) => isShared && !isKnown(process))
    .map(({ process }) => ({
      pid: process.pid,
      isUnmatched: true,
      isBeside: isIn([process.cwd()]),
      couldHaveWritten: startedBefore([process]),
    }));
  return [...ofAgents, ...ofStrangers];
}
