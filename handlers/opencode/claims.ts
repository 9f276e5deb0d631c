import {
  type Agent,
  type Claim,
  type Hold,
  isAfterStart,
  type Running,
  type Store,
  statFile,
} from '../../src/kit/index.ts';
import { discover, type OpencodeSource } from './database.ts';
import { hostedClaims } from './hosted.ts';
import { type Run, readLog } from './log.ts';
import { isServer } from './processes.ts';
import type { Product } from './product.ts';
import { holds } from './service.ts';
import { type Shown, shownSessions } from './shown.ts';
import { mayHaveTurn, stateInProcess } from './status.ts';
import { toClient } from './terminal.ts';

export function claims(product: Product, running: Running, store: Store): (Claim | Hold)[] {
  const servers = running.helpers.filter(isServer);
  const unseen = servers.length === 0 ? unseenServerHolds(product, store) : [];
  if (running.agents.length + running.helpers.length === 0) return unseen;
  const clients = running.agents.map((agent) => toClient(product, agent));
  const sources = discover(product, store, () => true);
  const sessions = sources.filter(({ known }) => !known?.parent);
  const inProcess = sessions.filter(({ generation }) => generation === 1);
  const log = readLog(`${store.dir}/log/opencode.log`, inProcess.length > 0 ? clients : []);
  const shown = shownSessions(clients, sessions, log);

  const own = clients.flatMap((agent) => {
    const found = inProcessClaims(agent, inProcess, shown, log.runOf.get(agent));
    return found.length === 0 && !shown.has(agent) && agent.showsUntitled ? homeScreenClaim(agent) : found;
  });
  return [...own, ...hostedClaims(sources, shown, running), ...serverHolds(inProcess, servers), ...unseen];
}

/** The server's file shows that it runs, whatever its program is called. The file is never opened. */
function unseenServerHolds(product: Product, store: Store): Hold[] {
  const state = store.env('XDG_STATE_HOME') ?? `${store.env('HOME')}/.local/state`;
  const path = `${state}/${product.name}/${product.serverFile}`;
  const started = statFile(store, path)?.mtimeMs;
  if (started === undefined) return [];
  const held = `has an unfinished turn, and ${path} says that a server is running`;
  return discover(product, store, () => true)
    .filter((source) => mayHaveTurn(source, started))
    .map(({ id }) => ({ session: id, held, certain: true }));
}

/** A 1.x server, such as an editor's or Kilo's daemon, runs turns for clients that may be elsewhere, or gone. */
function serverHolds(sessions: readonly OpencodeSource[], servers: readonly Agent[]): Hold[] {
  return servers.flatMap((server) =>
    sessions
      .filter((source) => isAfterStart(source.modified, server) && holds(server, source.path))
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
  const claim = ({ source, evidence }: Shown): Claim => ({
    session: source.id,
    pids: [agent.process.pid],
    match: 'inferred',
    evidence,
    ...stateInProcess(source, agent, run),
  });
  const current = shown.get(agent);
  const onScreens = new Set(Array.from(shown.values(), ({ source }) => source));
  const stillBusy = sessions
    .filter((source) => run?.sessions.includes(source.id) && !onScreens.has(source))
    .map((source) => claim({ source, evidence: 'run log' }))
    .filter(({ status }) => status !== 'idle');
  return current?.source.generation === 1 ? [claim(current), ...stillBusy] : stillBusy;
}

function homeScreenClaim({ process }: Agent): Claim {
  return { session: null, pids: [process.pid], match: 'inferred', evidence: 'terminal title', status: 'idle' };
}
