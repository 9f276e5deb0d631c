import {
  type Agent,
  argumentsOf,
  asObjects,
  asTime,
  type Claim,
  type Fields,
  groupBy,
  isAfterStart,
  type Process,
  type Recognition,
  type Running,
  type Status,
  type Store,
} from '../../src/kit/index.ts';
import { firstWord } from './arguments.ts';
import { contentText, typedPrompt } from './chat.ts';
import { pairSessions } from './pairing.ts';
import { inputsIn, type Recent, recentSessions } from './recent.ts';
import { projectsOf } from './store.ts';

const PROGRAM = /(^|\/)gemini(\.js)?$|\/gemini-cli\/dist\/index\.js$/;
const NOT_SESSIONS = new Set(['mcp', 'extensions', 'extension', 'skills', 'skill', 'hooks', 'hook', 'gemma', 'models']);
const HELPER_OPTION = /^(--list-|--delete-session|(-l|-v|--version|-h|--help)$)/;
const STATUS_BY_TITLE_MARK: Readonly<Record<string, Status>> = {
  '◇': 'idle',
  '✦': 'working',
  '⏲': 'working',
  '✋': 'blocked',
};

export function recognise(process: Process): Recognition | null {
  const args = argumentsOf(process, PROGRAM);
  if (!args) return null;
  const isHelper = NOT_SESSIONS.has(firstWord(args) ?? '') || args.some((arg) => HELPER_OPTION.test(arg));
  return { role: isHelper ? 'helper' : 'agent', args };
}

export function claims(running: Running, store: Store): Claim[] {
  if (running.agents.length === 0) return [];
  const projects = [...projectsOf(store)];
  return [...groupBy(running.agents, ({ cwd }) => cwd)].flatMap(([cwd, agents]) => {
    const folders = projects.filter(([, root]) => root === cwd).map(([folder]) => folder);
    const recent = recentSessions(store, folders, agents);
    const pairings = pairSessions(agents, recent, recent.length > 0 ? inputsIn(folders) : null);

    return agents.map((agent): Claim => {
      const { id = null, evidence = 'no session found' } = pairings.get(agent) ?? {};
      const session = recent.find((session) => session.id === id);
      const status = statusOf(agent, session);
      const waitingFor = status === 'blocked' ? 'approval' : undefined;
      return { session: id, pids: [agent.process.pid], match: 'inferred', evidence, status, waitingFor };
    });
  });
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
