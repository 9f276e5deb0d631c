// Pairs the CLI's processes with their chats. The editor's chats share the editor's processes, which are never signalled.
import { basename, dirname } from 'node:path';
import {
  type Agent,
  argumentsOf,
  type Claim,
  fileSource,
  hasOption,
  isAfterStart,
  listNames,
  only,
  optionValue,
  type Process,
  type Recognition,
  type Running,
  type Store,
  subcommandOf,
  unique,
  unpackaged,
  withLines,
} from '../../src/kit/index.ts';
import { awaitsAnswer, parentOf, readMeta, recordedTime } from './cli.ts';
import { hasTurnEnded } from './mirror.ts';
import { type CursorSource, findCliChats, findMirrors } from './store.ts';

const SCRIPT = /\/(cursor-agent\/versions\/[^/]+|(share|opt|lib)\/cursor-agent)\/index\.js$/;
const LAUNCHER = /(^|\/)(cursor-agent|agent|node)$/;
const PROGRAM = /(^|\/)cursor-agent$/;
const OPTIONS_WITH_VALUE = [
  '--resume',
  '--model',
  '--mode',
  '--sandbox',
  '--workspace',
  '--output-format',
  '--api-key',
];
const FLAGS = ['-f', '--force', '--yolo', '--trust', '--approve-mcps'];
/** These run chats for an editor. */
const HOSTS = new Set<unknown>(['acp', 'worker']);
const NOT_SESSIONS = new Set<unknown>([
  ...HOSTS,
  ...['about', 'create-chat', 'login', 'logout', 'mcp', 'models', 'status', 'update', 'whoami', 'worker-server'],
]);
const UUID = /^[0-9a-f-]{36}$/i;

/** The launcher runs Cursor's own Node under the name that was typed. That may be `agent`, which Grok has too. */
function argumentsIn(process: Process): readonly string[] | null {
  const [invoked = '', ...rest] = process.argv;
  const name = unpackaged(invoked);
  if (!LAUNCHER.test(name)) return null;
  const at = rest.findIndex((arg) => !arg.startsWith('-'));
  const script = rest[at] ?? '';
  const isScript = SCRIPT.test(script) || (PROGRAM.test(name) && script.endsWith('/index.js'));
  return isScript ? rest.slice(at + 1) : argumentsOf(process, PROGRAM);
}

export function recognise(process: Process): Recognition | null {
  const args = argumentsIn(process);
  if (!args) return null;
  const isHelper =
    NOT_SESSIONS.has(subcommandOf(args, OPTIONS_WITH_VALUE, FLAGS)) ||
    hasOption(args, '-v', '--version', '-h', '--help');
  return { role: isHelper ? 'helper' : 'agent', args };
}

type Tie = Pick<Claim, 'match' | 'evidence'> & { session: string; agent: Agent };

export async function claims(running: Running<CursorSource>, store: Store): Promise<Claim[]> {
  const hosts = running.helpers.filter(({ args }) => HOSTS.has(subcommandOf(args, OPTIONS_WITH_VALUE, FLAGS)));
  const stated = [...running.agents, ...hosts].flatMap((agent) => {
    const open = openChats(agent);
    return open.length > 0 || hosts.includes(agent) ? open : loggedChat(agent, store);
  });
  const others = running.agents.filter((agent) => !stated.some((tie) => tie.agent === agent));
  const ties = [...stated, ...(await inferChats(others, stated, running))];
  return ties.map(({ agent, ...tie }) => {
    const { pid } = agent.process;
    const processes = hosts.includes(agent) ? { pids: [], daemonPid: pid } : { pids: [pid] };
    return { ...tie, ...processes, ...stateOf(tie.session, agent, store) };
  });
}

/** The chat that a database belongs to, which for a sub-agent's is its parent's. */
function chatOf(database: string): string {
  try {
    return parentOf(readMeta(database)) ?? basename(dirname(database));
  } catch {
    // It is only now being made.
    return basename(dirname(database));
  }
}

function openChats(agent: Agent): Tie[] {
  const databases = agent.processes
    .flatMap((process) => process.openFiles())
    .filter((path) => /\/(chats\/[^/]+|acp-sessions)\/[^/]+\/store\.db$/.test(path));
  return unique(databases.map(chatOf)).map((session) => ({
    session,
    agent,
    match: 'exact',
    evidence: 'open database',
  }));
}

/** The log names a chat at each request, so it lags behind a move to another. */
function loggedChat(agent: Agent, store: Store): Tie[] {
  const { process } = agent;
  const directory = `${process.env('TMPDIR') ?? '/tmp'}/cursor-agent-logs-${process.uid()}`;
  const [log] = listNames(store, directory)
    .filter((name) => Number(/^session-.*-(\d+)-\d+\.log$/.exec(name)?.[1]) === process.pid)
    .flatMap((name) => fileSource(store, name, `${directory}/${name}`) ?? [])
    .sort((a, b) => b.modified - a.modified);
  if (!log || !isAfterStart(log.modified, agent)) return [];
  const id = withLines(log.path, (file) => {
    for (const line of file.tail()) {
      const found = /conversation_id\W+([0-9a-f-]{36})/.exec(line.text());
      if (found) return found[1];
    }
    return undefined;
  });
  const chats = findCliChats(store, (other) => other === id).slice(0, 1);
  return chats.map(({ path }) => ({ session: chatOf(path), agent, match: 'inferred', evidence: 'debug log' }));
}

/** The arguments stay as they were after /clear, /new and /fork, so another chat in its directory casts doubt. */
async function inferChats(
  agents: readonly Agent[],
  stated: readonly Tie[],
  running: Running<CursorSource>,
): Promise<Tie[]> {
  if (agents.length === 0) return [];
  const written = (await running.writtenSince(Math.min(...agents.map(({ process }) => process.started)))).filter(
    ({ id, source, parent }) => source.root && !parent && !stated.some(({ session }) => session === id),
  );
  const namedBy = ({ args }: Agent): string | undefined => UUID.exec(optionValue(args, '--resume') ?? '')?.[0];
  return agents.flatMap((agent): Tie | [] => {
    const named = namedBy(agent);
    const neighbours = agents.filter((other) => other !== agent && other.cwd === agent.cwd);
    const active = written
      .filter(({ cwd, lastUsed }) => cwd === agent.cwd && isAfterStart(lastUsed, agent))
      .filter(({ id }) => !neighbours.some((other) => namedBy(other) === id));
    const ids = active.map(({ id }) => id);
    // Where a chat records no time of use, its mtime stands in, and a restore or a copy renews that.
    const isDated = active.every(({ source }) => isAfterStart(recordedTime(source.path) ?? 0, agent));
    const session = only(unique(named ? [named, ...ids] : neighbours.length > 0 || !isDated ? [] : ids));
    const evidence = named ? 'id in arguments' : 'only session written in its directory since it started';
    return session ? { session, agent, match: 'inferred', evidence } : [];
  });
}

/** A wait for permission leaves no mark. A killed process leaves its turn open, so only what this one wrote counts. */
function stateOf(id: string, agent: Agent, store: Store): Pick<Claim, 'status' | 'waitingFor'> {
  const wanted = (other: string): boolean => other === id;
  const [mirror] = findMirrors(store, wanted).get(id) ?? [];
  if (!mirror) return { status: 'unknown' };
  if (!isAfterStart(mirror.modified, agent) || hasTurnEnded(mirror.path)) return { status: 'idle' };
  const isAsking = findCliChats(store, wanted).some(({ path }) => awaitsAnswer(path));
  return isAsking ? { status: 'blocked', waitingFor: 'an answer' } : { status: 'working' };
}
