// Tells Codex's processes from others, and pairs each terminal with the thread that it writes or that the daemon runs.

import { basename, resolve } from 'node:path';
import type { Agent, Claim, Hold, Process, Program, Recognition, Running, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asNumber, isAfterStart } from '../../src/kit/index.ts';
import { storedTitles } from './store.ts';
import { callsOf, type OpenThread, stopTurns, threadsOf } from './threads.ts';

const PROGRAM: Program = {
  path: /(^|\/)codex(\.js|-(x86_64|aarch64)-[\w-]+)?$/,
  runtime: 'node',
  valueOptions: `-c --config -m --model -p --profile -s --sandbox -a --ask-for-approval -C --cd --enable --disable
    --add-dir --remote --env --local-provider`,
  flags: '--yolo --dangerously-bypass-approvals-and-sandbox --full-auto --search --oss --no-daemon --no-alt-screen',
  // Any other first word is a session's subcommand, or its prompt.
  helperCommands: `app-server apply archive cloud completion debug delete doctor exec-server features help login logout
    mcp mcp-server migrate-nfs-db migrate-rollouts plugin proto queue remote-control responses-api-proxy sandbox
    stdio-to-uds unarchive update`,
  headless: 'exec e review',
  helperOptions: '-V --version -h --help --managed-daemon',
  isHelper: ([first = '']) => first.startsWith('--codex-run-as'),
};
const HELPER_PROGRAM = /(^|\/)codex-(linux-sandbox|code-mode-host)$/;
const HEADLESS = new Set<unknown>(kit.wordsOf(PROGRAM.headless));
const APPROVAL_TITLE = 'Action Required';

const recogniseProgram = kit.program(PROGRAM);

export function recognise(process: Process): Recognition | null {
  const { argv } = process;
  return recogniseProgram(process) ?? (HELPER_PROGRAM.test(argv[0] ?? '') ? { role: 'helper', args: argv } : null);
}

export async function claims(running: Running, store: Store): Promise<(Claim | Hold)[]> {
  const daemon = recordedDaemon(running, store);
  const helpers = kit.unique([...running.helpers, ...(daemon ? [daemon] : [])]);
  const found: (Claim | Hold)[] = [];
  const clients: Agent[] = [];
  for (const agent of running.agents) {
    const threads = await threadsOf(agent, store, false);
    const shown = threads.length > 1 ? shownBy(agent, threads, store) : undefined;
    found.push(...threads.map((thread) => ({ ...writerClaim(agent, thread), offScreen: shown && shown !== thread })));
    const ownWriter = HEADLESS.has(kit.commandOf(agent.args, PROGRAM)) || kit.hasOption(agent.args, '--no-daemon');
    if (threads.length === 0 && !ownWriter) clients.push(agent);
  }
  for (const server of helpers) {
    const isDaemon = server === daemon || kit.hasOption(server.args, '--managed-daemon');
    const threads = await threadsOf(server, store, isDaemon);
    // An editor's own app-server has its clients inside the editor.
    if (isDaemon) found.push(...daemonClaims(server, threads, clients, store));
    else found.push(...threads.filter(({ rollout }) => rollout).map((thread) => hostedClaim(server, thread)));
  }
  return found;
}

/** The process in the daemon's pid file, whatever it is called. If that PID is another program's now, it holds no thread. */
function recordedDaemon(running: Running, store: Store): Agent | undefined {
  const process = running.process(
    asNumber(kit.readOptionalObject(`${store.dir}/app-server-daemon/daemon.pid`).pid) ?? 0,
  );
  if (!process) return undefined;
  if (recognise(process)) return kit.agentWith(process.pid, running.helpers);
  return { process, processes: [process], args: process.argv.slice(1), cwd: process.cwd(), title: null };
}

/** After /new or /side, Codex keeps the earlier thread open. Its title names the one on screen, once that has begun. */
function shownBy(agent: Agent, threads: readonly OpenThread[], store: Store): OpenThread | undefined {
  if (titleParts(agent).length === 1) return kit.only(threads.filter(({ rollout }) => !rollout));
  const names = storedTitles(store, { only: threads.map(({ id }) => id) });
  return kit.only(threads.filter((thread) => isInTitle(agent, { ...thread, name: names.get(thread.id) })));
}

function stateOf(thread: OpenThread): Pick<Claim, 'status' | 'waitingFor' | 'cwd' | 'openCalls' | 'isGuess'> {
  const { status, waitingFor, cwd } = thread;
  const openCalls = callsOf(thread, status);
  // Only the screen tells whether a plan still waits for its approval.
  return { status, waitingFor, cwd, openCalls, isGuess: status === 'idle' && openCalls.length > 0 };
}

function writerClaim(agent: Agent, thread: OpenThread): Claim {
  // A wait for approval is not in the rollout.
  const isWorking = thread.status === 'working';
  const isAsking = isWorking && agent.title?.includes(APPROVAL_TITLE);
  const state = stateOf(isAsking ? { ...thread, status: 'blocked', waitingFor: 'approval' } : thread);
  // The user may have turned the title off.
  state.isGuess ||= isWorking && titleParts(agent).length < 2;
  return { session: thread.id, pids: [agent.process.pid], match: 'exact', evidence: 'holds the thread open', ...state };
}

function hostedClaim(server: Agent, thread: OpenThread): Claim {
  return {
    session: thread.id,
    pids: [],
    daemonPid: server.process.pid,
    match: 'exact',
    evidence: 'open in the app server',
    ...stateOf(thread),
  };
}

function daemonClaims(daemon: Agent, threads: OpenThread[], clients: Agent[], store: Store): (Claim | Hold)[] {
  const candidates = new Map(clients.map((client) => [client, possibleThreads(client, threads)]));
  // A fork has its origin's name. Of two that were resumed together, each is taken to have kept its own.
  for (const [client, possible] of candidates) {
    if (!possible.some((thread) => isStartedOn(client, thread))) continue;
    const isFree = (thread: OpenThread): boolean => !clients.some((other) => isStartedOn(other, thread));
    candidates.set(
      client,
      possible.filter((thread) => isStartedOn(client, thread) || isFree(thread)),
    );
  }
  const pairs = kit.pairUniquely(candidates);
  // A second terminal may attach to a thread that already has one.
  for (const [client, possible] of candidates) {
    const thread = kit.only(possible);
    if (thread && isStartedOn(client, thread)) pairs.set(client, thread);
  }

  return threads.flatMap((thread): (Claim | Hold)[] => {
    const own = clients.filter((client) => pairs.get(client) === thread);
    const mayHaveClient = clients.some((client) => !pairs.has(client) && candidates.get(client)?.includes(thread));
    if (own.length === 0 && !thread.rollout) return [];
    if (own.length === 0 && !mayHaveClient && thread.status === 'idle') {
      const held = 'is open in the Codex daemon, which lets go after an idle minute';
      return [{ session: thread.id, held, certain: true, resumeJoins: true }];
    }
    const claim: Claim = {
      ...hostedClaim(daemon, thread),
      attach: { program: 'codex', args: ['resume', thread.id] },
      stop: { endsProcesses: false, request: (signal) => stopTurns(thread, store, signal) },
    };
    if (own.length === 0) return [claim];
    const evidence = own.some((client) => isInTitle(client, thread)) ? kit.BY_TITLE : 'only thread that fits its start';
    return [{ ...claim, pids: own.map(({ process }) => process.pid), match: 'inferred', evidence, mayHaveMoved: true }];
  });
}

/** `codex fork` names the thread that it copies, and opens another. */
function isStartedOn({ args }: Agent, { id }: OpenThread): boolean {
  return args.includes(id) && kit.commandOf(args, PROGRAM) !== 'fork';
}

/** Nothing ties a client to its thread, so this keeps those that nothing rules out. */
function possibleThreads(client: Agent, threads: readonly OpenThread[]): OpenThread[] {
  const cwd = client.cwd && resolve(client.cwd, kit.optionValue(client.args, '-C', '--cd') ?? '.');
  const fits = (thread: OpenThread): boolean =>
    isStartedOn(client, thread) || ((thread.cwd ?? cwd) === cwd && isAfterStart(thread.opened, client));
  const titled = threads.filter((thread) => isInTitle(client, thread));
  if (titled.length > 0) return titled.length > 1 && titled.some(fits) ? titled.filter(fits) : titled;

  // A title of Codex's making that lacks a thread's name shows that the client has moved on from that thread.
  const hasOwnTitle = cwd !== null && titleParts(client).at(-1) === basename(cwd);
  const open = threads.filter((thread) => !(hasOwnTitle && thread.name));
  const fitting = open.filter(fits);
  const picked = kit.commandOf(client.args, PROGRAM) === 'resume' && fitting.length === 0;
  return picked ? open.filter((thread) => thread.cwd === cwd) : fitting;
}

/** The title is `[state | ]name | directory`, behind a spinner while it works. */
function titleParts({ title }: Agent): string[] {
  return title?.replace(/^[\u2800-\u28ff] /, '').split(' | ') ?? [];
}

function isInTitle(client: Agent, { name }: OpenThread): boolean {
  const shown = titleParts(client)
    .slice(0, -1)
    .filter((part) => !part.endsWith(APPROVAL_TITLE))
    .join(' | ');
  const start = /^(.+)(\.\.\.|…)$/.exec(shown)?.[1];
  return name !== undefined && (start ? name.startsWith(start) : name === shown);
}
