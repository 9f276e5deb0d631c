// GitHub Copilot CLI. It was run with a provider of the user's own, and not signed in.
// A session is a folder. It has a transcript from its first prompt on, and is no session before that.
import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Agent, Event, Fields, Hold, Pair, Source, Store, Summary, TurnProgress } from '../src/kit/index.ts';
import * as kit from '../src/kit/index.ts';
import { asCount, asList, asNumber, asObject, asText, asTime } from '../src/kit/index.ts';
import { terminal } from './copilot-terminal.ts';

// The store

const workspaceOf = (transcript: string): string => `${dirname(transcript)}/workspace.yaml`;

const TABLES_BY_SESSION = `SELECT tables.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
  WHERE tables.type = 'table' AND columns.name = 'session_id'`;

/** Copilot's search index repeats the conversation, and nothing in it cascades. A session resumes without it. */
function indexRows(id: string, store: Store): kit.RowGroup[] {
  const database = `${store.dir}/session-store.db`;
  if (!kit.statFile(store, database)) return [];
  const tables = kit.query(database, TABLES_BY_SESSION).flatMap(({ name }) => asText(name) ?? []);
  const roots = [{ table: 'sessions', column: 'id' }, ...tables.map((table) => ({ table, column: 'session_id' }))];
  return [{ database, roots: roots.map((root) => ({ ...root, values: [id] })), expendable: true }];
}

/** A key at the margin, the rest of its line, and the indented or empty lines after it. */
const YAML_ENTRY = /^(\w+): *([^\n]*)((?:\n(?: [^\n]*)?(?![^\n]))*)/gm;

/** workspace.yaml is one flat mapping of scalars, which is too little YAML to load a parser for in every listing. */
export function readWorkspace(path: string): Record<string, string | undefined> {
  const entries = kit.readOptional(path).replaceAll('\r\n', '\n').matchAll(YAML_ENTRY);
  return Object.fromEntries(Array.from(entries, ([, key, first = '', rest = '']) => [key, scalar(first, rest)]));
}

/** Lines are joined with spaces, even those of a block: only a title has several. */
function scalar(first: string, rest: string): string | undefined {
  const isBlock = /^[|>]/.test(first);
  const text = (isBlock ? rest : first + rest).trim().replace(/ *\n\s*/g, ' ');
  if (isBlock) return asText(text);
  if (text.startsWith("'")) return asText(text.slice(1, -1).replaceAll("''", "'"));
  if (text.startsWith('"')) return asText(kit.parseJson(text) ?? text.slice(1, -1));
  return text === 'null' || text === '~' ? undefined : asText(text);
}

// The records

const CONVERSATION = /^(user\.message|assistant\.message|tool\.execution_)/;
const AT_REST = /^(abort|session\.(start|resume|error|shutdown|task_complete))$/;

const isConversation = ({ type }: Fields): boolean => CONVERSATION.test(asText(type) ?? '');
/** Sub-agents write into their parent's transcript. */
const isDelegated = ({ agentId }: Fields): boolean => Boolean(agentId);

/** A plan is in an argument that means something else to other tools. */
const callOf: typeof kit.toolCall = (name, input, time, call) =>
  kit.toolCall(name, name === 'exit_plan_mode' ? { plan: asObject(input).summary } : input, time, call);

function decode(record: Fields, time: number | undefined): Event[] {
  const data = asObject(record.data);
  if (isDelegated(record)) return [];
  switch (record.type) {
    case 'session.start':
      return [{ type: 'facts', facts: { version: asText(data.copilotVersion), began: asTime(data.startTime) } }];
    case 'session.mode_changed':
      return [{ type: 'facts', facts: { permissionMode: asText(data.newMode) } }];
    case 'session.compaction_complete':
      return data.success === false ? [] : [{ type: 'compaction', time }];
    case 'user.message': {
      // A message with another `source` came from an agent, a skill or Copilot itself.
      const { content, source = 'user', isAutopilotContinuation } = data;
      return source === 'user' && !isAutopilotContinuation ? kit.message('prompt', time, asText(content)) : [];
    }
    case 'assistant.message':
      return kit.message('reply', time, asText(data.content));
    case 'tool.execution_start':
      return [callOf(data.toolName, data.arguments, time, data.toolCallId)];
    case 'tool.execution_complete': {
      const text = asText(asObject(data.result).content) ?? asText(asObject(data.error).message);
      const failed = data.success === false || (asNumber(asObject(data.shellExecution).exitCode) ?? 0) !== 0;
      return [kit.toolResult(data.toolCallId, text, failed, time)];
    }
    default:
      return [];
  }
}

/** A fork copies records with their ids. The totals in `session.shutdown` only repeat these. */
function usageOf({ type, id, data }: Fields, time: number | undefined, session: string): Event[] {
  const request = asText(id);
  if (type !== 'session.usage_record' || !request) return [];
  const { accounting, model, inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens } = asObject(
    asObject(data).usage,
  );
  const tokens = kit.tokensFromTotalInput(inputTokens, asCount(outputTokens), cacheReadTokens, cacheWriteTokens);
  const copy = (asObject(accounting).sourceSessionId ?? session) !== session;
  return [{ type: 'usage', time, request, copy, model: asText(model), tokens }];
}

/** What Copilot calls a turn is one request. It stops after one that asked for no tool. */
function progress(record: Fields, notes: Record<string, unknown>): TurnProgress | undefined {
  const type = asText(record.type) ?? '';
  const { requestId, toolCallId, toolName, toolRequests, permissionRequest } = asObject(record.data);
  if (type === 'permission.completed') return { answers: { id: requestId } };
  if (type === 'tool.execution_complete') return { answers: { id: toolCallId } };
  if (type === 'permission.requested')
    return { asks: { id: requestId, call: asObject(permissionRequest).toolCallId, waitingFor: 'permission' } };
  if (toolName === 'ask_user') return { asks: { id: toolCallId, waitingFor: 'an answer' } };
  if (toolName === 'exit_plan_mode') return { asks: { id: toolCallId, waitingFor: 'approval of its plan' } };
  if (isDelegated(record)) return undefined;

  if (AT_REST.test(type)) return { status: 'idle' };
  if (type === 'assistant.turn_end') notes.hasTurnEnded = true;
  if (type === 'assistant.message' && asList(toolRequests).length > 0) return { status: 'working' };
  const isOfTurn = ['assistant.message', 'assistant.turn_start', 'user.message'].includes(type);
  return isOfTurn ? { status: notes.hasTurnEnded ? 'idle' : 'working' } : undefined;
}

function turnEnd(record: Fields): kit.TurnEnd | null | undefined {
  const { type, data } = record;
  if (isDelegated(record)) return undefined;
  if (type === 'abort') return 'interrupted';
  if (type === 'session.error') return 'failed';
  if (type === 'session.task_complete') return 'done';
  if (type === 'assistant.message') return asList(asObject(data).toolRequests).length === 0 ? 'done' : null;
  return isConversation(record) ? null : undefined;
}

/** The calls of the open turn that have no result. Events leave out those of sub-agents. */
function openCalls(path: string): kit.ToolCall[] {
  return kit.withLines(path, (file) => {
    const ended = new Set<unknown>();
    const calls: kit.ToolCall[] = [];
    for (const line of file.tail()) {
      const record = /^\{"type":"(tool\.execution_|abort|session\.resume)/.test(line.opening)
        ? line.record()
        : undefined;
      const { toolName, toolCallId, arguments: input } = asObject(record?.data);
      if (record?.type === 'abort' || record?.type === 'session.resume') break;
      if (record?.type === 'tool.execution_complete') ended.add(toolCallId);
      if (record?.type !== 'tool.execution_start' || ended.has(toolCallId)) continue;
      calls.unshift(callOf(toolName, input, asTime(record.timestamp), toolCallId));
    }
    return calls.filter(({ activity }) => activity !== 'delegating');
  });
}

const decoder: kit.Decoder = {
  // System messages are most of a transcript's bytes.
  skip: /^\{"type":"system\.message"/,
  timeOf: ({ timestamp }) => asTime(timestamp),
  isConversation,
  decode,
  progress,
  turnEnd,
  follow({ path }) {
    const session = basename(dirname(path));
    return ({ record, time, events }) => [...events, ...usageOf(record, time, session)];
  },
  about(record) {
    const { cwd, context, model } = asObject(record.data);
    if (record.type === 'session.context_changed') return { cwd: asText(cwd) };
    if (record.type === 'session.resume') return { cwd: asText(asObject(context).cwd) };
    return isConversation(record) && !isDelegated(record) ? { model: asText(model) } : {};
  },
};

/** A summary needs only the conversation, the ends of turns and the changes of directory. */
const SUMMARY_SKIP =
  /^\{"type":"(?!(user|assistant)\.message|tool\.execution_|abort|session\.(resume|context_changed|error|task_complete))/;

/** A request that a fork has copied names the session that made it. */
function ownerOfRequest(line: kit.Line, session: string): string | null | undefined {
  if (!line.opening.startsWith('{"type":"session.usage_record"')) return undefined;
  const { accounting } = asObject(asObject(line.record()?.data).usage);
  const owner = asText(asObject(accounting).sourceSessionId) ?? session;
  return owner === session ? null : owner;
}

function summarise({ id, path }: Source): Summary {
  const { cwd, branch, name } = readWorkspace(workspaceOf(path));
  return kit.withLines(path, (file) => {
    const first = kit.findRecord(file.head(), '"session.start"', (record) => record);
    const latest = kit.summariseTail(file, { ...decoder, skip: SUMMARY_SKIP }, asTime(first?.timestamp), name);
    if (!first && !latest.lastUsed && file.size > 0) throw new kit.NotUnderstood('not a Copilot transcript');
    const { context, selectedModel } = asObject(first?.data);
    return {
      ...kit.inDirectory(latest, cwd ?? asText(asObject(context).cwd)),
      branch: branch ?? asText(asObject(context).branch),
      model: latest.model ?? asText(selectedModel),
      forkedFrom: kit.lastCopiedFrom(file, (line) => ownerOfRequest(line, id)),
    };
  });
}

// The processes

const HOLD_FILE = /^(.*)\/session-state\/([^/]+)\/inuse\.\d+\.hold$/;
const IN_USE = /^inuse\.(\d+)\.(lock|hold)$/;
const LOG_FILE = /\/process-\d+-\d+\.log$/;
const FOREGROUND = /^\S+ \[INFO\] (Unr|R)egistering foreground session: ([\w-]+)$/;

/**
 * A process keeps a file open in the folder of each session that it has loaded. Those files outlive a SIGKILL, so only
 * a descriptor makes a session live. The one that /fork or /clear left may stay loaded, and is a row only while busy.
 */
function loadedSessions(agent: Agent, store: Store): (Pair | Hold)[] {
  const files = kit.openFilesOf(agent);
  const held = files.flatMap((path) => HOLD_FILE.exec(path)?.[2] ?? []);
  const shown = foregroundSession(files.find((path) => LOG_FILE.test(path)));
  return kit.unique([...held, ...(shown ? [shown] : [])]).map((session) => {
    const path = `${store.dir}/session-state/${session}/events.jsonl`;
    const state = kit.lastState(path, decoder, agent);
    const offScreen = shown !== undefined && shown !== session;
    if (offScreen && state?.status === 'idle')
      return { session, held: `is still loaded in PID ${agent.process.pid}`, certain: true };
    const evidence = held.includes(session) ? 'open in-use file' : 'its own log';
    const asked = state?.status === 'blocked' && { openCalls: openCalls(path) };
    return { agent, session, match: 'exact', evidence, offScreen, ...state, ...asked };
  });
}

/** A fork can be on screen with no in-use file. Only the process's own log tells of that one. */
function foregroundSession(log: string | undefined): string | undefined {
  if (!log || !existsSync(log)) return undefined;
  return kit.withLines(log, (file) => {
    for (const line of file.tail()) {
      const [, verb, session] = FOREGROUND.exec(line.opening) ?? [];
      if (session) return verb === 'R' ? session : undefined;
    }
    return undefined;
  });
}

/** A program that embeds Copilot, or has another name, leaves the same files. Finding them means listing every folder. */
function lockedSessions(running: kit.Running, store: Store): Hold[] {
  if (!running.thorough && running.agents.length + running.helpers.length === 0) return [];
  return kit
    .findPaths(store, store.dir, 'session-state/{id}')
    .flatMap(({ id, path }) =>
      kit
        .pidFilesIn(store, path, IN_USE)
        .flatMap(({ name, written }) => kit.holdByMarker(id, IN_USE.exec(name)?.[1], written, running)),
    );
}

export const copilot: kit.Handler = {
  name: 'copilot',
  command: 'copilot',
  checked: { version: '1.0.102', how: 'run' },
  sessionVariable: 'COPILOT_AGENT_SESSION_ID',
  toolVariables: ['COPILOT_CLI', 'COPILOT_CLI_BINARY_VERSION', 'COPILOT_CLI_RESOLVED_DIST_DIR'],
  ...kit.storeDir('COPILOT_HOME', '~/.copilot'),
  ...kit.fileStore({ sessions: 'session-state/{id}/events.jsonl', companions: (path) => [workspaceOf(path)] }),
  ...kit.jsonl(decoder),
  summarise,
  owns: ({ id, source }, store) => ({ paths: [source.path, dirname(source.path)], rows: indexRows(id, store) }),
  recognise: kit.program({
    path: /(^|\/)copilot$/,
    runtime: 'node',
    headless: '-p --prompt',
    restrictions: '--deny-tool --deny-url --available-tools --excluded-tools --disable-mcp-server --disallow-temp-dir',
    helperOptions: '-v --version -h --help --acp --server --headless',
    // No subcommand is a session. That also rules out AWS's tool of the same name.
    isHelper: ([first = '']) => /^[^-]/.test(first),
    storeOf: (process) => process.openFiles().flatMap((path) => HOLD_FILE.exec(path)?.[1] ?? [])[0],
  }),
  terminal,
  claims: kit.claimsFrom({
    hosts: () => 'shared',
    session: [(agents, { store }) => agents.flatMap((agent) => loadedSessions(agent, store))],
    holds: lockedSessions,
  }),
  start: ({ file, prompt }) => ({ program: 'copilot', args: ['--add-dir', dirname(file), '-i', prompt(file)] }),

  begin(options) {
    const { session, args } = kit.choosingId(options);
    return { program: 'copilot', args: options.prompt ? [...args, `--interactive=${options.prompt}`] : args, session };
  },

  resume({ id, source, cwd }, options) {
    // Plan mode allows less than the default, and must not be lost. Autopilot allows more, and is not asked for.
    const mode = kit.lastRecord(source.path, '"session.mode_changed"', ({ data }) => asObject(data).newMode);
    return {
      program: 'copilot',
      args: [`--resume=${id}`, ...(mode === 'plan' ? ['--plan'] : [])],
      warning: options.cwd === cwd ? undefined : `copilot goes back to ${cwd} where it can: use /cwd there to move on`,
    };
  },
};
