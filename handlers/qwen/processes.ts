import {
  type Agent,
  argumentsOf,
  asNumber,
  asText,
  asTime,
  type Claim,
  type Fields,
  findRecord,
  firstWordOf,
  groupBy,
  type Hold,
  hasOption,
  holdByMarker,
  listNames,
  optionValue,
  type Process,
  pairByStart,
  type Recognition,
  type Running,
  readOptionalObject,
  SECOND,
  type Session,
  type Store,
  statFile,
  subcommandOf,
  unique,
  withHolds,
  withLines,
} from '../../src/kit/index.ts';
import { statusOf } from './status.ts';
import { runtimeDirs } from './store.ts';

const PROGRAM = /(^|\/)qwen$|\/qwen-code\/(dist\/)?(cli|cli-entry|index)\.js$/;
const OPTIONS_WITH_VALUE = [
  ...['-p', '--prompt', '-i', '--prompt-interactive', '-m', '--model', '-r', '--resume', '-o'],
  ...['--output-format', '--approval-mode', '--session-id', '--worktree'],
];
const FLAGS = ['-d', '--debug', '-y', '--yolo', '-s', '--sandbox'];
const LISTS = ['-e', '--extensions', '--include-directories', '--add-dir'];
const NOT_SESSIONS = new Set([
  ...['auth', 'board', 'channel', 'extensions', 'hooks', 'mcp', 'review', 'sandbox', 'serve', 'sessions', 'update'],
]);
const HELPER_OPTIONS = ['-l', '--list-extensions', '-v', '--version', '-h', '--help'];

export function recognise(process: Process): Recognition | null {
  const args = argumentsOf(process, PROGRAM);
  if (!args) return null;
  // With other arguments than its child it is no part of the agent, and gets no signal. If it went first, the shell
  // would take back the terminal, and the child would crash or hang in restoring it. It ends when its child does.
  if (isLauncher(process)) return { role: 'helper', args: process.argv };
  const isHelper =
    NOT_SESSIONS.has(subcommandOf(args, OPTIONS_WITH_VALUE, FLAGS) ?? '') || hasOption(args, ...HELPER_OPTIONS);
  return { role: isHelper ? 'helper' : 'agent', args };
}

/** Qwen relaunches itself twice, and marks the process that does the work. Another user's marks cannot be read. */
function isLauncher(process: Process): boolean {
  return Boolean(process.env('HOME')) && !process.env('QWEN_CODE_NO_RELAUNCH') && !process.env('SANDBOX');
}

export async function claims(running: Running, store: Store): Promise<(Claim | Hold)[]> {
  const { agents } = running;
  const registered = recordsIn(store, `${store.dir}/sessions`, /^\d[\w-]*\.json$/).flatMap(
    ({ record, written }) => fromRegistry(record, written, running) ?? [],
  );
  // An editor's Qwen, or its server, locks the sessions that it writes.
  const locked = unique([store.dir, ...runtimeDirs(store)])
    .flatMap((root) => recordsIn(store, `${root}/tmp/session-writer-locks`, /\.lock$/))
    .filter(({ record }) => record.state === 'active' || record.state === undefined)
    .flatMap(({ record, written }) => holdByMarker(asText(record.session_id) ?? '', record.pid, written, running));
  if (agents.length === 0) return withHolds(registered, locked);

  const written = await running.writtenSince(Math.min(...agents.map(({ process }) => process.started)));
  const agentOf = (claim: Claim | Hold): Agent | undefined =>
    agents.find(({ processes }) => 'pids' in claim && processes.some(({ pid }) => claim.pids.includes(pid)));
  const inferred = withoutRegistry(
    agents.filter((agent) => !registered.map(agentOf).includes(agent)),
    written.filter(({ id }) => !registered.some(({ session }) => session === id)),
  );
  return withHolds([...registered, ...inferred], locked).map((claim) => {
    const agent = agentOf(claim);
    const session = written.find(({ id }) => id === claim.session);
    return agent ? { ...claim, status: statusOf(agent, session) } : claim;
  });
}

function recordsIn(store: Store, folder: string, pattern: RegExp): { record: Fields; written: number }[] {
  const paths = listNames(store, folder).flatMap((name) => (pattern.test(name) ? `${folder}/${name}` : []));
  return paths.map((path) => ({ record: readOptionalObject(path), written: statFile(store, path)?.mtimeMs ?? 0 }));
}

/** An entry can outlive its process. It also holds a token, which is not taken from it. */
function fromRegistry(
  { pid, procStart, pidNs, sessionId, cwd }: Fields,
  written: number,
  running: Running,
): Claim | Hold | null {
  const session = asText(sessionId);
  if (!session) return null;
  if (asNumber(pidNs) && `pid:[${pidNs}]` !== running.pidNamespace) {
    return { session, held: 'is registered from another PID namespace, such as a container', certain: false };
  }
  const process = running.process(asNumber(pid) ?? 0);
  if (!process || !asText(procStart)?.endsWith(`:${process.startTicks}`)) return null;
  // The ticks count from a boot, and after another one some other program may have both them and the PID.
  if (!recognise(process) && written < process.started - SECOND) return null;
  const evidence = 'session registry';
  return { session, pids: [process.pid], match: 'exact', evidence, status: 'unknown', cwd: asText(cwd) };
}

/** A headless run does not register. Its prompt is there from the start, so its session begins at once. */
function withoutRegistry(agents: readonly Agent[], written: readonly Session[]): Claim[] {
  const claim = (agent: Agent, session: string, evidence: string): Claim => {
    return { session, pids: [agent.process.pid], match: 'inferred', evidence, status: 'unknown' };
  };
  const named = agents.flatMap((agent) => {
    const id = namedInArguments(agent);
    return id ? [claim(agent, id, 'id in arguments')] : [];
  });
  const headless = agents.filter((agent) => !namedInArguments(agent) && beginsWithPrompt(agent));
  const begun = [...groupBy(headless, ({ cwd }) => cwd)].flatMap(([cwd, neighbours]) => {
    const free = written.filter((session) => session.cwd === cwd && !named.some((it) => it.session === session.id));
    const births = free.map((session) => ({ id: session.id, time: beginningOf(session) }));
    return [...pairByStart(neighbours, births, ({ time }) => time)];
  });
  return [...named, ...begun.map(([agent, { id }]) => claim(agent, id, 'session began as it started'))];
}

function namedInArguments({ args }: Agent): string | undefined {
  const resumed = hasOption(args, '--fork-session') ? undefined : optionValue(args, '--resume', '-r');
  // Anything but a whole id is taken for a title.
  return (optionValue(args, '--session-id') ?? resumed)?.match(/^[0-9a-f-]{36}$/i)?.[0];
}

function beginsWithPrompt({ args }: Agent): boolean {
  const hasPrompt =
    hasOption(args, '-p', '--prompt') || firstWordOf(args, [...OPTIONS_WITH_VALUE, ...LISTS]) !== undefined;
  return hasPrompt && !hasOption(args, '-c', '--continue', '-r', '--resume');
}

function beginningOf({ source }: Session): number {
  return withLines(source.path, (file) => findRecord(file.head(), '"timestamp"', (it) => asTime(it.timestamp))) ?? 0;
}
