// Pairs Goose's processes with sessions. Nothing names a process's session, but Goose makes its row as it starts.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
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

/** Leaves out the sessions that some process made as it started. Each process has a log, beside this agent's own. */
function madeMidway(sessions: readonly Session[], agent: Agent, store: kit.Store): Session[] {
  const own = kit.openFilesOf(agent).find((path) => /\/logs\/cli\/[^/]+\/[^/]+\.log$/.test(path));
  if (!own) return [];
  const starts = kit
    .findPaths(store, dirname(dirname(own)), '*/{id}.log')
    .filter(({ path }) => path !== own && isAfterStart(kit.statFile(store, path)?.mtimeMs ?? 0, agent))
    .map(({ path }) => kit.withLines(path, (file) => kit.findRecord(file.head(), '"Session started"', startOf)) ?? 0);
  return sessions.filter(
    (session) => !starts.some((time) => time <= madeAt(session) && madeAt(session) < time + START_UP),
  );
}

const startOf = ({ timestamp }: kit.Fields): number | undefined => kit.asTime(timestamp);

/** `/new` makes a session and leaves no other sign. Where it may have been typed in several terminals, none is paired. */
const byStartOrNew: kit.PairingRule = async (agents, scene) => {
  const pairs = await firstPairs(agents, scene);
  const written = pairs.length > 0 ? await scene.written() : [];
  const free = written.filter(
    ({ id, parent, hidden }) => !parent && hidden !== 'archived' && !pairs.some(({ session }) => session === id),
  );
  const moves = pairs.map((pair) => {
    const { agent } = pair;
    const own = written.find(({ id }) => id === pair.session);
    const since = Math.max(agent.process.started, own?.hidden === 'empty' ? 0 : (own?.lastUsed ?? 0));
    const later = isHeadless(agent)
      ? []
      : free.filter((other) => other.cwd === (own?.cwd ?? agent.cwd) && madeAt(other) >= since);
    const typedFor = later.filter((other) => kit.hasTypedSince(madeAt(other) - SECOND, agent));
    const made = typedFor.length > 0 ? madeMidway(typedFor, agent, scene.store) : [];
    return { pair: { ...pair, mayHaveMoved: typedFor.length > 0 }, made };
  });
  return moves.flatMap(({ pair, made }): Pair | [] => {
    const [latest] = made.toSorted((a, b) => madeAt(b) - madeAt(a) || b.lastUsed - a.lastUsed);
    if (!latest) return pair;
    const hasRival = agents.some(
      (other) =>
        other !== pair.agent &&
        other.cwd === pair.agent.cwd &&
        !isHeadless(other) &&
        other.process.started < madeAt(latest) &&
        kit.hasTypedSince(madeAt(latest) - SECOND, other),
    );
    const hasHost = scene.running.helpers.some(isHost);
    return hasRival || hasHost ? [] : { ...pair, session: latest.id, evidence: 'session began as it was typed in' };
  });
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
