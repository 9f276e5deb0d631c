// A session that is, or may be, open is never deleted, moved or rewritten.
import type { Inventory } from '../inventory/inventory.ts';
import type { LiveSession } from '../inventory/live.ts';
import { isPinOf } from '../inventory/pins.ts';
import { labelOf, type Row } from '../inventory/row.ts';
import { Failure } from '../model/errors.ts';
import { DAY } from '../model/time.ts';
import { hidesProcesses } from '../system/hidden.ts';
import { ownUid } from '../system/users.ts';
import { Refusal } from './plan.ts';

/** Throws a `Refusal` if the session must be left alone. Returns a warning if only its being named lets it go. */
export function checkClosed(row: Row, named: boolean, inventory: Inventory): string | null {
  const { sessions, holds } = inventory.activity;
  const ids = [row.id, ...(row.session?.subagents ?? []).map(({ id }) => id)];
  const live =
    row.live ?? sessions.find(({ instance, id }) => instance.dir === row.instance.dir && ids.includes(id))?.live;
  if (live) {
    const pid = live.processes[0]?.pid ?? live.daemonPid;
    throw new Refusal('live', `is running as PID ${pid}: stop it first with "agentps kill ${labelOf(row)}"`);
  }
  if (inventory.activity.unsure.some(({ dir }) => dir === row.instance.dir)) {
    throw new Refusal('may_be_open', 'may be open: what its agent is running could not be read');
  }

  const suspect = suspects(row, inventory).find(
    (running) => (running.id === null && sharesDirectory(row, running)) || couldHaveWritten(row, running),
  );
  if (suspect) throw new Refusal('may_be_open', mayBeOpenIn(suspect));

  const own = holds.filter(
    ({ instance, session }) => instance.handler === row.instance.handler && ids.includes(session),
  );
  const hold = own.find(({ certain }) => certain) ?? own[0];
  if (hold?.certain) throw new Refusal('may_be_open', hold.held);
  if (hold && !named) throw new Refusal('other_namespace', `${hold.held}: name its id to go ahead`);
  return hold ? `${labelOf(row)} ${hold.held}` : checkUnseen(row, named);
}

/** Where processes are hidden, no session is known to be closed. A sweep spares those that are likeliest to be open. */
function checkUnseen(row: Row, named: boolean): string | null {
  if (!hidesProcesses()) return null;
  const doubt = 'may be open in a process that /proc hides (hidepid)';
  const isRecent = (row.session?.source.modified ?? 0) > Date.now() - DAY;
  if (isRecent && !named) throw new Refusal('may_be_open', `${doubt}: name its id to go ahead`);
  return `${labelOf(row)} ${doubt}`;
}

export function checkUnpinned(row: Row, { pins }: Inventory): void {
  if (pins instanceof Failure) throw pins;
  if (pins.some((pin) => isPinOf(pin, row))) {
    throw new Refusal('pinned', `is pinned: run "agentps unpin ${labelOf(row)}" first`);
  }
}

/** Why resuming this session might start a second writer, if it might. */
export function findSecondWriter(row: Row, inventory: Inventory): string | undefined {
  const suspect = suspects(row, inventory).find((running) => running.id === null && couldHaveWritten(row, running));
  const hold = inventory.activity.holds.find(({ session, certain }) => session === row.id && !certain);
  return suspect ? mayBeOpenIn(suspect) : hold?.held;
}

function mayBeOpenIn({ live }: LiveSession): string {
  return `may be open in PID ${live.processes[0]?.pid}, whose session is not certain`;
}

/** The agent's processes whose session is unknown, or only inferred. */
function suspects(row: Row, { activity }: Inventory): LiveSession[] {
  return activity.sessions.filter(
    ({ instance, live }) =>
      instance.handler === row.instance.handler && live.match !== 'exact' && live.processes.length > 0,
  );
}

function sharesDirectory(row: Row, { cwd, live }: LiveSession): boolean {
  const directories = live.processes.map((process) => process.cwd());
  // One of our own that hides its directory could be anywhere.
  const isHidden = directories.every((directory) => directory === null) && live.processes[0]?.uid() === ownUid();
  return isHidden || (row.cwd !== null && [cwd, ...directories].includes(row.cwd));
}

/** A directory that is gone may only have been renamed, with the process still in it. */
function couldHaveWritten(row: Row, running: LiveSession): boolean {
  const { session } = row;
  const lastWrite = Math.max(session?.lastUsed ?? 0, session?.source.modified ?? 0);
  const startedBefore = running.live.processes.some(({ started }) => started <= lastWrite);
  return startedBefore && (row.cwdMissing || row.cwd === null || sharesDirectory(row, running));
}
