// Qwen Code. It descends from Gemini CLI, and shares nothing of its store.
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import type { Agent, Event, Fields, Hold, LineFile, Session, Source, Store, Summary } from '../src/kit/index.ts';
import * as kit from '../src/kit/index.ts';
import { asCount, asList, asNumber, asObject, asObjects, asText, asTime } from '../src/kit/index.ts';
import { terminal } from './qwen-terminal.ts';

// The store

/** Several directories can share one name. */
const folderNameOf = (cwd: string): string => cwd.replace(/[^a-zA-Z0-9]/g, '-');
const projectOf = ({ path }: Source): string => path.slice(0, path.lastIndexOf('/chats/'));
const sideFile = ({ path }: Source, suffix: string): string => path.replace(/jsonl$/, suffix);

/** Where the user has moved the projects to, away from the settings. */
function runtimeDirs({ env }: Store): string[] {
  const dir = kit.expandHome(env('QWEN_RUNTIME_DIR') ?? '', env('HOME') ?? '');
  return isAbsolute(dir) ? [resolve(dir)] : [];
}

const files = kit.fileStore({
  sessions: 'projects/*/chats/{id}.jsonl',
  archived: 'projects/*/chats/archive/{id}.jsonl',
  id: /\w[\w-]*/,
  otherDirs: runtimeDirs,
  subagents: (source) => [`${projectOf(source)}/subagents/${source.id}`, 'agent-{id}.jsonl'],
  // What was typed stays in the project's `logs.json`, which running agents rewrite.
  sideFiles: (source, store) => [
    ...['runtime.json', 'worktree.json', 'pr.json', 'ledger.jsonl'].map((suffix) => sideFile(source, suffix)),
    `${projectOf(source)}/subagents/${source.id}`,
    `${store.dir}/file-history/${source.id}`,
  ],
});

/** Directories can share a folder, so Qwen goes by the records' `cwd` as well. */
function move(session: Session, { cwd, relocate }: kit.MoveOptions, store: Store): kit.Rewrite {
  const { source } = session;
  const from = projectOf(source);
  const to = `${dirname(from)}/${folderNameOf(cwd)}`;
  const moved = files.owns(session, store).paths.filter((path) => kit.isWithin(path, from));
  return {
    files: [
      ...moved.map((path) => ({ path, to: to + path.slice(from.length) })),
      ...files.transcripts(source, store).map(({ path }) => ({ path, edit: kit.editField('cwd', relocate) })),
      { path: sideFile(source, 'runtime.json'), edit: kit.editField('work_dir', relocate) },
    ],
    markers: kit.copiesOf(`${from}/memory`, `${to}/memory`, store),
  };
}

// The records

const partsOf = ({ message }: Fields): Fields[] => asObjects(asObject(message).parts);
const isConversation = ({ type }: Fields): boolean => type === 'user' || type === 'assistant' || type === 'tool_result';
const modelOf = ({ type, model }: Fields): string | undefined => (type === 'assistant' ? asText(model) : undefined);
const payloadOf = (record: Fields, subtype: string): Fields =>
  asObject(record.subtype === subtype && record.systemPayload);
const nameOf = (record: Fields): string | undefined => asText(payloadOf(record, 'custom_title').customTitle);
const telemetryOf = (record: Fields): Fields => asObject(payloadOf(record, 'ui_telemetry').uiEvent);

/** What a person typed, also in the middle of a turn. Later parts are the contents of the files that it mentions. */
function typedPrompt(record: Fields): string | undefined {
  const { type, subtype, provenance = 'real_user', systemPayload } = record;
  const isTyped = subtype === 'mid_turn_user_message' || (subtype === undefined && provenance === 'real_user');
  if (type !== 'user' || !isTyped) return undefined;
  return asText(asObject(systemPayload).displayText) ?? asText(partsOf(record)[0]?.text);
}

function stepsOf(part: Fields, record: Fields, time: number | undefined): Event | Event[] {
  const { id, name, args, response } = asObject(part.functionCall ?? part.functionResponse);
  if (part.functionCall) return kit.toolCall(name, args, time, id);
  if (part.functionResponse) {
    const { output, error } = asObject(response);
    const failed = error !== undefined || asObject(record.toolCallResult).status === 'error';
    return kit.toolResult(id, asText(error) ?? asText(output), failed, time);
  }
  return record.type === 'assistant' && !part.thought ? kit.message('reply', time, asText(part.text)) : [];
}

/** The main file's telemetry has every request, the sub-agents' too. The counts on replies repeat it. */
function usageOf(record: Fields, time: number | undefined): Event[] {
  const event = telemetryOf(record);
  const request = asText(record.uuid);
  if (event['event.name'] !== 'qwen-code.api_response' || !request) return [];
  // Google's APIs count thoughts apart from the output, and the others within it.
  const isGoogle = event.auth_type === 'gemini' || event.auth_type === 'vertex-ai';
  const output = asCount(event.output_token_count) + (isGoogle ? asCount(event.thoughts_token_count) : 0);
  const tokens = kit.tokensFromTotalInput(event.input_token_count, output, event.cached_content_token_count);
  return [{ type: 'usage', time, request, copy: record.forkedFrom !== undefined, model: asText(event.model), tokens }];
}

/** A turn's own requests are numbered within their session, unlike an errand's or a sub-agent's. */
const TURN_REQUEST = /#{8}\d+$/;

/** A request that the user stops leaves no record, and so its turn seems to be open. */
function turnEnd(record: Fields): kit.TurnEnd | null | undefined {
  const { 'event.name': name, prompt_id, subagent_name } = telemetryOf(record);
  if (name === 'qwen-code.api_error' && !subagent_name && TURN_REQUEST.test(asText(prompt_id) ?? '')) return 'failed';
  if (!isConversation(record)) return undefined;
  if (record.type === 'assistant') return partsOf(record).some((part) => part.functionCall) ? null : 'done';
  return asObject(record.toolCallResult).status === 'cancelled' ? 'interrupted' : null;
}

const decoder: kit.Decoder = {
  timeOf: ({ timestamp }) => asTime(timestamp),
  isConversation,
  about: (record) => ({
    cwd: asText(record.cwd),
    title: nameOf(record),
    model: modelOf(record),
    branch: isConversation(record) ? (asText(record.gitBranch) ?? '') : undefined,
  }),
  decode(record, time) {
    if (record.subtype === 'chat_compression') return [{ type: 'compaction', time }];
    const steps = partsOf(record).flatMap((part) => stepsOf(part, record, time));
    return [...kit.message('prompt', time, typedPrompt(record)), ...steps, ...usageOf(record, time)];
  },
  follow(_transcript, { state }) {
    // The record before each prompt. A rewind names the one that it goes back to.
    const turns = [...asList(state.turns)];
    state.turns = turns;
    return ({ record, time, events }) => {
      const parent = asText(record.parentUuid) ?? null;
      if (events[0]?.type === 'prompt') turns.push(parent);
      const rewoundTo = record.subtype === 'rewind' ? turns.indexOf(parent) : -1;
      if (rewoundTo >= 0) events.unshift({ type: 'rewind', time, prompts: turns.splice(rewoundTo).length });
      const version = asText(record.version);
      if (version && version !== state.version) events.unshift({ type: 'facts', facts: { version } });
      state.version = version ?? state.version;
      return events;
    };
  },
  turnEnd,
  progress(record) {
    const end = turnEnd(record);
    if (end !== null) return end && { status: 'idle' };
    // A call that waits for approval and one that runs are recorded alike.
    return { status: record.type === 'assistant' ? 'unknown' : 'working' };
  },
};

/** Qwen writes a session's title again as its file grows, so that it stays within this much of the end. */
const TITLE_REACH = 64 * 1024;
const OWN_WORKTREE = /^(.+)\/\.qwen\/worktrees\/[^/]/;

function summarise(source: Source): Summary {
  return kit.withLines(source.path, (file) => {
    const first = kit.findRecord(file.head(), '"cwd"', (record) => (asText(record.cwd) ? record : undefined));
    if (!first && file.size > 0) throw new kit.NotUnderstood('no line is a record of a chat');
    const latest = kit.summariseTail(file, decoder, asTime(first?.timestamp));
    const name = kit.findRecord(file.tail(TITLE_REACH), '"custom_title"', nameOf);
    const cwd = directoryOf(source, asText(first?.cwd), latest.lastCwd);
    const forkedFrom = asText(asObject(first?.forkedFrom).sessionId);
    return {
      ...kit.inDirectory(latest, cwd),
      forkedFrom,
      title: name ?? latest.title,
      repo: OWN_WORKTREE.exec(cwd ?? '')?.[1],
    };
  });
}

/** /cd moves a session to the folder of another directory, and leaves its earlier records as they are. */
function directoryOf(source: Source, first: string | undefined, last: string | undefined): string | undefined {
  const folder = basename(projectOf(source));
  const isFiledUnder = (dir: string | undefined): boolean => dir !== undefined && folderNameOf(dir) === folder;
  if (isFiledUnder(last)) return last;
  if (isFiledUnder(first)) return first;
  const current = asText(kit.readOptionalObject(sideFile(source, 'runtime.json')).work_dir);
  return isFiledUnder(current) ? current : first;
}

// The processes

const PROGRAM: kit.Program = {
  path: /(^|\/)qwen$|\/qwen-code\/(dist\/)?(cli|cli-entry|index)\.js$/,
  runtime: 'node',
  valueOptions: `-p --prompt -i --prompt-interactive -m --model -r --resume -o --output-format --approval-mode
    --session-id --worktree`,
  flags: '-d --debug -y --yolo -s --sandbox',
  headless: '-p --prompt',
  restrictions: '-s --sandbox --core-tools --exclude-tools --allowed-mcp-server-names',
  helperCommands: 'auth board channel extensions hooks mcp review sandbox serve sessions update',
  helperOptions: '-l --list-extensions -v --version -h --help',
};
const recogniseProgram = kit.program(PROGRAM);

/**
 * Qwen relaunches itself twice, and marks the process that does the work. A launcher is given other arguments than its
 * child, so that it is no part of the agent and gets no signal: if it ended first, the shell would take back the
 * terminal, and the child would crash or hang in restoring it. Another user's marks cannot be read.
 */
function recognise(process: kit.Process): kit.Recognition | null {
  const found = recogniseProgram(process);
  const isLauncher = found && process.env('HOME') && !process.env('QWEN_CODE_NO_RELAUNCH') && !process.env('SANDBOX');
  return isLauncher ? { role: 'helper', args: process.argv } : found;
}

/** An entry also holds a token, which is not taken from it. */
function registry(store: Store): kit.RegistryEntry[] {
  return kit.pidFilesIn(store, `${store.dir}/sessions`, /^\d[\w-]*\.json$/).map(({ text, written }) => {
    const { sessionId, pid, procStart, pidNs, cwd } = kit.parseObject(text);
    const startTicks = Number(asText(procStart)?.match(/:(\d+)$/)?.[1]);
    const namespace = asNumber(pidNs) ? `pid:[${pidNs}]` : undefined;
    return { session: asText(sessionId), pid, startTicks, written, namespace, cwd: asText(cwd) };
  });
}

/** An editor's Qwen, or its server, locks the sessions that it writes. */
function writerLocks(running: kit.Running, store: Store): Hold[] {
  const roots = kit.unique([store.dir, ...runtimeDirs(store)]);
  const locks = roots.flatMap((root) => kit.pidFilesIn(store, `${root}/tmp/session-writer-locks`, /\.lock$/));
  return locks.flatMap(({ text, written }) => {
    const { state = 'active', session_id, pid } = kit.parseObject(text);
    return state === 'active' ? kit.holdByMarker(asText(session_id) ?? '', pid, written, running) : [];
  });
}

/** A headless run does not register. Its prompt is there from the start, so its session begins at once. */
function beginsWithPrompt({ args }: Agent): boolean {
  const takingValues = kit.wordsOf(`${PROGRAM.valueOptions} -e --extensions --include-directories --add-dir`);
  const hasPrompt = kit.hasOption(args, '-p', '--prompt') || kit.firstWordOf(args, takingValues) !== undefined;
  return hasPrompt && !kit.hasOption(args, '-c', '--continue', '-r', '--resume');
}

/** An interruption, a retry and a sub-agent's question are not in the records. */
const fromRecords: kit.StatusRule = async (pair, scene) => {
  const state = await kit.fromLastStep(decoder)(pair, scene);
  return state && { ...state, isGuess: true };
};

// Resuming

const USER_DECISIONS: readonly unknown[] = ['accept', 'reject', 'modify'];
const EDITING_TOOLS: readonly unknown[] = ['write_file', 'edit', 'replace', 'notebook_edit'];
/** Plan mode refuses these outright. About a command that it cannot judge, it asks as other modes do. */
const WRITING_COMMAND = /^(touch|mkdir|rm|mv|cp) [\w ./-]+$/;
const MODE_COMMAND = /^\/(plan|approval-mode)\b/;

/**
 * Qwen records no approval mode, and the one that it starts in asks for little. This is the most that a session can be
 * given: to ask if its last turn was seen to be free to make changes, else to plan.
 */
function safeMode(file: LineFile): 'default' | 'plan' {
  for (const line of file.tail()) {
    const record = line.record() ?? {};
    const call = telemetryOf(record);
    const command = asText(asObject(record.systemPayload).rawCommand) ?? '';
    if (typedPrompt(record) || MODE_COMMAND.test(command) || call.function_name === 'enter_plan_mode') break;
    if (isChange(call) && (call.success === true || USER_DECISIONS.includes(call.decision))) return 'default';
  }
  return 'plan';
}

function isChange({ function_name, function_args, subagent_name }: Fields): boolean {
  const command = function_name === 'run_shell_command' ? asText(asObject(function_args).command) : undefined;
  // A sub-agent can have a mode of its own.
  return !subagent_name && (EDITING_TOOLS.includes(function_name) || WRITING_COMMAND.test(command ?? ''));
}

function resumeOptions(session: Session, options: kit.ResumeOptions): string[] {
  const { id, source, hidden } = session;
  if (hidden === 'archived')
    throw new kit.Failure('qwen does not resume an archived session: unarchive it there first');
  kit.requireOwnDirectory(session, options, 'qwen');
  const model = kit.replayOption('-m', kit.lastRecord(source.path, '"model"', modelOf));
  return ['--resume', id, ...model, '--approval-mode', kit.withLines(source.path, safeMode)];
}

export const qwen: kit.Handler = {
  name: 'qwen',
  command: 'qwen',
  checked: { version: '0.24.4', how: 'run' },
  sessionVariable: 'QWEN_CODE_SESSION_ID',
  toolVariables: kit.wordsOf(`QWEN_CODE QWEN_CODE_AGENT_ID QWEN_CODE_LAUNCHER_PID QWEN_CODE_NO_RELAUNCH
    QWEN_CODE_PRIVATE_RELAUNCH_ENV_PROVENANCE QWEN_CODE_PROJECT_DIR QWEN_CODE_PROMPT_ID`),
  ...kit.storeDir('QWEN_HOME', '~/.qwen', 'QWEN_RUNTIME_DIR'),
  ...files,
  ...kit.jsonl(decoder),
  summarise,
  move,
  recognise,
  terminal,
  registered: (store) => registry(store).flatMap(({ session }) => session ?? []),
  claims: kit.claimsFrom({
    session: [
      kit.byRegistry(registry),
      kit.byArgument({ resume: '--resume -r', create: '--session-id', fork: '--fork-session' }),
      kit.byStart(decoder, beginsWithPrompt),
    ],
    // The title of an idle session that has a name says nothing.
    status: [kit.fromTitle({ '✳': 'blocked', '◐': 'working', 'Qwen - ': 'idle' }), fromRecords],
    holds: writerLocks,
  }),

  start({ file, prompt }) {
    // Qwen attaches only files of its workspace.
    const mention = `@${file.replace(/[^\w/.-]/g, '\\$&')}`;
    return { program: 'qwen', args: ['--include-directories', dirname(file), '-i', prompt(mention)] };
  },

  begin(options) {
    const { session, args } = kit.choosingId(options);
    const prompt = options.prompt ? [`--prompt-interactive=${options.prompt}`] : [];
    return { program: 'qwen', args: [...args, ...prompt], session };
  },

  resume: (session, options) => ({ program: 'qwen', args: resumeOptions(session, options) }),
  fork: (session, options) => ({ program: 'qwen', args: [...resumeOptions(session, options), '--fork-session'] }),
};
