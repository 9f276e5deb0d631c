// Nothing names a Gemini process's session, but each start and each /clear leaves a dated file.
import {
  type Agent,
  argumentsOf,
  asObjects,
  asText,
  asTime,
  type Claim,
  type Fields,
  groupBy,
  hasOption,
  isAfterStart,
  optionValue,
  type Process,
  pairByStart,
  pairUniquely,
  parseJson,
  type Recognition,
  type Running,
  readOptional,
  SECOND,
  type Status,
  type Store,
  subcommandOf,
} from '../../src/kit/index.ts';
import { type Chat, contentText, readChat, typedPrompt } from './chat.ts';
import { chatsIn, projectsOf } from './store.ts';
import { latestMessages } from './summary.ts';

/** A session of one project that was written while its agents ran. */
interface Recent {
  id: string;
  began: number;
  modified: number;
  resumed?: number;
  latest: Fields[];
}

const PROGRAM = /(^|\/)gemini(\.js)?$|\/gemini-cli\/dist\/index\.js$/;
const OPTIONS_WITH_VALUE = [
  '-m',
  '--model',
  '-p',
  '--prompt',
  '-i',
  '--prompt-interactive',
  '-r',
  '--resume',
  '-e',
  '-w',
];
const NOT_SESSIONS = new Set(['mcp', 'extensions', 'extension', 'skills', 'skill', 'hooks', 'hook', 'gemma', 'models']);
const HELPER_OPTION = /^(--list-|--delete-session|(-l|-v|--version|-h|--help)$)/;
const STATUS_BY_TITLE_MARK: Readonly<Record<string, Status>> = {
  '◇': 'idle',
  '✦': 'working',
  '⏲': 'working',
  '✋': 'blocked',
};
/** How soon after its log entry a /clear begins the new session. */
const CLEAR_DELAY = SECOND;

export function recognise(process: Process): Recognition | null {
  const args = argumentsOf(process, PROGRAM);
  if (!args) return null;
  const isHelper =
    NOT_SESSIONS.has(subcommandOf(args, OPTIONS_WITH_VALUE) ?? '') || args.some((arg) => HELPER_OPTION.test(arg));
  return { role: isHelper ? 'helper' : 'agent', args };
}

export function claims(running: Running, store: Store): Claim[] {
  if (running.agents.length === 0) return [];
  const projects = [...projectsOf(store)];
  return [...groupBy(running.agents, ({ cwd }) => cwd)].flatMap(([cwd, agents]) => {
    const folders = projects.filter(([, root]) => root === cwd).map(([folder]) => folder);
    const recent = recentSessions(store, folders, agents);
    const clears = clearsIn(folders, recent);
    const launched = launchSessions(agents, recent, new Set(clears.map(({ next }) => next.id)));

    return agents.map((agent): Claim => {
      const [first, evidence = 'no session found'] = launched.get(agent) ?? [];
      const cleared = clears.findLast(({ from, next }) => from === first && isAfterStart(next.began, agent));
      const session = cleared?.next.id ?? first ?? null;
      const status = statusOf(
        agent,
        recent.find(({ id }) => id === session),
      );
      return {
        session,
        pids: [agent.process.pid],
        match: 'inferred',
        evidence: cleared ? `${evidence}, then /clear` : evidence,
        status,
        waitingFor: status === 'blocked' ? 'approval' : undefined,
      };
    });
  });
}

function recentSessions(store: Store, folders: readonly string[], agents: readonly Agent[]): Recent[] {
  const files = groupBy(
    folders.flatMap((folder) => chatsIn(store, folder)),
    ({ id }) => id,
  );
  return [...files.values()].flatMap((group) => {
    const modified = Math.max(...group.map((file) => file.modified));
    if (!agents.some((agent) => isAfterStart(modified, agent))) return [];
    const chats = group.flatMap(({ path }) => readIfPossible(path));
    const headers = chats.flatMap(({ header }) => (header ? [header] : []));
    const id = asText(headers[0]?.sessionId);
    const began = Math.min(...headers.map(({ startTime }) => asTime(startTime) ?? 0));
    const resumed = chats.flatMap((chat) => chat.resumed ?? []).map((time) => Math.min(time, modified));
    return id ? [{ id, began, modified, resumed: Math.max(0, ...resumed), latest: latestMessages(chats) }] : [];
  });
}

function readIfPossible(path: string): Chat[] {
  try {
    return [readChat(path)];
  } catch {
    // Listing the store reports the file.
    return [];
  }
}

/** Each /clear, oldest first. The log files it under the id that the process was launched with, however many follow. */
function clearsIn(folders: readonly string[], recent: readonly Recent[]): { from: unknown; next: Recent }[] {
  if (recent.length === 0) return [];
  const entries = folders.flatMap((folder) => asObjects(parseJson(readOptional(`${folder}/logs.json`))));
  return entries.flatMap(({ message, timestamp, sessionId }) => {
    if (!/^\/(clear|new)\b/.test(asText(message) ?? '')) return [];
    const next = recent.find(
      ({ id, began }) => id !== sessionId && Math.abs(began - (asTime(timestamp) ?? 0)) < CLEAR_DELAY,
    );
    return next ? [{ from: sessionId, next }] : [];
  });
}

/** The session that each agent of one directory was launched with. */
function launchSessions(
  agents: readonly Agent[],
  recent: readonly Recent[],
  begunByClear: ReadonlySet<string>,
): Map<Agent, [id: string, evidence: string]> {
  const launched = new Map<Agent, [string, string]>();
  for (const agent of agents) {
    const id = optionValue(agent.args, '--session-id') ?? optionValue(agent.args, '--resume', '-r');
    if (id && id !== 'latest' && !/^\d+$/.test(id)) launched.set(agent, [id, 'id in arguments']);
  }
  const named = new Set(Array.from(launched.values(), ([id]) => id));
  const unnamed = recent.filter(({ id }) => !named.has(id));
  const others = agents.filter((agent) => !launched.has(agent));
  const resuming = others.filter(({ args }) => hasOption(args, '--resume', '-r'));

  const resumedSince = (agent: Agent): Recent[] =>
    unnamed.filter(({ began, resumed = 0 }) => !isAfterStart(began, agent) && isAfterStart(resumed, agent));
  for (const [agent, { id }] of pairUniquely(new Map(resuming.map((agent) => [agent, resumedSince(agent)])))) {
    launched.set(agent, [id, 'only session resumed since it started']);
  }
  const fresh = others.filter((agent) => !resuming.includes(agent));
  const births = unnamed.filter(({ id }) => !begunByClear.has(id));
  for (const [agent, { id }] of pairByStart(fresh, births, ({ began }) => began)) {
    launched.set(agent, [id, 'session began as it started']);
  }
  return launched;
}

function statusOf(agent: Agent, session: Recent | undefined): Status {
  const byTitle = STATUS_BY_TITLE_MARK[agent.title?.[0] ?? ''];
  if (byTitle) return byTitle;
  if (!session) return 'unknown';
  const last = session.latest.find(
    (message) => endsOrBeginsWork(message) && isAfterStart(asTime(message.timestamp) ?? 0, agent),
  );
  if (!last) return 'idle';
  const calls = asObjects(last.toolCalls);
  // A call that waits for approval and one that runs are recorded alike.
  if (calls.some(({ status }) => status === 'scheduled')) return 'unknown';
  return last.type === 'user' || calls.some(({ status }) => status !== 'cancelled') ? 'working' : 'idle';
}

function endsOrBeginsWork(message: Fields): boolean {
  if (message.type === 'info') return contentText(message.content) === 'Request cancelled.';
  return message.type === 'gemini' || message.type === 'error' || typedPrompt(message) !== undefined;
}
