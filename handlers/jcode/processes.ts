// One server runs every session, and each terminal has a client. A signal to the server would stop them all.

import { existsSync } from 'node:fs';
import {
  type Agent,
  argumentsOf,
  type Claim,
  type Hold,
  hasOption,
  holdByMarker,
  isAfterStart,
  listNames,
  optionValue,
  type Process,
  pairUniquely,
  type Recognition,
  type Running,
  readOptional,
  type Session,
  type Status,
  type Store,
  statFile,
  subcommandOf,
  withHolds,
} from '../../src/kit/index.ts';

const PROGRAM = /(^|\/)jcode$/;
const OPTIONS_WITH_VALUE = ['--resume', '--socket', '-p', '--provider', '-m', '--model', '-C', '--cwd'];
const FLAGS = ['--no-update', '--auto-update', '--trace', '--quiet', '--no-selfdev', '--debug-socket'];
/** These run a session in their own process. */
const STANDALONE = new Set<unknown>(['run', 'repl']);

const commandOf = (args: readonly string[]): string | undefined => subcommandOf(args, OPTIONS_WITH_VALUE, FLAGS);

/** JCode takes no prompt and no directory, so any other first word is one of its many other commands. */
export function recognise(process: Process): Recognition | null {
  const args = argumentsOf(process, PROGRAM);
  if (!args) return null;
  const command = commandOf(args);
  const isClient = (command === undefined || command === 'connect') && !args.includes('serve');
  const isAgent = (isClient || STANDALONE.has(command)) && !hasOption(args, '-V', '--version', '-h', '--help');
  return { role: isAgent ? 'agent' : 'helper', args };
}

interface Active {
  id: string;
  owner: Agent;
  since: number;
  /** Absent until it is first saved. */
  saved?: Session;
}

/** A marker survives a crash, so it speaks only for a process that started before it was written. */
function readMarker(store: Store, name: string): { text: string; written: number } {
  const stats = statFile(store, `${store.dir}/${name}`);
  return { text: stats ? readOptional(`${store.dir}/${name}`).trim() : '', written: stats?.mtimeMs ?? 0 };
}

function ownerIn(store: Store, name: string, all: readonly Agent[]): { owner: Agent; since: number } | undefined {
  const { text, written } = readMarker(store, name);
  const owner = all.find(({ processes }) => processes.some(({ pid }) => pid === Number(text)));
  return owner && isAfterStart(written, owner) ? { owner, since: written } : undefined;
}

/** All that the markers tie to a running process, whether or not that is known as JCode. */
function markedSessions(running: Running, store: Store): Hold[] {
  const markersIn = (folder: string): { name: string; text: string; written: number }[] =>
    listNames(store, `${store.dir}/${folder}`).map((name) => ({ name, ...readMarker(store, `${folder}/${name}`) }));
  const owners = ['active_pids', 'streaming_pids'].flatMap(markersIn);
  return [
    ...owners.flatMap(({ name, text, written }) => holdByMarker(name, text, written, running)),
    ...markersIn('client_sessions').flatMap(({ name, text, written }) => holdByMarker(text, name, written, running)),
  ];
}

export async function claims(running: Running, store: Store): Promise<(Claim | Hold)[]> {
  const all = [...running.agents, ...running.helpers];
  const marked = markedSessions(running, store);
  if (all.length === 0) return marked;
  const written = await running.writtenSince(Math.min(...all.map(({ process }) => process.started)));
  const saved = new Map(written.flatMap((session) => [session, ...session.subagents]).map((one) => [one.id, one]));
  const active = listNames(store, `${store.dir}/active_pids`).flatMap((id): Active | [] => {
    const marker = ownerIn(store, `active_pids/${id}`, all);
    return marker ? { id, ...marker, saved: saved.get(id) } : [];
  });
  const workers = active.filter(({ id, saved }) => saved?.parent || existsSync(`${store.dir}/internal_pids/${id}`));
  const sessions = active.filter((session) => !workers.includes(session));
  const hosted = sessions.filter(({ owner }) => running.helpers.includes(owner));
  const clients = running.agents.filter(
    (agent) => !STANDALONE.has(commandOf(agent.args)) && !sessions.some(({ owner }) => owner === agent),
  );

  const statusOf = (id: string): Status => (ownerIn(store, `streaming_pids/${id}`, all) ? 'working' : 'idle');
  const paired = pairClients(clients, hosted, store).map((claim) => ({ ...claim, status: statusOf(claim.session) }));
  const owned = sessions.map((session): Claim => {
    const { pid } = session.owner.process;
    const processes = hosted.includes(session) ? { pids: [], daemonPid: pid } : { pids: [pid] };
    return {
      session: session.id,
      ...processes,
      match: 'exact',
      evidence: 'owner marker',
      status: statusOf(session.id),
    };
  });
  const held = workers.map(({ id }) => ({
    session: id,
    held: "has a worker that JCode's server is running",
    certain: true,
  }));
  return withHolds([...paired, ...owned, ...held], marked);
}

type Pairing = Pick<Claim, 'pids' | 'match' | 'evidence'> & { session: string };

/** Builds after 0.79 say which session each client shows. In others, /clear leaves the arguments behind. */
function pairClients(clients: readonly Agent[], hosted: readonly Active[], store: Store): Pairing[] {
  const stated = clients.flatMap((client): Pairing | [] => {
    const { text, written } = readMarker(store, `client_sessions/${client.process.pid}`);
    if (!/^\w[\w-]*$/.test(text) || !isAfterStart(written, client)) return [];
    return { session: text, pids: [client.process.pid], match: 'exact', evidence: 'client marker' };
  });
  const free = hosted.filter(({ id }) => !stated.some(({ session }) => session === id));
  const isNamed = ({ id }: Active, { args }: Agent): boolean => optionValue(args, '--resume') === id;
  const mayShow = (client: Agent, session: Active): boolean =>
    isNamed(session, client) ||
    (isAfterStart(session.since, client) && (session.saved?.cwd ?? client.cwd) === client.cwd);
  const unstated = clients.filter(({ process }) => !stated.some(({ pids }) => pids.includes(process.pid)));
  const pairs = pairUniquely(new Map(unstated.map((client) => [client, free.filter((one) => mayShow(client, one))])));
  const inferred = Array.from(
    pairs,
    ([client, session]): Pairing => ({
      session: session.id,
      pids: [client.process.pid],
      match: 'inferred',
      evidence: isNamed(session, client) ? 'id in arguments' : 'only session opened in its directory since it started',
    }),
  );
  return [...stated, ...inferred];
}
