import { basename, resolve } from 'node:path';
import {
  type Agent,
  argumentsOf,
  asNumber,
  type Claim,
  type Hold,
  hasOption,
  isAfterStart,
  only,
  optionValue,
  type Process,
  pairUniquely,
  type Recognition,
  type Running,
  readOptionalObject,
  type Store,
  subcommandOf,
  unique,
} from '../../src/kit/index.ts';
import { interrupt } from './daemon.ts';
import { type OpenThread, runningTurns, threadsOf } from './threads.ts';

const PROGRAM = /(^|\/)codex(\.js|-(x86_64|aarch64)-[\w-]+)?$/;
const HELPER_PROGRAM = /(^|\/)codex-(linux-sandbox|code-mode-host)$/;
const OPTIONS_WITH_VALUE = [
  ...['-c', '--config', '-m', '--model', '-p', '--profile', '-s', '--sandbox', '-a', '--ask-for-approval'],
  ...['-C', '--cd', '--enable', '--disable', '--add-dir', '--remote', '--env', '--local-provider'],
];
const FLAGS = [
  '--yolo',
  '--dangerously-bypass-approvals-and-sandbox',
  '--full-auto',
  '--search',
  '--oss',
  '--no-daemon',
  '--no-alt-screen',
];
/** Any other first word is a session's subcommand, or its prompt. */
const NOT_SESSIONS = new Set([
  ...['app-server', 'apply', 'archive', 'cloud', 'completion', 'debug', 'delete', 'doctor', 'exec-server', 'features'],
  ...['help', 'login', 'logout', 'mcp', 'mcp-server', 'migrate-nfs-db', 'migrate-rollouts', 'plugin', 'proto', 'queue'],
  ...['remote-control', 'responses-api-proxy', 'sandbox', 'stdio-to-uds', 'unarchive', 'update'],
]);
const HEADLESS = new Set<unknown>(['exec', 'e', 'review']);
const ASKING = 'Action Required';

const subcommand = ({ args }: Pick<Agent, 'args'>): string | undefined => subcommandOf(args, OPTIONS_WITH_VALUE, FLAGS);

export function recognise(process: Process): Recognition | null {
  const args = argumentsOf(process, PROGRAM);
  if (!args) return HELPER_PROGRAM.test(process.argv[0] ?? '') ? { role: 'helper', args: process.argv } : null;
  const isHelper =
    NOT_SESSIONS.has(subcommand({ args }) ?? '') ||
    hasOption(args, '-V', '--version', '-h', '--help', '--managed-daemon') ||
    args[0]?.startsWith('--codex-run-as');
  return { role: isHelper ? 'helper' : 'agent', args };
}

export async function claims(running: Running, store: Store): Promise<(Claim | Hold)[]> {
  const daemon = recordedDaemon(running, store);
  const helpers = unique([...running.helpers, ...(daemon ? [daemon] : [])]);
  const found: (Claim | Hold)[] = [];
  const clients: Agent[] = [];
  for (const agent of running.agents) {
    const threads = await threadsOf(agent, store, false);
    found.push(...threads.map((thread) => writerClaim(agent, thread)));
    const ownWriter = HEADLESS.has(subcommand(agent)) || hasOption(agent.args, '--no-daemon');
    if (threads.length === 0 && !ownWriter) clients.push(agent);
  }
  for (const server of helpers) {
    const isDaemon = server === daemon || hasOption(server.args, '--managed-daemon');
    const threads = await threadsOf(server, store, isDaemon);
    // An editor's own app-server has its clients inside the editor.
    if (isDaemon) found.push(...daemonClaims(server, threads, clients, store));
    else found.push(...threads.filter(({ rollout }) => rollout).map((thread) => hostedClaim(server, thread)));
  }
  return found;
}

/** The process in the daemon's pid file, whatever it is called. If that PID is another program's now, it holds no thread. */
function recordedDaemon(running: Running, store: Store): Agent | undefined {
  const process = running.process(asNumber(readOptionalObject(`${store.dir}/app-server-daemon/daemon.pid`).pid) ?? 0);
  if (!process) return undefined;
  if (recognise(process))
    return running.helpers.find(({ processes }) => processes.some(({ pid }) => pid === process.pid));
  return { process, processes: [process], args: process.argv.slice(1), cwd: process.cwd(), title: null };
}

function writerClaim(agent: Agent, { id, status, cwd }: OpenThread): Claim {
  // A wait for approval is not in the rollout.
  const asking = status === 'working' && agent.title?.includes(ASKING);
  const state = asking ? ({ status: 'blocked', waitingFor: 'approval' } as const) : { status };
  return { session: id, pids: [agent.process.pid], match: 'exact', evidence: 'holds the thread open', cwd, ...state };
}

function hostedClaim(server: Agent, { id, status, waitingFor, cwd }: OpenThread): Claim {
  const daemonPid = server.process.pid;
  return {
    session: id,
    pids: [],
    daemonPid,
    match: 'exact',
    evidence: 'open in the app server',
    status,
    waitingFor,
    cwd,
  };
}

function daemonClaims(daemon: Agent, threads: OpenThread[], clients: Agent[], store: Store): (Claim | Hold)[] {
  const candidates = new Map(clients.map((client) => [client, possibleThreads(client, threads)]));
  const pairs = pairUniquely(candidates);
  // A second terminal may attach to a thread that already has one.
  for (const [client, possible] of candidates) {
    const thread = only(possible);
    if (thread && client.args.includes(thread.id)) pairs.set(client, thread);
  }

  return threads.flatMap((thread): (Claim | Hold)[] => {
    const own = clients.filter((client) => pairs.get(client) === thread);
    const mayHaveClient = clients.some((client) => !pairs.has(client) && candidates.get(client)?.includes(thread));
    if (own.length === 0 && !thread.rollout) return [];
    if (own.length === 0 && !mayHaveClient && thread.status === 'idle') {
      return [
        {
          session: thread.id,
          held: 'is open in the Codex daemon, which lets go after an idle minute',
          certain: true,
          resumeJoins: true,
        },
      ];
    }
    const claim: Claim = {
      ...hostedClaim(daemon, thread),
      attach: { program: 'codex', args: ['resume', thread.id] },
      stop: { endsProcesses: false, request: (signal) => stopTurns(thread, store, signal) },
    };
    if (own.length === 0) return [claim];
    const evidence = own.some((client) => titleNames(client, thread))
      ? 'terminal title'
      : 'only thread that fits its start';
    return [{ ...claim, pids: own.map(({ process }) => process.pid), match: 'inferred', evidence }];
  });
}

async function stopTurns(thread: OpenThread, store: Store, signal: AbortSignal): Promise<void> {
  const turns = runningTurns(thread);
  if (turns.length > 0) await interrupt(store, turns, signal);
}

/** Nothing ties a client to its thread, so this keeps those that nothing rules out. */
function possibleThreads(client: Agent, threads: readonly OpenThread[]): OpenThread[] {
  const cwd = client.cwd && resolve(client.cwd, optionValue(client.args, '-C', '--cd') ?? '.');
  const fits = (thread: OpenThread): boolean =>
    client.args.includes(thread.id) || ((thread.cwd ?? cwd) === cwd && isAfterStart(thread.opened, client));
  const titled = threads.filter((thread) => titleNames(client, thread));
  if (titled.length > 0) return titled.length > 1 && titled.some(fits) ? titled.filter(fits) : titled;

  // A title of Codex's making that lacks a thread's name shows that the client has moved on from that thread.
  const hasOwnTitle = cwd !== null && titleParts(client).at(-1) === basename(cwd);
  const open = threads.filter((thread) => !(hasOwnTitle && thread.name));
  const fitting = open.filter(fits);
  const picked = subcommand(client) === 'resume' && fitting.length === 0;
  return picked ? open.filter((thread) => thread.cwd === cwd) : fitting;
}

/** The title is `[state | ]name | directory`, behind a spinner while it works. */
function titleParts({ title }: Agent): string[] {
  return title?.replace(/^[\u2800-\u28ff] /, '').split(' | ') ?? [];
}

function titleNames(client: Agent, { name }: OpenThread): boolean {
  const shown = titleParts(client)
    .slice(0, -1)
    .filter((part) => !part.endsWith(ASKING))
    .join(' | ');
  const start = /^(.+)(\.\.\.|…)$/.exec(shown)?.[1];
  return name !== undefined && (start ? name.startsWith(start) : name === shown);
}
