// Waits until sessions reach a stage, following each from one look to the next.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Inventory } from '../inventory/inventory.ts';
import { isOwnSession, keyOf, labelOf, pidsOf, type Row, viewOf } from '../inventory/row.ts';
import { select } from '../inventory/select.ts';
import { Failure, type Problem } from '../model/errors.ts';
import type { Selection } from '../model/selection.ts';
import type { Status } from '../model/session.ts';
import type { SessionView } from '../model/view.ts';
import { createPoller, isUnpaired, mayRunUnseen, shareProcess, withUnknownStatus } from './changes.ts';
import type { Reader } from './reader.ts';

export type Stage = Status | 'exited';
export const GOALS: readonly Stage[] = ['idle', 'blocked', 'working', 'exited'];

interface Awaited {
  /** As it was last seen. */
  row: Row;
  stage: Stage;
  /** True where the process is meant, whichever session it goes on to. */
  byProcess: boolean;
}

function startAwaiting(row: Row, namedByPid: boolean, { scan }: Inventory): Awaited {
  const stage = row.live?.status ?? (scan.unsure.includes(row.instance) ? 'unknown' : 'exited');
  return { row, stage, byProcess: namedByPid || row.id === null };
}

function updateAwaited(awaited: Awaited, { rows, scan }: Inventory): Awaited {
  const { row, byProcess } = awaited;
  const running = rows.filter(({ live }) => live);
  const current = running.find((other) => (byProcess ? shareProcess(row, other) : keyOf(other) === keyOf(row)));
  if (current?.live) return { row: current, stage: current.live.status, byProcess };

  const isDoubtful = row.live
    ? mayRunUnseen(row, scan) || isUnpaired(row, rows)
    : awaited.stage === 'unknown' && scan.unsure.some(({ name }) => name === row.instance.name);
  if (!isDoubtful) return { row: { ...row, live: null }, stage: 'exited', byProcess };
  return { row: withUnknownStatus(row), stage: 'unknown', byProcess };
}

/** The sessions are chosen once. An id may name one that has ended already. */
function chooseAwaited(inventory: Inventory, selection: Selection): Awaited[] {
  const { rows, named } = select(inventory.rows, selection, { hidden: true, copies: true });
  // It cannot finish its turn before we return.
  const own = rows.filter((row) => row.live && isOwnSession(row, inventory.scan.table));
  const ownNamed = own.find((row) => named.has(row));
  if (ownNamed)
    throw new Failure(`${labelOf(ownNamed)} is the session that agentps runs under: it would wait for ever`);
  const pids = selection.selectors.flatMap((selector) => (selector.kind === 'pid' ? selector.pid : []));
  const isNamedByPid = (row: Row): boolean => pidsOf(row).some((pid) => pids.includes(pid));
  // A spare copy of a running session has not exited.
  const isPast = (row: Row): boolean => named.has(row) && !rows.some(({ id, live }) => live && id === row.id);
  return rows
    .filter((row) => (row.live ? !own.includes(row) : isPast(row)))
    .map((row) => startAwaiting(row, isNamedByPid(row), inventory));
}

const describe = (sessions: readonly Awaited[]): string =>
  sessions.map(({ row, stage }) => `${labelOf(row)} ${stage === 'exited' ? 'has' : 'is'} ${stage}`).join(', ');

export interface Wait {
  selection: Selection;
  goals: readonly Stage[];
  /** One session is enough. */
  any: boolean;
  delay: number;
  timeout: number;
  /** Told of problems as they appear, since a wait can be long. */
  report(problems: readonly Problem[]): void;
}

export interface Waited {
  sessions: { session: SessionView; stage: Stage }[];
  /** Why the goal was not reached. */
  failure: string | null;
}

export async function waitFor(
  reader: Reader,
  { selection, goals, any, delay, timeout, report }: Wait,
): Promise<Waited> {
  const [look, deadline] = [createPoller(reader, selection), Date.now() + timeout];
  const first = await look();
  report(first.problems);
  let awaited = chooseAwaited(first.value, selection);
  const finish = (failure: string | null): Waited => {
    const shown = failure || !any ? awaited : awaited.filter(({ stage }) => goals.includes(stage));
    return { sessions: shown.map(({ row, stage }) => ({ session: viewOf(row), stage })), failure };
  };
  if (awaited.length === 0) {
    const isSure = !first.problems.some(({ incomplete }) => incomplete);
    return finish(isSure && goals.includes('exited') ? null : 'no running session matches: start it first');
  }
  const unknown = awaited.filter(({ stage }) => stage === 'unknown');
  if (unknown.length > 0 && goals.some((goal) => goal !== 'exited')) {
    const message = `${describe(unknown)}, which does not count as idle: waiting until that changes`;
    report([{ agent: null, message, incomplete: false }]);
  }

  const needed = any ? 1 : awaited.length;
  for (;;) {
    const pending = awaited.filter(({ stage }) => !goals.includes(stage));
    const lost = pending.filter(({ stage }) => stage === 'exited');
    if (awaited.length - pending.length >= needed) return finish(null);
    if (awaited.length - lost.length < needed) return finish(`${describe(lost)}, so will not be ${goals.join(' or ')}`);
    if (Date.now() >= deadline) return finish(`timed out: ${describe(pending)}`);
    await sleep(Math.max(0, Math.min(delay, deadline - Date.now())));
    const { value: inventory, problems } = await look();
    report(problems);
    awaited = awaited.map((session) => updateAwaited(session, inventory));
  }
}
