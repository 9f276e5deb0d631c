// The handler for Crush, which has a database in each project. The store's directory holds only the list of projects.
// What is said of versions after 0.46.1 is from the source of 0.90. None takes a first prompt in its terminal.

import { existsSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import type { Agent, Claim, Event, Fields, Handler, Hold, Running, SessionDatabase, Source } from '../src/kit/index.ts';
import * as kit from '../src/kit/index.ts';
import { asNumber, asObject, asObjects, asText, asTime, isAfterStart, isObject, SECOND } from '../src/kit/index.ts';

// The store

const DATABASE_NAME = 'crush.db';
const PLACEHOLDER_TITLE = /^(New|Untitled) Session$/;

const usualDataDir = (project: string): string => `${project}/.crush`;
/** Crush counts in seconds, whatever its schema's comments say. */
const timeOf = (seconds: unknown): number | undefined => asTime((asNumber(seconds) ?? 0) * SECOND);
/** The latest that something recorded at this second can have happened. */
const endOf = (seconds: unknown): number => (timeOf(seconds) ?? 0) + SECOND - 1;

/** Entries stay in the list after their projects are gone. */
async function databases(store: kit.Store): Promise<SessionDatabase[]> {
  const file = `${store.dir}/projects.json`;
  const registry = kit.statFile(store, file) ? kit.parseJson(kit.readText(file)) : {};
  if (!isObject(registry)) throw new Error('projects.json is not a JSON object');
  const projects = asObjects(registry.projects).flatMap((project) => {
    const cwd = asText(project.path);
    if (!cwd || !isAbsolute(cwd)) return [];
    return { cwd, path: resolve(cwd, asText(project.data_dir) ?? usualDataDir(cwd), DATABASE_NAME) };
  });
  const byPath = kit.groupBy(projects, ({ path }) => path);
  const hung = await kit.findHung([...byPath.keys()]);
  for (const path of hung) store.unreadable(path, new Error('its drive does not answer'));
  // Which project a session was in is unrecorded. Unless one holds all that share the database, it is unknown.
  return Array.from(byPath, ([path, sharers]) => ({
    path,
    cwd: sharers.find(({ cwd }) => sharers.every((other) => kit.isWithin(other.cwd, cwd)))?.cwd,
  })).filter(({ path }) => !hung.has(path));
}

/** A database has no tables until Crush has started up, and the ledger of its migrations comes first. */
const OWN_TABLES =
  "SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('goose_db_version', 'sqlite_sequence')";
/** A reply grows in its own row, without touching its session's. */
const SESSIONS = `SELECT id, parent_session_id, title, message_count, cost, updated_at,
  (SELECT octet_length(parts) FROM messages WHERE session_id = sessions.id ORDER BY rowid DESC LIMIT 1) AS last_size
  FROM sessions`;

function sessions({ path, cwd }: SessionDatabase): kit.SessionRow[] {
  if (kit.query(path, OWN_TABLES).length === 0) return [];
  return kit.query(path, SESSIONS).map((row) => ({
    id: asText(row.id) ?? '',
    modified: endOf(row.updated_at),
    stamp: [row.updated_at, row.message_count, row.last_size, row.cost].join(':'),
    known: {
      cwd,
      title: asText(asText(row.title)?.replace(PLACEHOLDER_TITLE, '')),
      parent: asText(row.parent_session_id),
    },
  }));
}

const sessionRow = ({ id, path }: Source): Fields =>
  kit.query(path, 'SELECT * FROM sessions WHERE id = ?', id)[0] ?? {};

// The messages

interface CrushMessage extends kit.StoredMessage {
  created: number | undefined;
  updated: number | undefined;
  parts(type: string): Fields[];
}

const MESSAGES: kit.MessageTable<CrushMessage> = {
  // Many messages share a second.
  table: () => ({ name: 'messages', order: ['rowid'] }),
  decode(row) {
    const [created, updated] = [timeOf(row.created_at), timeOf(row.updated_at)];
    const all = asObjects(kit.parseJson(row.parts));
    const parts = (type: string): Fields[] =>
      all.filter((part) => part.type === type).map(({ data }) => asObject(data));
    const events = (): Event[] =>
      row.is_summary_message ? [{ type: 'compaction', time: created }] : eventsOf(row.role, parts, created);
    return {
      role: row.role,
      model: asText(row.model),
      time: kit.latestOf(created, updated),
      created,
      updated,
      parts,
      events,
      turnEnd: () => turnEndOf(row.role, parts),
    };
  },
};

/** By the reason for which a reply finished. Any other leaves the turn open. */
const TURN_ENDS = new Map<unknown, kit.TurnEnd>([
  ['end_turn', 'done'],
  ['max_tokens', 'done'],
  ['error', 'failed'],
  ['canceled', 'interrupted'],
  ['permission_denied', 'interrupted'],
]);

function turnEndOf(role: unknown, parts: CrushMessage['parts']): kit.TurnEnd | null | undefined {
  if (role === 'assistant') return TURN_ENDS.get(parts('finish')[0]?.reason) ?? null;
  return role === 'user' && parts('shell_command').length === 0 ? null : undefined;
}

/** Crush makes an attachment of a paste that has more than ten lines. */
function pastedText({ Path, Data }: Fields): string | [] {
  return /^paste_\d+\.txt$/.test(asText(Path) ?? '') ? Buffer.from(asText(Data) ?? '', 'base64').toString() : [];
}

function eventsOf(role: unknown, parts: CrushMessage['parts'], time: number | undefined): Event[] {
  const text = kit.textOf(parts('text'));
  if (role === 'user')
    return kit.message('prompt', time, [text, ...parts('binary').flatMap(pastedText)].filter(Boolean).join('\n'));
  return [
    ...kit.message('reply', time, role === 'assistant' ? text : undefined),
    ...parts('tool_call').map(({ name, input, id }) => kit.toolCall(name, input, time, id)),
    ...parts('tool_result').map(({ tool_call_id, content, is_error }) => {
      // A shell command that fails is no error to Crush, which only adds a line to its output.
      const failed = is_error === true || /^Exit code [1-9]\d*$/m.test(asText(content) ?? '');
      return kit.toolResult(tool_call_id, asText(content), failed, time);
    }),
  ];
}

/** The token columns hold the last request alone. The cost is a running total, with that of the sub-agents in it. */
function usage(source: Source): Event[] {
  const { cost, parent_session_id, created_at } = sessionRow(source);
  const costUsd = asNumber(cost);
  if (!costUsd || parent_session_id) return [];
  const total = { type: 'usage', request: source.id, tokens: null, costUsd, time: timeOf(created_at) } as const;
  for (const { role, updated = total.time, model } of kit.latestMessages(MESSAGES, source))
    if (role === 'assistant') return [{ ...total, time: updated, model }];
  return [total];
}

/** The user may have seen the session earlier in the second that a turn ended. The database's last write tells more. */
function withTurnEnded(summary: kit.Summary, { path }: Source): kit.Summary {
  const written = statSync(`${path}-wal`, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const isSameSecond = Math.floor(written / SECOND) * SECOND === summary.lastUsed;
  return isSameSecond ? { ...summary, turnEnded: Math.floor(written) } : summary;
}

// The processes

const PROGRAM: kit.Program = {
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

/** What the log that a project's processes share says. It has no PIDs, and names only the sessions of `crush run`. */
interface Log {
  headless: { session: string; time: number }[];
  /** When each process started, of whatever kind. */
  starts: number[];
}

/** Reads back to a little before the first of these agents started. */
function readLog(path: string, agents: readonly Agent[]): Log {
  const log: Log = { headless: [], starts: [] };
  if (!existsSync(path)) return log;
  kit.withLines(path, (file) => {
    for (const line of file.tail()) {
      const record = line.record() ?? {};
      const [time, session] = [asTime(record.time), asText(record.session_id)];
      if (time === undefined) continue;
      if (!agents.some((agent) => isAfterStart(time + 5 * SECOND, agent))) return;
      if (record.msg === 'Initializing MCP clients') log.starts.push(time);
      if (record.msg === 'Created session for non-interactive run' && session) log.headless.push({ session, time });
    }
  });
  return log;
}

/** A descriptor names a process's database, and nothing names its session. So pairing is always an inference. */
async function claims(running: Running): Promise<(Claim | Hold)[]> {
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
  const log = readLog(`${dirname(path)}/logs/crush.log`, agents);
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

// The screen

const PERMISSION: kit.DialogShape = {
  kind: 'permission',
  box: /╭─{30,}╮/,
  top: /^╭/,
  asks: /^Permission Required/,
  foot: /←\/→ choose .*/,
  buttons: ['Allow', 'Allow for Session', 'Deny'],
  options: [
    { label: /^Allow$/, means: 'yes', keys: ['a'] },
    { label: /^Allow/, means: 'always', keys: ['s'] },
    { label: /^Deny$/, means: 'no', keys: ['d'] },
  ],
};

/** A command or an address follows the lines that name the tool, its directory and its purpose. */
const CONTENT = /^.*\n\s*Tool (?:bash|fetch)\n(?:.+\n)+\s+(\S[\s\S]*)/;

const terminal: kit.Terminal = {
  // The sides of a dialog, its scroll bar, and what begins the further lines of the input box.
  frame: /^│|(?:[┃│] )?│$|^ :::/,
  input: {
    // A blank line, but for the side bar.
    above: /^(?:$| {40})/,
    // The first line has a sign of its own in yolo mode. Attachments stand on a line before it.
    side: /^(?: {3}>| {2}\S| :::)/,
    prompt: /^(?: {3}> | {2}! {2}| +(?=\S))/,
    below: /^\n/,
    hint: /(Ready|Working|Br+|Pr+|Processing|Thinking|Yolo mode)[.!?]+|Ready for instructions/,
    showsCursor: true,
  },
  // A notice can take the place of the keys at the foot, and yolo mode that of the hint.
  working: /^(Working|Br+|Pr+|Processing|Thinking)[.!]+$|^ esc +(cancel|clear queue|press again)/m,
  queued: /\d+ Queued/,
  // It takes two, and one more to empty its queue first.
  interrupt: ['Escape', 'Escape', 'Escape'],
  commands: /^\s*(exit|quit)\s*$/,
  dialogs: [
    { ...PERMISSION, subject: CONTENT, foot: /←\/→ choose .* scroll/, scrolls: true },
    { ...PERMISSION, subject: CONTENT },
    { ...PERMISSION, subject: /^.*\n\s*Tool (?:write|edit|multiedit|view)\n(?:.+\n)+? *File +(.+(?:\n.+)*)/ },
    { ...PERMISSION, aboutCall: true, scrolls: true },
    {
      kind: 'other',
      top: /^ +╱{4}/,
      asks: /^Would you like to initialize this project\?/,
      foot: /ctrl\+c quit.*/,
      buttons: ['Yep!', 'Nope'],
      options: [
        { label: /^Yep/, keys: ['y'] },
        { label: /^Nope/, means: 'no', keys: ['n'] },
      ],
    },
  ],
};

const FIRST_WITH_RESUME = [0, 50, 0];

const reader = kit.sqliteStore({
  databases,
  sessions,
  // A copied project has the same sessions. The copy that has gone on since stands for them.
  prefer: 'latest',
  messages: MESSAGES,
  facts: (source) => ({ began: timeOf(sessionRow(source).created_at) }),
  usage,
  roots: { sessions: 'id' },
});

export const crush: Handler<Source, kit.SqliteTranscript> = {
  name: 'crush',
  command: 'crush',
  checked: { version: '0.46.1', how: 'run' },
  locate: (env) => env('CRUSH_GLOBAL_DATA') ?? `${env('XDG_DATA_HOME') ?? `${env('HOME')}/.local/share`}/crush`,
  pointAt: (dir) => ({ CRUSH_GLOBAL_DATA: dir }),
  ...reader,
  summarise: (source) => withTurnEnded(reader.summarise(source), source),
  recognise: kit.program(PROGRAM),
  claims,
  terminal,
  eventsVersion: 1,
  // Crush's own delete command leaves the sub-agents behind, and is not in every version.
  owns: (session) => ({ ...reader.owns(session), storeDir: dirname(session.source.path) }),

  async resume({ id, source }, { cwd, installedVersion }) {
    const version = await installedVersion();
    if (version && !kit.isAtLeast(version, FIRST_WITH_RESUME)) {
      throw new kit.Failure(
        `crush ${version.join('.')} cannot be started on a session: upgrade to 0.50, or run it in ${cwd} and press Ctrl-S`,
      );
    }
    const dataDir = dirname(source.path);
    const elsewhere = dataDir === usualDataDir(cwd) ? [] : ['--data-dir', dataDir];
    return { program: 'crush', args: ['--session', id, ...elsewhere] };
  },
};
