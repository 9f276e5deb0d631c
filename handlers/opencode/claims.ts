// Says which sessions are open, in which processes, and what each is doing.

import type { Agent, Awaitable, Claim, Fields, Hold, Running, Source, State, Store } from '../../src/kit/index.ts';
import { agentWith, asObject, asTime, fileSource, isAfterStart, SECOND } from '../../src/kit/index.ts';
import { isTurnedDown, lastMessage, type OpencodeMessage } from './messages.ts';
import { type Run, readLog, type Shown, shownSessions } from './pairing.ts';
import { hasOpen, isServer, isService, serviceCommand, toClient } from './processes.ts';
import { type OpencodeSource, type Product, sessionRow } from './store.ts';

export async function claims(
  product: Product,
  running: Running,
  store: Store,
  discover: () => Awaitable<OpencodeSource[]>,
): Promise<(Claim | Hold)[]> {
  const servers = running.helpers.filter(isServer);
  const serverFile = servers.length === 0 ? serverFileOf(product, store) : null;
  if (!serverFile && running.agents.length + running.helpers.length === 0) return [];
  const clients = running.agents.map((agent) => toClient(product, agent));
  const sources = await discover();
  const sessions = sources.filter(({ known }) => !known?.parent);
  const inProcess = sessions.filter(({ generation }) => generation !== 2);
  const log = readLog(`${store.dir}/log/opencode.log`, inProcess.length > 0 ? clients : []);
  const shown = shownSessions(clients, sessions, log);

  const own = clients.flatMap((agent) => {
    const found = inProcessClaims(agent, inProcess, shown, log.runOf.get(agent));
    return found.length === 0 && !shown.has(agent) && agent.showsUntitled ? homeScreenClaim(agent) : found;
  });
  const unseen = serverFile ? unseenServerHolds(sources, serverFile) : [];
  return [...own, ...hostedClaims(sources, shown, running), ...serverHolds(inProcess, servers), ...unseen];
}

/** The server's file shows that it runs, whatever its program is called. The file is never opened. */
function serverFileOf({ name, serverFile }: Product, store: Store): Source | null {
  const state = store.env('XDG_STATE_HOME') ?? `${store.env('HOME')}/.local/state`;
  return fileSource(store, name, `${state}/${name}/${serverFile}`);
}

function unseenServerHolds(sources: readonly OpencodeSource[], { path, modified: started }: Source): Hold[] {
  const held = `has an unfinished turn, and ${path} says that a server is running`;
  return sources
    .filter((source) => mayHaveTurn(source, started))
    .map(({ id }) => ({ session: id, held, certain: true }));
}

/** A 1.x server, such as an editor's or Kilo's daemon, runs turns for clients that may be elsewhere, or gone. */
function serverHolds(sessions: readonly OpencodeSource[], servers: readonly Agent[]): Hold[] {
  return servers.flatMap((server) =>
    sessions
      .filter((source) => isAfterStart(source.modified, server))
      .filter(({ generation, path }) => generation === 0 || hasOpen(server, path))
      .filter((source) => stateInProcess(source, server, undefined).status !== 'idle')
      .map(({ id }) => ({
        session: id,
        held: `has an unfinished turn, which the server with PID ${server.process.pid} may be running`,
        certain: true,
      })),
  );
}

/** In 1.x each agent runs its own turns, and one goes on after the user has moved to another session. */
function inProcessClaims(
  agent: Agent,
  sessions: readonly OpencodeSource[],
  shown: ReadonlyMap<Agent, Shown>,
  run: Run | undefined,
): Claim[] {
  const claim = ({ source, evidence, mayHaveMoved }: Shown): Claim => ({
    session: source.id,
    pids: [agent.process.pid],
    match: 'inferred',
    evidence,
    mayHaveMoved,
    ...stateInProcess(source, agent, run),
  });
  const current = shown.get(agent);
  const onScreens = new Set(Array.from(shown.values(), ({ source }) => source));
  const stillBusy = sessions
    .filter((source) => run?.sessions.includes(source.id) && !onScreens.has(source))
    .map((source) => ({ ...claim({ source, evidence: 'run log' }), offScreen: true }))
    .filter(({ status }) => status !== 'idle');
  return current && current.source.generation !== 2 ? [claim(current), ...stillBusy] : stillBusy;
}

function homeScreenClaim({ process }: Agent): Claim {
  return { session: null, pids: [process.pid], match: 'inferred', evidence: 'terminal title', status: 'idle' };
}

/** In 2.x a server runs the turns, and the agents are its clients. A session may be working with no client at all. */
function hostedClaims(sources: readonly OpencodeSource[], shown: ReadonlyMap<Agent, Shown>, running: Running): Claim[] {
  const servers = running.helpers.filter(({ args }) => args.includes('serve'));
  const sessions = sources.filter(({ generation, known }) => generation === 2 && !known?.parent);

  return sessions.flatMap((source): Claim | [] => {
    const showing = [...shown].filter(([, session]) => session.source === source);
    const clients = showing.map(([agent]) => agent);
    if (clients.length === 0 && !mayBeWorking(source, servers)) return [];
    const claim: Claim = {
      session: source.id,
      pids: clients.map(({ process }) => process.pid),
      match: clients.length > 0 ? 'inferred' : 'exact',
      evidence: showing[0]?.[1].evidence ?? 'turn running in the service',
      mayHaveMoved: showing.some(([, { mayHaveMoved }]) => mayHaveMoved),
      status: 'unknown',
    };

    const own = servers.find((server) => isPrivateTo(server, clients));
    const server = own ?? sharedServer(source, servers);
    if (!server) return clients.length > 0 ? claim : [];
    const withSubagents = [source, ...sources.filter(({ known }) => known?.parent === source.id)];
    const state = stateInServer(withSubagents, server, running);
    if (clients.length === 0 && state.status === 'idle') return [];
    if (own) return { ...claim, ...state, pids: [...claim.pids, own.process.pid] };
    return { ...claim, ...state, daemonPid: server.process.pid, ...controlsOf(source, server) };
  });
}

function mayBeWorking(source: OpencodeSource, servers: readonly Agent[]): boolean {
  if (servers.length === 0) return false;
  return servers.some(({ process }) => source.modified >= process.started) || !!sessionRow(source).time_suspended;
}

/** `--standalone` gives a client a server of its own. The service, too, is at first the child of a client. */
function isPrivateTo(server: Agent, clients: readonly Agent[]): boolean {
  return !isService(server) && agentWith(server.process.parentPid, clients) !== undefined;
}

function sharedServer({ path }: OpencodeSource, servers: readonly Agent[]): Agent | undefined {
  const holders = servers.filter((server) => hasOpen(server, path));
  return holders.find(isService) ?? holders[0];
}

/** opencode's own commands reach the service, and no other server. */
function controlsOf({ id }: OpencodeSource, server: Agent): Pick<Claim, 'attach' | 'stop'> {
  if (!isService(server)) return {};
  const interrupt = ['api', 'POST', `/api/session/${encodeURIComponent(id)}/interrupt`];
  return {
    attach: serviceCommand(server, ['-s', id]),
    stop: { command: serviceCommand(server, interrupt), endsProcesses: false },
  };
}

const IDLE: State = { status: 'idle' };
// The records cannot tell for certain whether an open turn waits for permission.
const WORKING: State = { status: 'working', isGuess: true };
const NEEDS_PERMISSION: State = { status: 'blocked', waitingFor: 'permission', isGuess: true };
const NEEDS_ANSWER: State = { status: 'blocked', waitingFor: 'an answer' };
/** Tools that are done in a moment once they are allowed. */
const INSTANT_TOOLS = new Set<unknown>(['read', 'write', 'edit', 'multiedit', 'patch', 'apply_patch']);
const MOMENT = 1.5 * SECOND;

function runningTools(source: OpencodeSource): Fields[] {
  const last = lastMessage(source);
  const parts = last?.role === 'assistant' ? last.parts() : [];
  return parts.filter(({ type, state }) => type === 'tool' && asObject(state).status === 'running');
}

function hasStalled(tool: Fields): boolean {
  const began = asTime(asObject(tool.time).ran) ?? asTime(asObject(asObject(tool.state).time).start);
  return began !== undefined && Date.now() - began > MOMENT;
}

const leavesTurnOpen = (last: OpencodeMessage): boolean => last.turnEnd?.() === null;

/** 2.x. Despite its name, the column is set for as long as a turn runs. 2.2.5 leaves it set after a refusal. */
function isBusy(source: OpencodeSource): boolean {
  if (!sessionRow(source).time_suspended) return false;
  const last = lastMessage(source);
  return !last || !isTurnedDown(last);
}

/** Whether a server that started at this time may be running a turn. That of 2.x takes up older turns too. */
function mayHaveTurn(source: OpencodeSource, started: number): boolean {
  if (source.generation === 2) return Boolean(sessionRow(source).time_suspended);
  const last = source.modified >= started ? lastMessage(source) : undefined;
  return last !== undefined && (last.time ?? 0) >= started && leavesTurnOpen(last);
}

/** 1.x. A killed process leaves its turn open for ever, so only a turn begun by this one counts. */
function stateInProcess(source: OpencodeSource, agent: Agent, run: Run | undefined): State {
  const last = lastMessage(source);
  if (!last || !isAfterStart(last.time ?? 0, agent) || !leavesTurnOpen(last)) return IDLE;

  const tools = runningTools(source);
  if (tools.some(({ tool }) => tool === 'question')) return NEEDS_ANSWER;
  // The log keeps saying "asking" until the tool ends. A shell command gains metadata once it really runs.
  const unstarted = tools.filter(({ tool, state }) => tool !== 'bash' || asObject(state).metadata === undefined);
  if (run) return run.asked !== undefined && unstarted.length > 0 ? NEEDS_PERMISSION : WORKING;
  const stalled = unstarted.some((part) => (part.tool === 'bash' || INSTANT_TOOLS.has(part.tool)) && hasStalled(part));
  return stalled ? NEEDS_PERMISSION : WORKING;
}

/**
 * 2.x records a wait for permission as a running tool, and its service answers only to a password. A shell
 * command with no process, or an instant tool that does not end, can be nothing else.
 */
function stateInServer(sources: readonly OpencodeSource[], server: Agent, running: Running): State {
  const busy = sources.filter(isBusy);
  const withShell = new Set(running.children(server.process.pid).map((child) => child.env('OPENCODE_SESSION_ID')));
  for (const source of busy) {
    const tools = runningTools(source);
    if (tools.some(({ name }) => name === 'question')) return NEEDS_ANSWER;
    const unstarted = tools.filter(({ name }) =>
      name === 'shell' ? !withShell.has(source.id) : INSTANT_TOOLS.has(name),
    );
    if (unstarted.some(hasStalled)) return NEEDS_PERMISSION;
  }
  return busy.length > 0 ? WORKING : IDLE;
}
