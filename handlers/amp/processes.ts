import {
  type Agent,
  argumentsOf,
  asText,
  type Claim,
  type Hold,
  hasOption,
  holdByMarker,
  isAfterStart,
  type Process,
  type Recognition,
  type Running,
  type Source,
  type Store,
  subcommandOf,
  withHolds,
} from '../../src/kit/index.ts';
import { lastEntry } from './log.ts';
import { filesIn, logsOf, THREAD_ID } from './store.ts';

const PROGRAM = /(^|\/)amp(\.exe)?$|\/@(sourcegraph\/amp|ampcode\/cli)\/(dist\/main|bin\/amp)\.js$/;
const OPTIONS_WITH_VALUE = [
  ...['-x', '--execute', '-m', '--mode', '-l', '--label', '--visibility'],
  ...['--settings-file', '--mcp-config', '--log-level', '--log-file'],
];
/** An open thread keeps logging, so its log is among the latest. */
const LATEST_LOGS = 32;
const BUSY = ['working', 'streaming', 'tool_use', 'running_tools', 'compacting'];

const continues = (args: readonly string[]): boolean => args.includes('continue') || args.includes('c');

/** Amp takes no prompt and no path, so any other first word is one of its other commands. */
export function recognise(process: Process): Recognition | null {
  const args = argumentsOf(process, PROGRAM);
  // A text editor, written in Rust, goes by the same name.
  if (!args || process.executable()?.includes('/.cargo/')) return null;
  const command = subcommandOf(args, OPTIONS_WITH_VALUE);
  const opensThread = command === undefined || (/^(threads|t)$/.test(command) && continues(args));
  const isHelper = hasOption(args, '--no-tui', '-V', '--version', '-h', '--help') || process.env('BUN_BE_BUN');
  return { role: opensThread && !isHelper ? 'agent' : 'helper', args };
}

export function claims(running: Running, store: Store): (Claim | Hold)[] {
  const { agents, helpers } = running;
  const runners = helpers.filter(({ args }) => hasOption(args, '--no-tui'));
  const logs = filesIn(store, logsOf(store), '.log', () => true).sort((a, b) => b.modified - a.modified);

  const known = [...agents, ...runners].flatMap((agent): (Claim | Hold)[] => {
    const { pid } = agent.process;
    const isRunner = runners.includes(agent);
    const open = agent.processes.flatMap((process) => process.openFiles());
    const threads = logs.flatMap((log) => threadOf(log, agent, open) ?? []);
    if (threads.length === 0) return isRunner ? [] : fromArguments(agent);
    // One process hosts several threads. The last that it wrote to is on its screen, and any other may still be at work.
    return threads.map((thread, at) =>
      thread.status === 'working' || thread.status === 'blocked' || (at === 0 && !isRunner)
        ? { ...thread, ...(isRunner ? { pids: [], daemonPid: pid } : { pids: [pid] }) }
        : { session: thread.session, held: `may still be open in PID ${pid}`, certain: true },
    );
  });
  const named = logs.slice(0, LATEST_LOGS).flatMap((log) => heldByWriter(log, running));
  return withHolds(known, named);
}

/** The log names its writer, whatever that is called. */
function heldByWriter({ id, path }: Source, running: Running): Hold[] {
  try {
    const entry = lastEntry(path, '"pid"');
    return holdByMarker(id, entry?.record.pid, entry?.time, running);
  } catch {
    // Listing the store reports the file.
    return [];
  }
}

type Thread = Omit<Claim, 'pids'> & { session: string };

function threadOf({ id, path, modified }: Source, agent: Agent, open: readonly string[]): Thread | null {
  const isOpen = open.some((file) => file.endsWith(`/logs/threads/${id}.log`));
  const writer = !isOpen && isAfterStart(modified, agent) && lastEntry(path, '"pid"');
  const isWriter =
    writer && agent.processes.some(({ pid }) => pid === writer.record.pid) && isAfterStart(writer.time, agent);
  if (!isOpen && !isWriter) return null;
  return {
    session: id,
    match: isOpen ? 'exact' : 'inferred',
    evidence: isOpen ? 'open thread log' : 'PID in thread log',
    ...stateIn(path, agent),
  };
}

/** A killed process leaves its last state behind, so only what this one logged counts. */
function stateIn(log: string, agent: Agent): Pick<Claim, 'status' | 'waitingFor'> {
  const entry = lastEntry(log, '[observer] onAgentState');
  const state = (entry && isAfterStart(entry.time, agent) && asText(entry.record.subtype)) || '';
  if (/^awaiting.approval$/.test(state)) return { status: 'blocked', waitingFor: 'permission' };
  return { status: state === 'idle' ? 'idle' : BUSY.includes(state) ? 'working' : 'unknown' };
}

function fromArguments({ args, process }: Agent): Claim[] {
  const session = continues(args) ? args.find((arg) => THREAD_ID.test(arg)) : undefined;
  return session
    ? [{ session, pids: [process.pid], match: 'inferred', evidence: 'id in arguments', status: 'unknown' }]
    : [];
}
