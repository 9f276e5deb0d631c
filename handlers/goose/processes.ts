// Pairs Goose's processes with sessions. Nothing names a process's session, but Goose makes its row as it starts.
import { existsSync } from 'node:fs';
import type { Agent, Pair, Scene, Session } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { hasOption, isAfterStart, optionValue, SECOND } from '../../src/kit/index.ts';
import { MESSAGES } from './messages.ts';
import { databaseOf, endOf, sessionRow } from './store.ts';

const CHATS = kit.wordsOf('session s run');
/** These may have any session open. */
const HOSTS = kit.wordsOf('acp serve web gateway gw term review project p projects ps');
const ERRANDS = kit.wordsOf(`configure info doctor mcp recipe skills plugin schedule sched update local-models lm
  completion bench help`);
const SESSION_ERRANDS = kit.wordsOf('list remove export import diagnostics help');

export function recognise(process: kit.Process): kit.Recognition | null {
  const args = kit.argumentsOf(process, /(^|\/)goose(-binary)?$/, 'node');
  if (!args) return null;
  const [command = 'session', next = ''] = args;
  // A tool for database migrations has the same name, and other commands.
  if (![CHATS, HOSTS, ERRANDS].some((commands) => commands.includes(command))) return null;
  const isErrand = SESSION_ERRANDS.includes(next) || hasOption(args, '-h', '--help', '--explain', '--render-recipe');
  const role = CHATS.includes(command) && !isErrand ? 'agent' : 'helper';
  return { role, args, headless: isHeadless({ args }), restrictions: args.filter((arg) => arg === '--no-profile') };
}

const isHeadless = ({ args }: Pick<Agent, 'args'>): boolean =>
  args[0] === 'run' && !hasOption(args, '-s', '--interactive');
const resumes = ({ args }: Agent): boolean => hasOption(args, '-r', '--resume') && !hasOption(args, '--fork');
const madeAt = ({ source }: Session): number => endOf(Number(source.birth));

const FRESH = { match: 'inferred', evidence: 'session began as it started' } as const;

/** The sessions that the agents were started on, or made as they started. */
async function firstPairs(agents: readonly Agent[], { store, written }: Scene): Promise<Pair[]> {
  const path = databaseOf(store);
  if (agents.length === 0 || !existsSync(path)) return [];
  const pairs = agents.filter(resumes).flatMap((agent): Pair | [] => {
    const [id, name] = [optionValue(agent.args, '--session-id', '--id'), optionValue(agent.args, '-n', '--name')];
    const column = id || !kit.columnsOf(path, 'sessions').includes('name') ? 'id' : 'name';
    const found = kit.only(kit.query(path, `SELECT id FROM sessions WHERE ${column} = ?`, id ?? name ?? null));
    return found ? { agent, session: String(found.id), match: 'inferred', evidence: `${column} in arguments` } : [];
  });
  const fresh = agents.filter((agent) => !resumes(agent));
  for (const [cwd, neighbours] of kit.groupBy(fresh, (agent) => agent.cwd)) {
    const made = (await written()).filter((session) => session.cwd === cwd && !session.parent);
    for (const [agent, { id }] of kit.pairByStart(neighbours, made, madeAt))
      pairs.push({ agent, session: id, ...FRESH });
  }
  return pairs;
}

/** A process notes its start in its log at most this long before it makes its session. */
const START_UP = 5 * SECOND;

interface Start {
  time: number;
  /** False for a resume, and for a fork, which makes a session all the same. */
  isNew: boolean;
}

function startIn(line: kit.Line): Start | [] {
  const { timestamp, fields } = line.record() ?? {};
  const { message, command, session_type } = kit.asObject(fields);
  const time = kit.asTime(timestamp) ?? 0;
  if (message === 'Session started') return { time, isNew: session_type === 'new' };
  return message === 'CLI command executed' && command === 'run' ? { time, isNew: true } : [];
}

/** The starts since this agent's own. Processes that start in one second share a log. */
function startsSince(agent: Agent, stateDir: string, store: kit.Store): Start[] {
  return kit
    .findPaths(store, stateDir, 'logs/cli/*/{id}.log')
    .filter(({ path }) => isAfterStart(kit.statFile(store, path)?.mtimeMs ?? 0, agent))
    .flatMap(({ path }) => kit.withLines(path, (file) => Array.from(file.head(), startIn).flat()))
    .filter(({ time }) => isAfterStart(time, agent))
    .sort((a, b) => a.time - b.time);
}

/** The folder that has its log, and the history of what was typed in all terminals. */
const stateDirOf = (agent: Agent): string | undefined =>
  kit.openFilesOf(agent).flatMap((path) => /^(.*)\/logs\/cli\/[^/]+\/[^/]+\.log$/.exec(path)?.[1] ?? [])[0];

const follows = (session: Session, { time }: Start): boolean =>
  time <= madeAt(session) && madeAt(session) < time + START_UP;

/** The sessions that no process made as it started, oldest first. Within a day, ids count up. */
function madeMidway(sessions: readonly Session[], starts: readonly Start[]): Session[] {
  const rest = sessions.toSorted((a, b) => madeAt(a) - madeAt(b) || a.id.localeCompare(b.id, 'en', { numeric: true }));
  for (const start of starts.filter(({ isNew }) => isNew)) {
    const at = rest.findIndex((session) => follows(session, start));
    if (at >= 0) rest.splice(at, 1);
  }
  return rest;
}

/** `/new` makes a session, and nothing says in which process. Where another process may have made that, there is no pair. */
function afterNew(
  pair: Pair,
  pairs: readonly Pair[],
  written: readonly Session[],
  { running, store }: Scene,
): Pair | [] {
  const { agent } = pair;
  const own = written.find(({ id }) => id === pair.session);
  const since = Math.max(agent.process.started, own?.hidden === 'empty' ? 0 : (own?.lastUsed ?? 0));
  const mayHaveMade = (maker: Agent, session: Session): boolean =>
    !isHeadless(maker) &&
    session.cwd === maker.cwd &&
    isAfterStart(madeAt(session), maker) &&
    kit.hasTypedSince(madeAt(session) - SECOND, maker);
  const isCandidate = (session: Session): boolean =>
    session.hidden !== 'archived' &&
    madeAt(session) >= since &&
    !pairs.some((other) => other.session === session.id) &&
    mayHaveMade(agent, session);
  if (!written.some(isCandidate)) return pair;

  const stateDir = stateDirOf(agent);
  if (!stateDir) return [];
  if (!/^\s*\/new\b/m.test(kit.readOptional(`${stateDir}/history.txt`))) return pair;
  const starts = startsSince(agent, stateDir, store);
  const latest = madeMidway(written, starts).findLast(isCandidate);
  if (!latest) return pair;
  const isInDoubt =
    running.helpers.some(isHost) ||
    running.agents.some((other) => other !== agent && mayHaveMade(other, latest)) ||
    starts.some((start) => !start.isNew && follows(latest, start));
  return isInDoubt ? [] : { ...pair, session: latest.id, evidence: 'session began after typing', mayHaveMoved: true };
}

const byStartOrNew: kit.PairingRule = async (agents, scene) => {
  const pairs = await firstPairs(agents, scene);
  const written = pairs.length > 0 ? await scene.written() : [];
  return pairs.flatMap((pair) => afterNew(pair, pairs, written, scene));
};

const isHost = ({ args }: Agent): boolean => HOSTS.includes(args[0] ?? '');

function lastTurnOf({ source }: Session): kit.Turn | undefined {
  let last: kit.StoredMessage | undefined;
  for (const message of kit.latestMessages(MESSAGES, source)) {
    if (message.turnEnd?.() !== undefined) last ??= message;
    if (last && [...message.events()].some(({ type }) => type === 'prompt'))
      return { prompted: message.time ?? 0, active: endOf(last.time), isMidTurn: last.turnEnd?.() === null };
  }
  return undefined;
}

/** A call is stored only with its result, so a turn that works, one that asks and one that was stopped look alike. */
const byLastMessage: kit.StatusRule = ({ agent, session: id }, { store }) => {
  if (id === null) return undefined;
  const session = { id, path: databaseOf(store) };
  if (isHeadless(agent)) return { status: 'working' };
  for (const { time, turnEnd } of kit.latestMessages(MESSAGES, session)) {
    const end = turnEnd?.();
    if (end || !isAfterStart(endOf(time), agent)) break;
    if (end === undefined) continue;
    const mayAskUnseen = agent.title === null && sessionRow(session).goose_mode !== 'auto';
    return mayAskUnseen ? { status: 'unknown' } : { status: 'working', isGuess: true };
  }
  return { status: 'idle' };
};

const pairedClaims = kit.claimsFrom({ session: [byStartOrNew, kit.bySoleWriter(lastTurnOf)], status: [byLastMessage] });

export async function claims(running: kit.Running, store: kit.Store): Promise<(kit.Claim | kit.Hold)[]> {
  return kit.withHolds(
    await pairedClaims(running, store),
    await kit.holdsByHosts(running.helpers.filter(isHost), running),
  );
}
