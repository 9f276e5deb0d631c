import { setTimeout as sleep } from 'node:timers/promises';
import { type Inventory, LIVE_ONLY } from '../../../inventory/inventory.ts';
import { isOwnSession, labelOf, pidsOf, type Row } from '../../../inventory/row.ts';
import { notFound, scopeOf, select } from '../../../inventory/select.ts';
import { Failure } from '../../../model/errors.ts';
import type { Selection } from '../../../model/selection.ts';
import { printable } from '../../../model/text.ts';
import { type Awaited, GOALS, type Stage, startAwaiting, updateAwaited } from '../../../queries/wait.ts';
import { rowJson } from '../../../view/json.ts';
import { oneOf } from '../arguments.ts';
import type { Run } from '../definitions/index.ts';
import { print, printJson, warn } from '../output.ts';
import { createPoller, delayOf, durationOf, liveOnly, problemsIn } from '../running.ts';
import { parseSelection } from '../selection.ts';

const NOT_WORKING: readonly Stage[] = ['blocked', 'idle', 'exited'];

/** The sessions are chosen once. An id may name one that has ended already. */
function chooseAwaited(inventory: Inventory, selection: Selection): Awaited[] {
  const { rows, named, unmatched } = select(inventory.rows, selection, { hidden: true, copies: true });
  if (unmatched[0]) throw new Failure(notFound(unmatched[0]));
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

export const run: Run = async (args, workspace) => {
  const selection = parseSelection(args, workspace);
  const goals = args.list('until')?.map((goal) => oneOf('until', goal, GOALS)) ?? NOT_WORKING;
  const [delay, deadline] = [delayOf(args), Date.now() + (durationOf(args, 'timeout') ?? Infinity)];
  const look = createPoller(workspace, selection);
  const first = await look(scopeOf(liveOnly(selection)));
  let awaited = chooseAwaited(first, selection);

  const finish = (complaint?: string): number => {
    const shown = complaint || !args.flag('any') ? awaited : awaited.filter(({ stage }) => goals.includes(stage));
    if (args.flag('json')) printJson(shown.map(({ row }) => rowJson(row)));
    else print(shown.map(({ row, stage }) => printable(`${labelOf(row)}  ${stage}  ${row.title ?? '-'}`)));
    if (complaint) warn(complaint);
    return complaint ? 1 : 0;
  };
  if (awaited.length === 0) {
    const isSure = !problemsIn(first, selection).some(({ incomplete }) => incomplete);
    return finish(isSure && goals.includes('exited') ? undefined : 'no running session matches: start it first');
  }
  const unknown = awaited.filter(({ stage }) => stage === 'unknown');
  if (unknown.length > 0 && goals.some((goal) => goal !== 'exited'))
    warn(`${describe(unknown)}, which does not count as idle: waiting until that changes`);

  const needed = args.flag('any') ? 1 : awaited.length;
  for (;;) {
    const pending = awaited.filter(({ stage }) => !goals.includes(stage));
    const lost = pending.filter(({ stage }) => stage === 'exited');
    if (awaited.length - pending.length >= needed) return finish();
    if (awaited.length - lost.length < needed) return finish(`${describe(lost)}, so will not be ${goals.join(' or ')}`);
    if (Date.now() >= deadline) return finish(`timed out: ${describe(pending)}`);
    await sleep(Math.max(0, Math.min(delay, deadline - Date.now())));
    const inventory = await look({ past: LIVE_ONLY });
    awaited = awaited.map((session) => updateAwaited(session, inventory));
  }
};
