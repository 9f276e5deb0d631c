// Pairs the CLI's processes with their chats. The editor's chats share the editor's processes, which are never signalled.

import { basename, dirname } from 'node:path';
import type { Agent, Pair, Process, Program, Recognition, Scene, State, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { isAfterStart } from '../../src/kit/index.ts';
import { awaitsAnswer, parentOf, readMeta, recordedTime } from './cli.ts';
import { hasTurnEnded } from './mirror.ts';
import { type CursorSource, findCliChats, findMirrors } from './store.ts';

const SCRIPT = /\/(cursor-agent\/versions\/[^/]+|(share|opt|lib)\/cursor-agent)\/index\.js$/;
const LAUNCHER = /(^|\/)(cursor-agent|agent|node)$/;
const PROGRAM: Program = {
  path: /(^|\/)cursor-agent$/,
  runtime: 'node',
  valueOptions: '--resume --model --mode --sandbox --workspace --output-format --api-key',
  flags: '-f --force --yolo --trust --approve-mcps',
  headless: '-p --print',
  restrictions: '--sandbox=enabled',
};
/** These run chats for an editor. */
const HOST_COMMANDS = 'acp worker';
const HELPER_COMMANDS = `${HOST_COMMANDS} about create-chat login logout mcp models status update whoami worker-server`;
const CHAT_DATABASE = /\/(chats\/[^/]+|acp-sessions)\/[^/]+\/store\.db$/;

const runsOneOf = (commands: string, args: readonly string[]): boolean =>
  kit.wordsOf(commands).includes(kit.commandOf(args, PROGRAM) ?? '');
const isHost = ({ args }: Agent): boolean => runsOneOf(HOST_COMMANDS, args);

/** The launcher runs Cursor's own Node under the name that was typed. That may be `agent`, which Grok has too. */
function argumentsIn(process: Process): readonly string[] | null {
  const [invoked = '', ...rest] = process.argv;
  const name = kit.unpackaged(invoked);
  if (!LAUNCHER.test(name)) return null;
  const at = rest.findIndex((arg) => !arg.startsWith('-'));
  const script = rest[at] ?? '';
  const isScript = SCRIPT.test(script) || (PROGRAM.path.test(name) && script.endsWith('/index.js'));
  return isScript ? rest.slice(at + 1) : kit.argumentsOf(process, PROGRAM.path, PROGRAM.runtime);
}

export function recognise(process: Process): Recognition | null {
  const args = argumentsIn(process);
  if (!args) return null;
  const isHelper = runsOneOf(HELPER_COMMANDS, args) || kit.hasOption(args, '-v', '--version', '-h', '--help');
  return { role: isHelper ? 'helper' : 'agent', args };
}

export const claims = kit.claimsFrom<CursorSource>({
  hosts: (helper) => (isHost(helper) ? 'shared' : undefined),
  session: [
    kit.byOpenFile('open database', (path) => (CHAT_DATABASE.test(path) ? chatOf(path) : undefined)),
    (agents, { store }) => agents.flatMap((agent) => (isHost(agent) ? [] : byDebugLog(agent, store))),
    (agents, scene) =>
      byArgumentOrDirectory(
        agents.filter((agent) => !isHost(agent)),
        scene,
      ),
  ],
  status: [fromMirror],
});

/** The chat that a database belongs to, which for a sub-agent's is its parent's. */
function chatOf(database: string): string {
  try {
    return parentOf(readMeta(database)) ?? basename(dirname(database));
  } catch {
    // It is only now being made.
    return basename(dirname(database));
  }
}

/** The log names a chat at each request, so it lags behind a move to another. */
function byDebugLog(agent: Agent, store: Store): Pair[] {
  const { process } = agent;
  const directory = `${process.env('TMPDIR') ?? '/tmp'}/cursor-agent-logs-${process.uid()}`;
  const [log] = kit
    .listNames(store, directory)
    .filter((name) => Number(/^session-.*-(\d+)-\d+\.log$/.exec(name)?.[1]) === process.pid)
    .flatMap((name) => kit.fileSource(store, name, `${directory}/${name}`) ?? [])
    .sort((a, b) => b.modified - a.modified);
  if (!log || !isAfterStart(log.modified, agent)) return [];
  const id = kit.withLines(log.path, (file) => {
    for (const line of file.tail()) {
      const found = /conversation_id\W+([0-9a-f-]{36})/.exec(line.text());
      if (found) return found[1];
    }
    return undefined;
  });
  const chats = findCliChats(store, (other) => other === id).slice(0, 1);
  return chats.map(({ path }) => ({ session: chatOf(path), agent, match: 'inferred', evidence: 'debug log' }));
}

/** The arguments stay as they were after /clear, /new and /fork, so another chat in its directory casts doubt. */
async function byArgumentOrDirectory(
  agents: readonly Agent[],
  { written, taken }: Scene<CursorSource>,
): Promise<Pair[]> {
  if (agents.length === 0) return [];
  const free = (await written()).filter(({ id, source, parent }) => source.root && !parent && !taken.has(id));
  const namedBy = ({ args }: Agent): string | undefined => kit.idInOptions(args, { resume: '--resume' });
  return agents.flatMap((agent): Pair | [] => {
    const named = namedBy(agent);
    const neighbours = agents.filter((other) => other !== agent && other.cwd === agent.cwd);
    const active = free
      .filter(({ cwd, lastUsed }) => cwd === agent.cwd && isAfterStart(lastUsed, agent))
      .filter(({ id }) => !neighbours.some((other) => namedBy(other) === id));
    const ids = active.map(({ id }) => id);
    // Where a chat records no time of use, its mtime stands in, and a restore or a copy renews that.
    const isDated = active.every(({ source }) => isAfterStart(recordedTime(source.path) ?? 0, agent));
    const session = kit.only(kit.unique(named ? [named, ...ids] : neighbours.length > 0 || !isDated ? [] : ids));
    const evidence = named ? 'id in arguments' : 'only session written in its directory since it started';
    return session ? { session, agent, match: 'inferred', evidence } : [];
  });
}

/** A wait for permission leaves no mark. A killed process leaves its turn open, so only what this one wrote counts. */
function fromMirror({ agent, session }: Pair, { store }: Scene): State {
  const wanted = (id: string): boolean => id === session;
  const [mirror] = findMirrors(store, wanted).get(session ?? '') ?? [];
  if (!mirror) return { status: 'unknown' };
  if (!isAfterStart(mirror.modified, agent) || hasTurnEnded(mirror.path)) return { status: 'idle' };
  const isAsking = findCliChats(store, wanted).some(({ path }) => awaitsAnswer(path));
  return isAsking ? { status: 'blocked', waitingFor: 'an answer' } : { status: 'working' };
}
