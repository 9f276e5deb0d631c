// Pairs Crush's processes with sessions, and tells what each is doing.
import { basename } from 'node:path';
import type { Agent, Claim, Hold, Running } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asText, isAfterStart, SECOND } from '../../src/kit/index.ts';
import { type Log, readLog } from './log.ts';
import { type CrushMessage, MESSAGES } from './messages.ts';
import { DATABASE_NAME, endOf } from './store.ts';

export const PROGRAM: kit.Program = {
  path: /(^|\/)crush$/,
  runtime: 'node',
  // `-c` is the directory, and does not continue a session.
  valueOptions: '-c --cwd -D --data-dir -m --model --small-model -s --session -H --host',
  flags: '-d --debug -y --yolo -C --continue',
  headless: 'run',
  helperOptions: '-h --help',
  // To `crush run`, -v means verbose.
  isHelper: (args) =>
    !isHeadless({ args }) && (kit.commandOf(args, PROGRAM) !== undefined || kit.hasOption(args, '-v', '--version')),
};

const isHeadless = ({ args }: Pick<Agent, 'args'>): boolean =>
  ['run', 'r'].includes(kit.commandOf(args, PROGRAM) ?? '');
const isServer = ({ args }: Agent): boolean => kit.commandOf(args, PROGRAM) === 'server';

/** A descriptor names a process's database, and nothing names its session. So pairing is always an inference. */
export async function claims(running: Running): Promise<(Claim | Hold)[]> {
  const databaseOf = (agent: Agent): string | undefined =>
    kit.openFilesOf(agent).find((path) => basename(path) === DATABASE_NAME);
  const byDatabase = kit.groupBy([...running.agents, ...running.helpers.filter(isServer)], databaseOf);
  const paths = [...byDatabase.keys()].filter((path) => path !== undefined);
  const hung = await kit.findHung(paths);
  return paths
    .filter((path) => !hung.has(path) && kit.columnsOf(path, 'sessions').length > 0)
    .flatMap((path) => claimsIn(path, byDatabase.get(path) ?? [], running));
}

const CONVERSATIONS = `SELECT id, created_at,
  (SELECT created_at FROM messages WHERE session_id = sessions.id AND role = 'user' ORDER BY rowid DESC LIMIT 1) AS prompted
  FROM sessions WHERE parent_session_id IS NULL`;

function claimsIn(path: string, agents: readonly Agent[], running: Running): (Claim | Hold)[] {
  const all = kit.query(path, CONVERSATIONS).map(({ id, created_at, prompted }) => ({
    id: asText(id) ?? '',
    created: endOf(created_at),
    prompted: endOf(prompted),
  }));
  const log = readLog(path, agents);
  const runs = kit.pairByStart(agents.filter(isHeadless), log.headless, ({ time }) => time);
  const interactive = all.filter(({ id }) => !log.headless.some(({ session }) => session === id));

  function sessionOf(agent: Agent): [id?: string, evidence?: string] {
    const named = all.find(({ id }) => id === kit.optionValue(agent.args, '-s', '--session'));
    // A terminal may have moved on from the session that it was started on.
    const inUse = isHeadless(agent) ? [] : interactive.filter(({ prompted }) => isAfterStart(prompted, agent));
    if (named && inUse.every((other) => other === named)) return [named.id, 'id in arguments'];
    if (isHeadless(agent)) return [runs.get(agent)?.session, 'run log'];
    const session = kit.only(inUse);
    if (!session || !isOnlyMaker(agent, session.created, agents, log)) return [];
    return [session.id, 'only session of its project since it started'];
  }

  return agents.flatMap((agent): (Claim | Hold)[] => {
    const { pid } = agent.process;
    const [id, evidence] = isServer(agent) ? [] : sessionOf(agent);
    if (id && evidence)
      return [
        {
          session: id,
          evidence,
          pids: [pid],
          match: 'inferred',
          mayHaveMoved: true,
          ...stateOf({ id, path }, agent, running),
        },
      ];
    // It may have been started in a subdirectory, so that its own directory protects none of these.
    const held = `may be open in PID ${pid}, which uses its project's database`;
    return all.map(({ id }) => ({ session: id, held, certain: true }));
  });
}

/** Whether this agent, and no other terminal, was there to make a session at that time. */
function isOnlyMaker(agent: Agent, created: number, agents: readonly Agent[], { starts, headless }: Log): boolean {
  const isBetween = (time: number): boolean => isAfterStart(time, agent) && time <= created;
  const terminalStarts = starts.filter(isBetween).length - headless.filter(({ time }) => isBetween(time)).length;
  const terminals = agents.filter((other) => !isHeadless(other) && isAfterStart(created, other));
  return terminalStarts <= 1 && kit.only(terminals) === agent;
}

function stateOf(session: kit.SessionAddress, agent: Agent, running: Running): kit.State {
  let mayBeAsking = !isHeadless(agent) && !kit.hasOption(agent.args, '-y', '--yolo');
  for (const item of kit.latestMessages(MESSAGES, session)) {
    // A killed process leaves its turn open for ever.
    if (!isAfterStart((item.updated ?? 0) + SECOND, agent)) break;
    if (item.role === 'user') return { status: item.parts('shell_command').length > 0 ? 'idle' : 'working' };
    if (item.role === 'tool') mayBeAsking = false;
    if (item.role !== 'assistant') continue;
    const [finish] = item.parts('finish');
    if (finish && finish.reason !== 'tool_use') break;
    const isAsking = mayBeAsking && hasStalled(item, agent, running);
    const isGuess = item.parts('tool_call').length > 0;
    return isAsking ? { status: 'blocked', waitingFor: 'permission', isGuess } : { status: 'working', isGuess };
  }
  return { status: 'idle' };
}

/** Tools that are done in a moment once they are allowed, or else have a process to show for it. */
const QUICK_TOOLS = new Set<unknown>(['bash', 'edit', 'multiedit', 'write', 'view', 'ls']);
/** An edit waits up to five seconds for language servers, and times are cut to the second. */
const MOMENT = 7 * SECOND;

/** Crush records a wait for permission just as it does a running tool. */
function hasStalled(
  { created = 0, updated = 0, parts }: CrushMessage,
  { processes }: Agent,
  running: Running,
): boolean {
  const calls = parts('tool_call');
  const areQuick = calls.length > 0 && calls.every(({ name, finished }) => finished && QUICK_TOOLS.has(name));
  const children = processes.flatMap(({ pid }) => running.children(pid));
  const hasCommand = children.some((child) => child.started >= created && !processes.includes(child));
  return areQuick && !hasCommand && Date.now() - updated > MOMENT;
}
