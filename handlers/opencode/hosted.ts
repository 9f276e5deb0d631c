// In 2.x a server runs the turns, and the agents are its clients. A session may be working with no client at all.
import { type Agent, type Claim, hasOption, type Running } from '../../src/kit/index.ts';
import { type OpencodeSource, sessionRow } from './database.ts';
import { holds, serviceCommand } from './service.ts';
import type { Shown } from './shown.ts';
import { stateInServer } from './status.ts';

const isService = ({ args }: Agent): boolean => hasOption(args, '--service');

export function hostedClaims(
  sources: readonly OpencodeSource[],
  shown: ReadonlyMap<Agent, Shown>,
  running: Running,
): Claim[] {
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
      status: 'unknown',
    };

    const own = servers.find((server) => isPrivateTo(server, clients));
    const server = own ?? sharedServer(source, servers);
    if (!server) return clients.length > 0 ? claim : [];
    const family = [source, ...sources.filter(({ known }) => known?.parent === source.id)];
    const state = stateInServer(family, server, running);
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
  const parent = server.process.parentPid;
  return !isService(server) && clients.some(({ processes }) => processes.some(({ pid }) => pid === parent));
}

function sharedServer({ path }: OpencodeSource, servers: readonly Agent[]): Agent | undefined {
  const holders = servers.filter((server) => holds(server, path));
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
