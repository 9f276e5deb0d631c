import { basename } from 'node:path';
import {
  type Agent,
  argumentsOf,
  asNumber,
  asText,
  type Claim,
  type Fields,
  type Hold,
  hasOption,
  isAfterStart,
  listNames,
  optionValue,
  type Process,
  pairUniquely,
  type Recognition,
  type Running,
  readOptionalObject,
  type Status,
  type Store,
  subcommandOf,
} from '../../src/kit/index.ts';
import { clearedHolds } from './cleared.ts';
import type { ClaudeSource } from './store.ts';
import { lastRecordTime } from './summary.ts';

const PROGRAM = /(^|\/)claude(\.exe)?( bg-[\w-]+)?$|\/claude\/versions\/[^/]+$|\/claude-code\/cli\.js$/;
const OPTIONS_WITH_VALUE = [
  ...['-p', '--print', '-n', '--name', '-r', '--resume', '-w', '--worktree', '-d', '--debug', '--agent', '--model'],
  ...['--settings', '--permission-mode', '--system-prompt', '--append-system-prompt'],
];
const FLAGS = ['--dangerously-skip-permissions', '--allow-dangerously-skip-permissions', '--verbose'];
const NOT_SESSIONS = new Set([
  ...['accept-program', 'agents', 'attach', 'auth', 'auto-mode', 'bg-pty-host', 'bg-spare', 'config', 'daemon'],
  ...['doctor', 'gateway', 'import', 'install', 'kill', 'logs', 'mcp', 'plugin', 'plugins', 'purge', 'respawn', 'rm'],
  ...['setup-token', 'stop', 'ultrareview', 'update', 'upgrade'],
]);
const HELPER_OPTIONS = [
  ...['--bg-pty-host', '--bg-spare', '--bg', '--background', '--chrome-native-host', '--claude-in-chrome-mcp'],
  ...['--ripgrep', '-v', '--version', '-h', '--help'],
];
const ELECTRON_PART = /^--type=(zygote|renderer|gpu-process|utility|broker|crashpad-handler)\b/;
const STATUS_BY_WORD: ReadonlyMap<unknown, Status> = new Map([
  ['busy', 'working'],
  ['waiting', 'blocked'],
  ['idle', 'idle'],
  ['shell', 'idle'],
]);

/** A background worker looks like an idle spare, and counts as a helper until the registry names it. */
export function recognise(process: Process): Recognition | null {
  const args = argumentsOf(process, PROGRAM);
  if (!args) return null;
  const isHelper =
    hasOption(args, ...HELPER_OPTIONS) ||
    NOT_SESSIONS.has(subcommandOf(args, OPTIONS_WITH_VALUE, FLAGS) ?? '') ||
    // Claude Desktop's Electron processes can go by the same name.
    args.some((arg) => ELECTRON_PART.test(arg));
  return { role: isHelper ? 'helper' : 'agent', args };
}

export async function claims(running: Running<ClaudeSource>, store: Store): Promise<(Claim | Hold)[]> {
  // The folder also holds key files, which are secrets.
  const entries = listNames(store, `${store.dir}/sessions`).filter((name) => /^\d+\.json$/.test(name));
  const registered = entries.flatMap(
    (name) => fromRegistry(readOptionalObject(`${store.dir}/sessions/${name}`), running) ?? [],
  );
  const pids = new Set(registered.flatMap((claim) => ('pids' in claim ? claim.pids : [])));
  const others = running.agents.filter(({ processes }) => !processes.some(({ pid }) => pids.has(pid)));
  const taken = new Set(registered.map(({ session }) => session));
  const holders = registered.flatMap((claim) => {
    if (!('pids' in claim) || !claim.session) return [];
    const { session, cwd } = claim;
    return claim.pids.flatMap((pid) => running.process(pid) ?? []).map((process) => ({ process, session, cwd }));
  });
  return [...registered, ...clearedHolds(holders, store), ...(await withoutRegistry(others, taken, running))];
}

function fromRegistry(entry: Fields, running: Running): Claim | Hold | null {
  const session = asText(entry.sessionId);
  if (!session) return null;
  const namespace = asText(entry.pidDomain)?.match(/pid:\[\d+\]/)?.[0];
  if (namespace && namespace !== running.pidNamespace) {
    return { session, held: 'is claimed by a process in another PID namespace, such as a container', certain: false };
  }
  const process = running.process(asNumber(entry.pid) ?? 0);
  if (!process || !mayHaveWritten(process, entry)) return null;
  // With no start time in the entry, a process of another name is too doubtful to signal.
  if (entry.procStart === undefined && !recognise(process)) {
    const held = `is open in PID ${process.pid}, as Claude's registry says`;
    return process.cwd() === null ? null : { session, held, certain: true };
  }

  const claim: Claim = {
    session,
    pids: [process.pid],
    match: 'exact',
    evidence: 'session registry',
    status: statusOf(entry),
    waitingFor: asText(entry.waitingFor),
    cwd: asText(entry.cwd),
  };
  const job = entry.kind === 'bg' ? asText(entry.jobId)?.match(/^\w[\w-]*$/)?.[0] : undefined;
  if (!job) return claim;
  const fallback = recognise(process) && process.executable();
  return {
    ...claim,
    job,
    attach: { program: 'claude', args: ['attach', job], fallback },
    stop: { command: { program: 'claude', args: ['stop', job], fallback }, endsProcesses: true },
  };
}

/** A menu that the user opened, such as /model, asks nothing of them. During a turn, the entry stays `busy`. */
function statusOf({ status, waitingFor }: Fields): Status {
  return status === 'waiting' && waitingFor === 'dialog open' ? 'idle' : (STATUS_BY_WORD.get(status) ?? 'unknown');
}

/** An entry outlives SIGKILL, and its PID may be another program's by now. */
function mayHaveWritten(process: Process, entry: Fields): boolean {
  if (entry.procStart !== undefined)
    return Number(asText(entry.procStart) ?? asNumber(entry.procStart)) === process.startTicks;
  return process.started <= (asNumber(entry.startedAt) ?? 0);
}

/** Older versions keep no registry, and a new one has no entry while it asks for trust. */
async function withoutRegistry(
  agents: readonly Agent[],
  taken: ReadonlySet<string | null>,
  running: Running<ClaudeSource>,
): Promise<Claim[]> {
  if (agents.length === 0) return [];
  const written = await running.writtenSince(Math.min(...agents.map(({ process }) => process.started)));
  const candidatesOf = (agent: Agent): string[] => {
    const named = namedInArguments(agent);
    if (named) return [named];
    // Where two are unaccounted for in one directory, either could have written any of its sessions.
    if (agents.some((other) => other !== agent && other.cwd === agent.cwd && !namedInArguments(other))) return [];
    const active = written.filter(
      ({ id, cwd, source }) => cwd === agent.cwd && !taken.has(id) && isAfterStart(lastRecordTime(source) ?? 0, agent),
    );
    return active.map(({ id }) => id);
  };
  const pairs = pairUniquely(new Map(agents.map((agent) => [agent, candidatesOf(agent)])));
  return Array.from(pairs, ([agent, session]) => ({
    session,
    pids: [agent.process.pid],
    match: 'inferred',
    evidence: namedInArguments(agent) ? 'id in arguments' : 'only session written in its directory since it started',
    status: 'unknown',
  }));
}

function namedInArguments({ args }: Agent): string | undefined {
  const resumed = hasOption(args, '--fork-session') ? undefined : optionValue(args, '--resume', '-r');
  const id = basename(optionValue(args, '--session-id') ?? resumed ?? '', '.jsonl');
  return /^[0-9a-f-]{36}$/i.test(id) ? id : undefined;
}
