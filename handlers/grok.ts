// xAI's Grok CLI, written from the format of 1.0.6.
// Its own `sessions delete` is never used: that removes the server's copy too, for good.
import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Event, Fields, LineFile, Reading, Session, Source, Store, Summary } from '../src/kit/index.ts';
import * as kit from '../src/kit/index.ts';
import { asCount, asList, asNumber, asObject, asObjects, asText, asTime, isObject } from '../src/kit/index.ts';

// The store

interface GrokSource extends Source {
  folder: string;
  /** For a sub-agent, the folder of the session that started it. */
  parentFolder?: string;
}

const USUAL_RETENTION_DAYS = 30;

const summaryFile = (folder: string): Fields => kit.readOptionalObject(`${folder}/summary.json`);

/** Each session's folder, by id. They are grouped by their percent-encoded directory. */
function sessionFolders(store: Store): Map<string, string> {
  const folders = new Map<string, string>();
  for (const group of kit.listNames(store, `${store.dir}/sessions`)) {
    const directory = `${store.dir}/sessions/${group}`;
    for (const entry of kit.listDirectory(store, directory)) {
      if (!entry.isFile()) folders.set(entry.name, `${directory}/${entry.name}`);
    }
  }
  return folders;
}

function discover(store: Store, wanted: (id: string) => boolean): GrokSource[] {
  const folders = sessionFolders(store);
  const ids = new Set([...folders.keys()].filter(wanted));
  const parents = new Map<string, string>();
  const sources: GrokSource[] = [];
  for (const id of ids) {
    const folder = folders.get(id);
    const source = folder && sourceIn(folder, id, store);
    if (!source) continue;
    sources.push(source);
    for (const child of childrenOf(source, store)) {
      ids.add(child);
      parents.set(child, id);
    }
  }
  return sources.map((source) => {
    const parent = parents.get(source.id);
    return parent ? { ...source, parentFolder: folders.get(parent), known: { parent } } : source;
  });
}

function sourceIn(folder: string, id: string, store: Store): GrokSource | null {
  const fileOf = (name: string): Source | null => kit.fileSource(store, id, `${folder}/${name}`);
  const summary = fileOf('summary.json');
  if (!summary) return null;
  const history = fileOf('updates.jsonl') ?? fileOf('chat_history.jsonl');
  return { ...kit.combineSources(history ? [history, summary] : [summary]), folder };
}

/** Only the parent records the tie. A record that was copied along with a session names the original. */
function childrenOf({ id, folder }: GrokSource, store: Store): string[] {
  const directory = `${folder}/subagents`;
  return (existsSync(directory) ? kit.listNames(store, directory) : []).flatMap((name) => {
    const { child_session_id, parent_session_id = id } = kit.readOptionalObject(`${directory}/${name}/meta.json`);
    return (parent_session_id === id && asText(child_session_id)) || [];
  });
}

function owns(session: Session<GrokSource>, store: Store): kit.Belongings {
  const isLoggedIn = existsSync(`${store.dir}/auth.json`);
  return {
    // A folder is a session once it has its summary, so that is the file to restore last.
    paths: kit.family(session).flatMap(({ source }) => [`${source.folder}/summary.json`, source.folder]),
    caveat: isLoggedIn ? "goes only from this machine: any copy on xAI's server stays" : undefined,
  };
}

/** No value turns the sweep off. The file may hold API keys, so only this one setting is taken from it. */
function retention({ dir }: Store): kit.Retention {
  const path = `${dir}/config.toml`;
  const days = /^\s*(?:storage\.)?cleanup_ttl_days\s*=\s*([\d_]+)/m.exec(kit.readOptional(path))?.[1];
  return {
    days: Number(days?.replaceAll('_', '')) || USUAL_RETENTION_DAYS,
    remedy: `set cleanup_ttl_days = 36500 under [storage] in ${path}`,
  };
}

// The records. updates.jsonl keeps all that happened, and chat_history.jsonl is what the model sees.

interface Update {
  kind: unknown;
  body: Fields;
  meta: Fields;
  time: number | undefined;
}

const hasUpdates = (path: string): boolean => path.endsWith('/updates.jsonl');

function updateOf(record: Fields = {}): Update {
  const params = asObject(record.params);
  const body = asObject(params.update);
  // A fork stamps the lines that it copies anew, and leaves the agent's own time as it was.
  const time =
    asTime(asObject(params._meta).agentTimestampMs) ?? asTime((asNumber(record.timestamp) ?? 0) * kit.SECOND);
  return { kind: body.sessionUpdate, body, meta: asObject(body._meta), time };
}

const chunkOf = ({ body }: Update): string => kit.textOf([body.content]) ?? '';

function queryIn(text: string): string | undefined {
  return /<user_query>([\s\S]*)<\/user_query>/.exec(text)?.[1]?.trim();
}

/** One block of a prompt, if a person typed it. What is typed during a turn comes wrapped. */
function typedChunk(update: Update): string | undefined {
  const { kind, meta } = update;
  if (kind !== 'user_message_chunk' || meta.hideFromScrollback || meta.hostTurn) return undefined;
  const text = chunkOf(update);
  return asText(meta.promptIndex === undefined ? (queryIn(text) ?? text) : text);
}

function typedInChat({ type, content, synthetic_reason }: Fields): string | undefined {
  return type === 'user' && !synthetic_reason ? queryIn(kit.textOf(content) ?? '') : undefined;
}

interface GrokTranscript extends kit.Transcript {
  parentFolder?: string;
}

/**
 * These are read whole: a reading that went on from the middle of a reply would split a word, or a secret.
 * Whether a sub-agent's usage counts is settled in its parent's file.
 */
function transcripts({ path, stamp, parentFolder }: GrokSource, store: Store): GrokTranscript[] {
  const parent = parentFolder && kit.statFile(store, `${parentFolder}/updates.jsonl`);
  return [{ key: '', path, stamp: parent ? `${stamp}+${kit.stampOf(parent)}` : stamp, parentFolder }];
}

function* events({ path, parentFolder }: GrokTranscript, reading: Reading): Generator<Event> {
  const folder = dirname(path);
  yield { type: 'facts', facts: { began: asTime(summaryFile(folder).created_at) } };
  if (!hasUpdates(path)) {
    for (const line of kit.unreadLines(path, reading)) yield* fromChat(line.record() ?? {});
    return;
  }
  const isBilledElsewhere = parentFolder !== undefined && isBilledByParent(basename(folder), parentFolder);
  for (const event of fromUpdates(path, reading)) if (event.type !== 'usage' || !isBilledElsewhere) yield event;
}

/** A message comes as a run of lines: a prompt block by block, and a reply in pieces of any size. */
function* fromUpdates(path: string, reading: Reading): Generator<Event> {
  const { state } = reading;
  let open: kit.Message | undefined;
  const close = (): Event[] => {
    const closed = open ? kit.message(open.type, open.time, open.text) : [];
    open = undefined;
    return closed;
  };
  for (const line of kit.unreadLines(path, reading)) {
    const update = updateOf(line.record());
    const { kind, meta, time } = update;
    const typed = typedChunk(update);
    state.model = asText(meta.modelId) ?? state.model;
    if (kind === 'agent_message_chunk') {
      if (open?.type !== 'reply') yield* close();
      open ??= { type: 'reply', time, text: '' };
      open.text += chunkOf(update);
    } else if (typed) {
      // For each prompt that stands, the index of its turn. One that was typed during a turn has none of its own.
      const turns = asList(state.turns);
      const turn = asNumber(meta.promptIndex) ?? turns.at(-1) ?? 0;
      if (open?.type === 'prompt' && meta.promptIndex === turns.at(-1)) open.text += `\n${typed}`;
      else {
        yield* close();
        open = { type: 'prompt', time, text: typed };
        state.turns = [...turns, turn];
      }
    } else {
      const others = otherEvents(update, `${path} ${line.offset}`, state);
      if (others.length > 0 || kind === 'turn_completed') yield* close();
      yield* others;
    }
  }
  yield* close();
}

function otherEvents(update: Update, place: string, state: Reading['state']): Event[] {
  const { kind, body, meta, time } = update;
  if (kind === 'turn_completed') return usageOf(update, place, asText(state.model));
  if (kind === 'tool_call')
    return [kit.toolCall(asObject(meta['x.ai/tool']).name ?? body.title, body.rawInput, time, body.toolCallId)];
  if (kind === 'tool_call_update' && (body.status === 'completed' || body.status === 'failed')) {
    const text = kit.textOf(asObjects(body.content).map(({ content }) => content));
    return [kit.toolResult(body.toolCallId, text, body.status === 'failed', time)];
  }
  if (kind !== 'rewind_marker') return [];
  const turns = asList(state.turns);
  const kept = turns.filter((turn) => (asNumber(turn) ?? 0) < (asNumber(body.target_prompt_index) ?? Infinity));
  state.turns = kept;
  return kept.length < turns.length ? [{ type: 'rewind', time, prompts: turns.length - kept.length }] : [];
}

function* fromChat(record: Fields): Generator<Event> {
  const text = kit.textOf(record.content);
  yield* kit.message('prompt', undefined, typedInChat(record));
  if (record.type === 'assistant') yield* kit.message('reply', undefined, text);
  for (const call of asObjects(record.tool_calls)) yield kit.toolCall(call.name, call.arguments, undefined, call.id);
  if (record.type === 'tool_result') yield kit.toolResult(record.tool_call_id, text, false);
}

/** A turn's tokens, model by model. A fork's copy of the turn keeps its prompt id. */
function usageOf({ body, time }: Update, fallbackId: string, lastModel: string | undefined): kit.Usage[] {
  if (!isObject(body.usage)) return [];
  const split = Object.entries(asObject(body.usage.modelUsage));
  const parts = split.length > 0 ? split : [[lastModel, body.usage] as const];
  return parts.map(([model, counts]) => {
    const { inputTokens, outputTokens, cachedReadTokens, cacheCreationTokens } = asObject(counts);
    const tokens = kit.tokensFromTotalInput(inputTokens, asCount(outputTokens), cachedReadTokens, cacheCreationTokens);
    return { type: 'usage', time, request: `${asText(body.prompt_id) ?? fallbackId} ${model}`, model, tokens };
  });
}

/** A turn's usage includes that of the sub-agents which finished within it. Otherwise it is marked incomplete. */
function isBilledByParent(child: string, parentFolder: string): boolean {
  const path = `${parentFolder}/updates.jsonl`;
  if (!existsSync(path)) return false;
  return kit.withLines(path, (file) => {
    let turn: unknown;
    for (const line of file.head(Infinity)) {
      if (!line.includes(turn === undefined ? '"subagent_spawned"' : '"turn_completed"')) continue;
      const { kind, body } = updateOf(line.record());
      if (kind === 'subagent_spawned' && body.child_session_id === child) turn = body.parent_prompt_id;
      if (kind === 'turn_completed' && body.prompt_id === turn)
        return isObject(body.usage) && !body.usage.usageIsIncomplete;
    }
    return false;
  });
}

// The summary

const isSubagent = ({ session_kind }: Fields): boolean => asText(session_kind)?.startsWith('subagent') === true;

function summarise({ path, folder }: GrokSource): Summary {
  const about = kit.parseJson(kit.readText(`${folder}/summary.json`));
  if (!isObject(about)) throw new kit.NotUnderstood('its summary.json is not a JSON object');
  const named = asText(about.generated_title) ?? asText(about.session_summary);
  const { title, hidden }: Summary = named ? { title: named } : kit.withLines(path, (file) => fromHistory(file, path));
  return {
    cwd: asText(asObject(about.info).cwd),
    title,
    model: asText(about.current_model_id),
    branch: asText(about.head_branch),
    repo: asText(about.source_workspace_dir)?.replace(/(?<=.)\/$/, ''),
    lastUsed: lastUsedOf(about, path),
    lastTurn: hasUpdates(path) ? kit.withLines(path, lastTurnIn) : undefined,
    forkedFrom: isSubagent(about) ? undefined : asText(about.parent_session_id),
    hidden: (about.hidden ?? isSubagent(about)) ? 'archived' : hidden,
  };
}

/** The summary has the time of the last write, even one that a wrong clock has dated. */
function lastUsedOf(about: Fields, path: string): number | undefined {
  const stated = asTime(about.last_active_at) ?? asTime(about.updated_at);
  const timeOf = (line: kit.Line): number | undefined =>
    line.includes('_message_chunk"') ? updateOf(line.record()).time : undefined;
  const read = (file: LineFile): number | undefined => kit.latestTimeIn(file, timeOf, asTime(about.created_at));
  return kit.latestOf(stated, hasUpdates(path) ? kit.withLines(path, read) : undefined);
}

const TURN_ENDS = new Map<unknown, kit.TurnEnd>([
  ['cancelled', 'interrupted'],
  ['error', 'failed'],
]);

/** Old builds do not record the end of a turn. */
function lastTurnIn(file: LineFile): kit.TurnEnd | undefined {
  for (const line of file.tail()) {
    const { kind, body } = updateOf(line.record());
    if (kind === 'turn_completed') return TURN_ENDS.get(body.stop_reason) ?? 'done';
    if (/_chunk$|^tool_call$/.test(asText(kind) ?? '')) break;
  }
  return undefined;
}

/** Every launch makes a session, whether or not a prompt follows. */
function fromHistory(file: LineFile, path: string): Summary {
  const title = hasUpdates(path) ? lastPrompt(file) : kit.findRecord(file.tail(), '<user_query>', typedInChat);
  if (title === undefined) kit.requireRecords(file);
  return { title, hidden: title === undefined && file.size <= kit.SUMMARY_REACH ? 'empty' : undefined };
}

/** The last prompt that stands. If all were withdrawn, the last of those. */
function lastPrompt(file: LineFile): string | undefined {
  const blocks: string[] = [];
  let withdrawnFrom = Infinity;
  let withdrawn: string | undefined;
  for (const line of file.tail()) {
    const update = updateOf(
      line.includes('"user_message_chunk"') || line.includes('"rewind_marker"') ? line.record() : {},
    );
    if (blocks.length > 0 && update.kind !== 'user_message_chunk') break;
    withdrawnFrom = Math.min(withdrawnFrom, asNumber(update.body.target_prompt_index) ?? Infinity);
    const text = typedChunk(update);
    // One that was typed during a turn has no index, and any later rewind may have taken it.
    if ((asNumber(update.meta.promptIndex) ?? Number.MAX_SAFE_INTEGER) >= withdrawnFrom) withdrawn ??= text;
    else if (text) blocks.unshift(text);
  }
  return asText(blocks.join('\n')) ?? withdrawn;
}

// The processes

const OWN_EXECUTABLE = /\/\.?grok(-[^/]*)?( \(deleted\))?$/;
const OTHER_PACKAGE = /\/node_modules\/(?!.*@xai-official\/)/;

const PROGRAM: kit.Program = {
  path: /(^|\/)(grok|agent|grok-(\d|linux)[\w.-]*)$/,
  runtime: 'node',
  valueOptions: '-p --single -r --resume -s --session-id -m --model --cwd --permission-mode',
  headless: '-p --single',
  restrictions: '--permission-mode=plan',
  helperCommands: `agent completions doctor du export inspect leader login logout mcp memory models plugin sessions
    setup share trace update version workspace worktree wrap`,
  helperOptions: '-v -V --version -h --help',
  // Cursor installs an `agent` too, and unrelated npm packages a `grok`.
  isNamesake(process, args) {
    const path = process.argv.at(-args.length - 1) ?? '';
    const isOtherAgent = basename(kit.unpackaged(path)) === 'agent' && !OWN_EXECUTABLE.test(process.executable() ?? '');
    return isOtherAgent || OTHER_PACKAGE.test(kit.realPath(path));
  },
};

function registry({ dir }: Store): kit.RegistryEntry[] {
  const entries = asObjects(kit.parseJson(kit.readOptional(`${dir}/active_sessions.json`)));
  return entries.map(({ session_id, pid, cwd, opened_at }) => ({
    session: asText(session_id),
    pid,
    written: asTime(opened_at),
    cwd: asText(cwd),
  }));
}

/** A headless run does not register, and has its session's event log open. */
function sessionOfLog(path: string): string | undefined {
  const isEventLog = /\/sessions\/[^/]+\/[^/]+\/events\.jsonl$/.test(path);
  return isEventLog && !isSubagent(summaryFile(dirname(path))) ? basename(dirname(path)) : undefined;
}

const PROGRESS = new Map<unknown, kit.TurnProgress>([
  ['turn_started', { status: 'working' }],
  ['turn_ended', { status: 'idle' }],
  ['permission_requested', { asks: { waitingFor: 'permission' } }],
  ['permission_resolved', { answers: {} }],
]);
const EVENT_LOG: kit.ProgressReader = {
  timeOf: ({ ts }) => asTime(ts) ?? 0,
  progress: ({ type }) => PROGRESS.get(type),
};

function fromEventLog({ agent, session }: kit.Pair, { store }: kit.Scene): kit.State {
  const groups = kit.findPaths(store, store.dir, 'sessions/*');
  const log = groups.map(({ path }) => `${path}/${session}/events.jsonl`).findLast((path) => existsSync(path));
  if (!log) return { status: 'idle' };
  // A turn can be too long to read back to its start.
  const isLong = (kit.statFile(store, log)?.size ?? 0) > kit.SUMMARY_REACH;
  return kit.lastState(log, EVENT_LOG, agent) ?? { status: isLong ? 'working' : 'idle' };
}

// Compacting

const CUTTING_UPDATES: kit.RecordEdit = {
  concerns: kit.isLong,
  apply(record, replace) {
    const { kind, body } = updateOf(record);
    const isOutput = kind === 'tool_call_update';
    for (const item of isOutput ? asObjects(body.content) : kind === 'user_message_chunk' ? [body] : []) {
      const block = asObject(item.content);
      if (block.type === 'text' && isOutput) kit.cutOutput(block, 'text', replace);
      else if (block.type === 'image' && kit.isBulky(block))
        replace(item, 'content', { type: 'text', text: kit.IMAGE_MARK });
    }
  },
};

const CUTTING_CHAT: kit.RecordEdit = {
  concerns: kit.isLong,
  apply(record, replace) {
    if (record.type === 'tool_result') kit.cutOutput(record, 'content', replace);
    else if (record.type === 'user') kit.cutImages(record.content, replace);
  },
};

function compact(session: Session<GrokSource>): kit.Rewrite {
  const files = kit.family(session).flatMap(({ source }) => [
    { path: `${source.folder}/updates.jsonl`, edit: CUTTING_UPDATES },
    { path: `${source.folder}/chat_history.jsonl`, edit: CUTTING_CHAT },
  ]);
  return { files };
}

function reopen({ id, source, lastUsed }: Session<GrokSource>, store: Store, ...options: string[]): kit.Resumption {
  // The sweep at start-up goes file by file, and some are as old as the session.
  const began = asTime(summaryFile(source.folder).created_at) ?? lastUsed;
  const mayPrune = Date.now() - began > retention(store).days * kit.DAY;
  return { program: 'grok', args: ['--resume', id, ...options], mayPrune };
}

export const grok: kit.Handler<GrokSource, GrokTranscript> = {
  name: 'grok',
  command: 'grok',
  checked: { version: '1.0.6', how: 'format' },
  ...kit.storeDir('GROK_HOME', '~/.grok'),
  discover,
  summarise,
  retention,
  owns,
  compact,
  events,
  transcripts,
  // Someone who follows the conversation wants each piece of a reply as it comes.
  lineage: ({ path, stamp }) => [{ key: '', path, stamp, appendOnly: hasUpdates(path) }],
  recognise: kit.program(PROGRAM),
  claims: kit.claimsFrom({
    hosts({ args }) {
      if (kit.commandOf(args, PROGRAM) !== 'agent') return undefined;
      return args.includes('leader') ? 'shared' : 'own';
    },
    session: [
      kit.byRegistry(registry),
      kit.byOpenFile('open event log', sessionOfLog),
      kit.byArgument({ resume: '-r --resume', create: '-s --session-id', fork: '--fork-session' }),
    ],
    status: [fromEventLog],
  }),
  registered: (store) => registry(store).flatMap(({ session }) => session ?? []),
  begin: ({ prompt, args }) => ({ program: 'grok', args: [...args, ...kit.asPlainWord(prompt)] }),
  start: ({ prompt }) => ({ program: 'grok', args: [prompt()] }),
  resume: (session, _options, store) => reopen(session, store),
  fork: (session, _options, store) => reopen(session, store, '--fork-session'),
};
