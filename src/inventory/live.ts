// What is running: each handler's claims, checked against the process table and merged by session.

import { type Instance, storeOf } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import { BY_TITLE, type Claim, type Hold, type Running } from '../kit/running.ts';
import { groupBy, lazy, sum, unique } from '../model/collections.ts';
import { errorMessage, Failure, type Problem } from '../model/errors.ts';
import type { Process } from '../model/process.ts';
import { STATUSES } from '../model/session.ts';
import { toLabel } from '../model/text.ts';
import { debugCost, debugError } from '../platform/debug.ts';
import { platform, type WrittenFile } from '../platform/index.ts';
import type { ProcessTable } from '../platform/process-table.ts';
import type { Pane } from '../platform/tmux.ts';
import { findPanes, isTmuxServer, whereaboutsOf } from '../platform/whereabouts.ts';
import { type FoundAgent, type FoundAgents, findAgents } from './agents.ts';
import type { Live } from './row.ts';
import { readSessions } from './sessions.ts';

export interface LiveSession {
  instance: Instance;
  id: string | null;
  cwd: string | null;
  live: Live;
}

export interface ProcessScan {
  table: ProcessTable;
  agents: readonly FoundAgent[];
  instances: readonly Instance[];
  sessions: LiveSession[];
  holds: (Hold & { instance: Instance })[];
  /** The instances where something may be running unseen, because the evidence could not be read. */
  unsure: Instance[];
  /** What any process has open for writing. It is read on first use, since no listing needs it. */
  written(): readonly WrittenFile[] | null;
}

type OwnedClaim = Claim & { instance: Instance };

/** A file's mtime comes from a coarser clock than a process's start. */
const MTIME_SLACK = 50;

export async function scanProcesses(
  workspace: Workspace,
  problems: Problem[],
  names: readonly string[] | undefined,
  thorough: boolean,
): Promise<ProcessScan> {
  const table = platform.processes();
  const { agents, instances, wanted, unreachable, panes } = await findAgents(workspace, table, problems, names);
  const answers = await Promise.all(
    instances.map((instance) => askHandler(instance, { agents, panes }, table, workspace, problems, thorough)),
  );
  const unsure = instances.filter(({ name }) => problems.some(({ agent, incomplete }) => agent === name && incomplete));
  const holds = answers.flat().filter((answer) => 'held' in answer);
  const claims = answers
    .flat()
    .filter((answer) => 'pids' in answer)
    .flatMap(asFarAsKnown);

  const familyOf = new Map(agents.flatMap((agent) => agent.processes.map(({ pid }) => [pid, agent.processes])));
  const processesOf = ({ pids }: Claim): Process[] => pids.flatMap((pid) => familyOf.get(pid) ?? table.get(pid) ?? []);
  const claimed = new Set(claims.flatMap(processesOf));
  for (const { role, process, instance, foreign } of agents) {
    if (role !== 'agent' || claimed.has(process) || !wanted.has(instance.handler)) continue;
    const evidence = foreign ? "another user's process" : 'no session found';
    claims.push({ instance, session: null, pids: [process.pid], match: 'inferred', evidence, status: 'unknown' });
  }
  const agentProcesses = new Set(agents.flatMap(({ role, processes }) => (role === 'agent' ? processes : [])));
  const isAgent = (process: Process): boolean => agentProcesses.has(process) || claimed.has(process);
  const unrecognised = [...claimed].filter(({ pid }) => !familyOf.has(pid));
  for (const [pid, pane] of await findPanes(unrecognised, table, isAgent, problems)) panes.set(pid, pane);
  const isSeparate = (process: Process): boolean =>
    familyOf.has(process.pid) || claimed.has(process) || isTmuxServer(process, table);
  const groups = groupBy(claims, (claim) =>
    claim.session ? `${instances.indexOf(claim.instance)}:${claim.session}` : claim,
  );
  const sessions = [...groups.values()].flatMap((group): LiveSession[] => {
    const [{ instance, session, daemonPid }] = group;
    const processes = unique(group.flatMap(processesOf))
      .filter((process) => !platform.hasBegunToEnd(process))
      .sort((a, b) => a.pid - b.pid);
    if (processes.length === 0 && daemonPid === undefined) return [];
    const variable = instance.handler.sessionVariable;
    const hostedTools = daemonPid && variable ? table.withDescendants(table.children(daemonPid), () => false) : [];
    const ownTools = hostedTools.filter((tool) => tool.env(variable ?? '') === session && !isSeparate(tool));
    const tree = table.withDescendants([...processes, ...ownTools], isSeparate);
    const cwd = group.find((claim) => claim.cwd)?.cwd ?? processes.at(-1)?.cwd() ?? null;
    return [{ instance, id: session, cwd, live: mergeClaims(group, processes, tree, { panes, table, agents }) }];
  });
  for (const message of table.whyUnseen ? [unseenText(table)] : table.gaps)
    problems.push({ agent: null, message, incomplete: false });
  return {
    table,
    agents,
    instances,
    sessions,
    holds,
    unsure: [...(table.whyUnseen ? instances : unsure), ...unreachable],
    written: lazy(() => platform.writtenFiles(table)),
  };
}

const unseenText = ({ whyUnseen }: ProcessTable): string => `what is running is unknown: ${whyUnseen}`;

/** The past can be told without a list of processes. A question about what is running cannot. */
export function requireSeen({ table }: ProcessScan): void {
  if (table.whyUnseen) throw new Failure(unseenText(table));
}

/**
 * An inference rests on exact starts and arguments, which the portable platform lacks. One stands all the same: which
 * terminal shows, in its title, a session that a daemon is known to hold.
 */
function asFarAsKnown(claim: OwnedClaim): OwnedClaim[] {
  if (platform.name !== 'portable' || claim.match === 'exact' || claim.session === null) return [claim];
  return claim.daemonPid !== undefined && claim.evidence === BY_TITLE ? [claim] : [];
}

async function askHandler(
  instance: Instance,
  { agents, panes }: Pick<FoundAgents, 'agents' | 'panes'>,
  table: ProcessTable,
  { places }: Workspace,
  problems: Problem[],
  thorough: boolean,
): Promise<((Claim | Hold) & { instance: Instance })[]> {
  const own = agents.filter((agent) => agent.instance === instance && !agent.foreign);
  const running: Running = {
    agents: own.filter(({ role }) => role === 'agent'),
    helpers: own.filter(({ role }) => role === 'helper'),
    process: (pid) => table.get(pid),
    children: (pid) => table.children(pid),
    pidNamespace: table.pidNamespace,
    thorough,
    async screenOf({ process }) {
      const pane = process.foreground ? panes.get(process.pid) : undefined;
      const view = pane && (await platform.viewPanes([pane])).get(pane);
      return view ? view.screen.lines.map(({ text }) => text).join('\n') : null;
    },
    writtenSince: (time) => readSessions(instance, places.cache, problems, { writtenSince: time - MTIME_SLACK }),
  };
  try {
    const began = process.uptime();
    const answers = (await instance.handler.claims?.(running, storeOf(instance, problems))) ?? [];
    if (own.length + answers.length > 0) debugCost(`${instance.name}: paired ${own.length} running`, began);
    return answers.map((answer) => ({ ...answer, instance, ...(isSuspended(answer, table) && { status: 'unknown' }) }));
  } catch (error) {
    debugError(error);
    problems.push({
      agent: instance.name,
      message: `cannot tell what is running: ${errorMessage(error)}`,
      incomplete: true,
    });
    return [];
  }
}

/** A suspended agent takes no prompt and no answer, whatever it last recorded. A service's turn runs on without it. */
function isSuspended(answer: Claim | Hold, table: ProcessTable): boolean {
  if ('held' in answer || (answer.daemonPid !== undefined && answer.status !== 'idle')) return false;
  return answer.pids.some((pid) => table.get(pid)?.state === 'T');
}

/** Two processes can hold one session. It is then as urgent as the more urgent, and as certain as the less certain. */
function mergeClaims(
  claims: readonly [OwnedClaim, ...OwnedClaim[]],
  processes: readonly Process[],
  tree: readonly Process[],
  { panes, table, agents }: Pick<ProcessScan, 'table' | 'agents'> & Pick<FoundAgents, 'panes'>,
): Live {
  const urgent = claims.reduce((a, b) => (STATUSES.indexOf(b.status) < STATUSES.indexOf(a.status) ? b : a));
  const weakest = claims.find(({ match }) => match !== 'exact') ?? claims[0];
  const job = claims.find((claim) => claim.job)?.job;
  // A background worker descends from whichever terminal first started its daemon.
  const pids = [...urgent.pids, ...processes.map(({ pid }) => pid)];
  const pane = job ? null : (pids.map((pid) => panes.get(pid)).find(Boolean) ?? null);
  return {
    processes,
    tree,
    rssBytes: processes.length > 0 ? sum(tree, (process) => process.rssBytes()) : null,
    daemonPid: claims.find(({ daemonPid }) => daemonPid)?.daemonPid ?? null,
    match: weakest.session === null ? null : weakest.match,
    evidence: weakest.evidence,
    status: urgent.status,
    isGuess: urgent.isGuess,
    waitingFor: urgent.status === 'blocked' ? (toLabel(urgent.waitingFor) ?? null) : null,
    asked: { askedCall: urgent.askedCall, askedAt: urgent.askedAt, openCalls: urgent.openCalls },
    question: null,
    isUnseen: false,
    mayHaveMoved: claims.some(({ mayHaveMoved }) => mayHaveMoved),
    isShown: !claims.some(({ offScreen }) => offScreen),
    where: job ? `bg:${job}` : whereOf(processes, pane, table, agents),
    pane,
    attach: claims.find(({ attach }) => attach)?.attach ?? null,
    stops: claims.flatMap(({ stop }) => stop ?? []),
    leavesTools: claims.some(({ leavesTools }) => leavesTools),
  };
}

export function whereOf(
  processes: readonly Process[],
  pane: Pane | null,
  table: ProcessTable,
  agents: readonly FoundAgent[],
): string | null {
  if (pane) return `tmux:${pane.target}`;
  const outermost = processes.find(({ parentPid }) => !processes.some(({ pid }) => pid === parentPid));
  if (!outermost) return null;
  for (const ancestor of table.ancestors(outermost.pid)) {
    if (isTmuxServer(ancestor, table)) return 'tmux';
    const parent = agents.find(({ role, processes }) => role === 'agent' && processes.includes(ancestor));
    if (parent) return `via:${parent.instance.name}`;
  }
  return whereaboutsOf(outermost, table);
}
