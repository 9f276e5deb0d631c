// Works out how to open a session in the user's terminal: by resuming a past one, or joining a running one.

import { quote } from 'shlex';
import { type Invocation, installedVersion, invocationOf } from '../config/commands.ts';
import { strictStoreOf, variablesOrNone } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import { checkResumable } from '../inventory/protection.ts';
import { type Live, labelOf, pidsOf, type Row } from '../inventory/row.ts';
import { Failure } from '../model/errors.ts';
import { reachableDirectory } from '../platform/drives.ts';
import type { Pane } from '../platform/tmux.ts';
import type { Found } from './reader.ts';

export interface Opening {
  row: Row;
  invocation: Invocation;
  warnings: string[];
  /** The one among them that says that it may be open already. */
  doubt?: string | null;
  /** True when the agent may remove the session as it starts. */
  needsBackup: boolean;
  /** True when the agent goes on under a new id. */
  isCopy?: boolean;
}

export async function startingDirectory(row: Row, chosen: string | undefined): Promise<string> {
  const cwd = chosen ?? row.cwd;
  const reachable = await reachableDirectory(cwd);
  if (reachable) return reachable;
  if (chosen) throw new Failure(`${chosen} is not a directory`);
  const cause = cwd
    ? `ran in ${cwd}, which ${row.cwdMissing ? 'is gone' : 'cannot be reached'}`
    : 'has no recorded directory';
  const canMove = row.cwdMissing && row.instance.handler.move;
  const ifMoved = canMove ? `, or if it was moved, run "agentps mv ${quote(cwd ?? '')} NEW"` : '';
  const [later, checkout] = await Promise.all([row.session?.lastCwd ?? null, row.repo].map(reachableDirectory));
  const offer = later
    ? `add --in ${quote(later)}, where it went on`
    : checkout
      ? `add --in ${quote(checkout)} for its repository's main checkout`
      : 'choose one with --in DIR';
  throw new Failure(`${labelOf(row)} ${cause}: ${offer}${ifMoved}`);
}

function describeRunning(row: Row, { daemonPid, where }: Live): string {
  const holder = pidsOf(row).length > 0 ? `as PID ${pidsOf(row).join(', ')}` : `in the service with PID ${daemonPid}`;
  return `${labelOf(row)} is running ${holder}${where ? ` (${where})` : ''}`;
}

export function refuseOptionLikeId({ instance, id }: Row): void {
  if (id?.startsWith('-')) throw new Failure(`${instance.name} would take the id "${id}" for an option`);
}

async function ownAttach(row: Row, { attach }: Live): Promise<Opening | null> {
  if (!attach) return null;
  refuseOptionLikeId(row);
  const invocation = invocationOf(row.instance, attach, await reachableDirectory(row.cwd));
  return { row, invocation, warnings: [], needsBackup: false };
}

export async function planResume({ row, inventory }: Found, chosenDirectory?: string): Promise<Opening> {
  const { instance, session, live } = row;
  const label = labelOf(row);
  if (live) {
    const opening = await ownAttach(row, live);
    if (opening) return opening;
    throw new Failure(
      `${describeRunning(row, live)}, and a second writer could damage it: use "agentps attach ${label}"`,
    );
  }
  if (!session || !instance.handler.resume) throw new Failure(`${instance.name} cannot resume a session`);
  refuseOptionLikeId(row);

  const doubt = checkResumable(row, inventory);
  const cwd = await startingDirectory(row, chosenDirectory);
  const options = { cwd, installedVersion: () => installedVersion(instance) };
  const resumption = await instance.handler.resume(session, options, strictStoreOf(instance));
  return {
    row,
    invocation: invocationOf(instance, resumption, cwd),
    warnings: [resumption.warning, doubt].flatMap((warning) => warning ?? []),
    doubt,
    needsBackup: resumption.mayPrune === true,
    isCopy: resumption.isCopy,
  };
}

/**
 * The command to show or copy for resuming a session later. The agent's own command skips our safeguards, so it is
 * offered only where `resume` would run it with nothing to say.
 */
export async function offeredResume(workspace: Workspace, found: Found): Promise<Invocation | null> {
  const { instance, session, live } = found.row;
  if (!live?.attach && !(session && instance.handler.resume)) return null;
  const opening = await planResume(found).catch(() => null);
  const isPlain = opening && opening.warnings.length === 0 && !opening.needsBackup;
  return isPlain ? opening.invocation : resumeThroughAgentps(workspace, found);
}

export function resumeThroughAgentps(
  { instances, config, places }: Workspace,
  { row: { instance, id } }: Found,
): Invocation {
  const options = config.path === `${places.config}/config.toml` ? [] : ['--config', config.path];
  // A store that is not configured is found only through the agent's own variables.
  const env = instances.includes(instance) ? {} : variablesOrNone(instance.variables);
  return { program: 'agentps', args: ['resume', ...options, `${instance.name}:${id}`], env };
}

export function pruningNotice({ row }: Pick<Opening, 'row'>): string {
  return `${row.instance.name} may prune this session as it starts: "agentps restore ${labelOf(row)}" brings it back`;
}

export async function planAttach({ row }: Found): Promise<Opening> {
  const { live } = row;
  if (!live) throw new Failure(`${labelOf(row)} is not running: use "agentps resume ${labelOf(row)}"`);
  if (live.pane) return { row, invocation: joinPane(live.pane), warnings: [], needsBackup: false };
  const opening = await ownAttach(row, live);
  if (opening) return opening;
  const place = live.where === 'tmux' ? 'in no pane that tmux names' : 'outside tmux';
  throw new Failure(`${describeRunning(row, live)}, ${place}: go to its terminal, or stop it and resume it here`);
}

/** Given a pane, tmux selects its session, its window and the pane itself. */
function joinPane({ id, server }: Pane): Invocation {
  const isInside = process.env.TMUX?.split(',').at(-2) === String(server.pid);
  const args = ['-S', server.socket, isInside ? 'switch-client' : 'attach-session', '-t', id];
  // From a pane of another server, tmux agrees to nest only once it cannot tell.
  return { program: server.program, args, env: isInside ? {} : { TMUX: null } };
}
