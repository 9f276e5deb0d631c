// Amp, written from its formats up to September 2026. Since March 2026 it keeps threads on its server, and logs here.
// Its own `threads delete` is never used: that deletes on the server, for good. It takes a prompt only when headless.
import { basename, dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Agent, Event, Fields, Hold, Pair, Reading, Source, Store, Summary } from '../src/kit/index.ts';
import * as kit from '../src/kit/index.ts';
import { asNumber, asObject, asObjects, asText, asTime, isObject } from '../src/kit/index.ts';

// The store

interface AmpSource extends kit.FileSource {
  log?: Source;
  /** Our own copy of its export. */
  fetched?: Source;
}

interface AmpTranscript extends kit.Transcript {
  files: string[];
}

const logsOf = ({ env }: Store): string => `${env('XDG_CACHE_HOME') ?? `${env('HOME')}/.cache`}/amp/logs/threads`;

function filesIn(store: Store, folder: string, pattern: string, wanted?: (id: string) => boolean): Source[] {
  const matches = kit.findPaths(store, folder, pattern, { id: /T-[\w-]+/, wanted });
  return matches.flatMap(({ id, path }) => kit.fileSource(store, id, path) ?? []);
}

function discover(store: Store, wanted: (id: string) => boolean): AmpSource[] {
  const stored = filesIn(store, store.dir, 'threads/{id}.json', wanted);
  const logs = new Set(filesIn(store, logsOf(store), '{id}.log', wanted));
  const fetched = new Set(filesIn(store, store.fetchDir, '{id}.json', wanted));
  return Array.from(kit.groupBy([...stored, ...logs, ...fetched], ({ id }) => id).values(), (files) => ({
    ...kit.combineSources(files),
    log: files.find((file) => logs.has(file)),
    fetched: files.find((file) => fetched.has(file)),
  }));
}

/** A thread's log tells of each change that this machine saw. One with no log is from a build that kept it all here. */
function fetches(sources: readonly AmpSource[], store: Store): kit.Fetch[] {
  const lastChange = ({ path, modified }: Source): number => {
    try {
      return lastActivity(path) ?? modified;
    } catch (error) {
      store.unreadable(path, error);
      return modified;
    }
  };
  return sources
    .filter(({ log, fetched }) => log && (!fetched || lastChange(log) >= fetched.modified))
    .map(({ id }) => ({ name: `${id}.json`, command: { program: 'amp', args: ['threads', 'export', id] } }));
}

// A thread's log. It has times, states and tool calls, and no prompts, replies or tokens.

const loggedAt = (record: Fields = {}): number | undefined => asTime(record['@timestamp']);

/** The last dated entry that mentions `needle`. */
function lastEntry(log: string, needle: string): Fields | undefined {
  return kit.lastRecord(log, needle, (record) => (loggedAt(record) ? record : undefined), kit.SUMMARY_REACH);
}

/** When the thread last moved. The other entries are about the connection. */
function lastActivity(log: string): number | undefined {
  const timeOf = (line: kit.Line): number | undefined =>
    line.includes('"[observer] ') ? loggedAt(line.record()) : undefined;
  return kit.withLines(log, (file) => kit.latestTimeIn(file, timeOf));
}

function* loggedCalls(log: string, reading: Reading): Generator<Event> {
  for (const line of kit.unreadLines(log, reading)) {
    const record = line.includes('onToolLease') ? line.record() : undefined;
    const { toolName, args } = asObject(record?.data);
    if (toolName) yield kit.toolCall(toolName, args, loggedAt(record));
  }
}

// A thread as one JSON document: what old builds stored, and what `amp threads export` prints.

const ENDED_BADLY: readonly unknown[] = ['error', 'cancelled', 'rejected-by-user'];

/** The latest revision among a thread's files. Nothing if there is only its log to go by. */
function readThread(files: readonly string[]): Fields | undefined {
  const documents = files.filter((path) => path.endsWith('.json')).map((path) => kit.parseObject(kit.readText(path)));
  const threads = documents.filter(({ messages }) => Array.isArray(messages));
  if (threads.length === 0 && documents.length === files.length) throw new kit.NotUnderstood('not an Amp thread');
  return threads.sort((a, b) => (asNumber(a.v) ?? 0) - (asNumber(b.v) ?? 0)).at(-1);
}

function directoryOf(uri: unknown): string | undefined {
  try {
    return fileURLToPath(asText(uri) ?? '');
  } catch {
    return undefined;
  }
}

const threads = kit.document({
  read(thread: Fields) {
    const records = asObjects(thread.messages);
    const { trees, platform } = asObject(asObject(thread.env).initial);
    const [tree] = asObjects(trees);
    const summary = {
      cwd: directoryOf(tree?.uri),
      title: asText(thread.title),
      model: records.map(({ usage }) => asText(asObject(usage).model)).findLast(Boolean),
      branch: asText(asObject(tree?.repository).ref)?.match(/^refs\/heads\/(.+)/)?.[1],
      parent: asText(thread.mainThreadID),
      contextWindow: records.map(({ usage }) => asNumber(asObject(usage).maxInputTokens)).findLast(Boolean),
      ...cutShort(records.at(-1)),
    };
    const { client, clientVersion } = asObject(platform);
    const facts = { began: asTime(thread.created), version: asText(clientVersion), origin: originOf(asText(client)) };
    return { id: asText(thread.id), records, summary, facts };
  },
  timeOf: ({ meta, usage }) => asTime(asObject(meta).sentAt) ?? asTime(asObject(usage).timestamp),
  kinds: kit.kinds(
    `user assistant info parent text image thinking redacted_thinking tool_use server_tool_use tool_result summary
    manual_bash_invocation program program_output`,
    ({ role, content }) => [role, ...asObjects(content).map(({ type }) => type)],
  ),
  decode(item, time, thread, index) {
    const blocks = asObjects(item.content);
    const typed = isFromPerson(item) ? kit.textOf(blocks.filter(isShownText)) : undefined;
    const steps = blocks.flatMap((block) => stepsOf(block, item, time));
    return [...kit.message('prompt', time, typed), ...steps, ...usageOf(item, `${thread.id} ${index}`, time)];
  },
});

/** Such as "CLI", "CLI Execute Mode" or "VS Code". */
function originOf(client = ''): kit.Origin | undefined {
  if (/execute mode/i.test(client)) return 'headless';
  return /\bCLI\b/.test(client)
    ? 'terminal'
    : /VS ?Code|JetBrains|Cursor|Windsurf/i.test(client)
      ? 'editor'
      : undefined;
}

/** Other threads send messages in the user's name. */
const isFromPerson = ({ role, meta }: Fields): boolean =>
  role === 'user' && !asObject(meta).fromAggman && !asObject(meta).fromExecutorThreadID;

/** Tool results are the user's messages too. */
const isShownText = ({ type, hidden }: Fields): boolean => type === 'text' && !hidden;

/** What the last message says of a turn that did not end in a whole reply. */
function cutShort({ state, content }: Fields = {}): Pick<Summary, 'lastTurn'> {
  const { type } = asObject(state);
  const statuses = [type, ...asObjects(content).map(({ run }) => asObject(run).status)];
  if (statuses.includes('cancelled') || statuses.includes('rejected-by-user')) return { lastTurn: 'interrupted' };
  if (type === 'error') return { lastTurn: 'failed' };
  return type === undefined || type === 'complete' ? {} : { lastTurn: undefined };
}

function stepsOf(block: Fields, { role }: Fields, time: number | undefined): Event | Event[] {
  if (block.type === 'text' && role === 'assistant') return kit.message('reply', time, asText(block.text));
  if (block.type === 'tool_use') return kit.toolCall(block.name, block.input, time, block.id);
  if (block.type === 'summary') return { type: 'compaction', time };
  if (block.type !== 'tool_result') return [];
  const { status = 'done', result, error, reason } = asObject(block.run);
  // A call that still runs, or waits for the user, has such a block too.
  if (status !== 'done' && !ENDED_BADLY.includes(status)) return [];
  const { exitCode, success } = asObject(result);
  const failed = status !== 'done' || success === false || (asNumber(exitCode) ?? 0) !== 0;
  return kit.toolResult(block.toolUseID, outputOf(result) ?? asText(asObject(error).message ?? reason), failed, time);
}

/** Each tool has a shape of its own. A picture that was read is no text. */
function outputOf(result: unknown): string | undefined {
  if (Array.isArray(result)) return asText(result.flatMap((item) => outputOf(item) ?? []).join('\n'));
  if (!isObject(result)) return asText(result);
  if (result.isImage || result.type === 'image') return undefined;
  const texts = [result.output, result.content, result.diff, result.summary, result.text];
  return texts.some((text) => typeof text === 'string') ? texts.map(asText).find(Boolean) : kit.jsonOf(result);
}

/** The `usageLedger` of some old files only repeats what the messages say. */
function usageOf({ protocolMessageID, usage }: Fields, place: string, time: number | undefined): Event[] {
  if (!isObject(usage)) return [];
  const { inputTokens, outputTokens, cacheReadInputTokens, cacheCreationInputTokens } = usage;
  const tokens = kit.asTokens(inputTokens, outputTokens, cacheReadInputTokens, cacheCreationInputTokens);
  // Older messages are only numbered. A fork's copy of one has the same time and counts.
  const request = asText(protocolMessageID) ?? [asText(usage.timestamp) ?? place, ...Object.values(tokens)].join(' ');
  return [{ type: 'usage', time, request, model: asText(usage.model), tokens }];
}

function summarise({ files, log, fetched }: AmpSource): Summary {
  const thread = readThread(files);
  const summary = thread ? threads.summarise(thread) : {};
  if (!log) return summary;
  // A thread may have gone on since it was exported.
  const hidden = summary.hidden && lastEntry(log.path, 'onMessageAdded') ? undefined : summary.hidden;
  const active = lastActivity(log.path);
  const lastTurn = (active ?? 0) > (fetched?.modified ?? summary.lastUsed ?? 0) ? undefined : summary.lastTurn;
  return { ...summary, hidden, lastTurn, lastUsed: kit.latestOf(summary.lastUsed, active) };
}

// The processes

/** An open thread keeps logging, so its log is among the latest. */
const LATEST_LOGS = 32;
const BUSY = ['working', 'streaming', 'tool_use', 'running_tools', 'compacting'];

const continues = (args: readonly string[]): boolean => args.includes('continue') || args.includes('c');
const isRunner = ({ args }: Agent): boolean => kit.hasOption(args, '--no-tui');

const PROGRAM: kit.Program = {
  path: /(^|\/)amp(\.exe)?$|\/@(sourcegraph\/amp|ampcode\/cli)\/(dist\/main|bin\/amp)\.js$/,
  runtime: 'node',
  valueOptions: '-x --execute -m --mode -l --label --visibility --settings-file --mcp-config --log-level --log-file',
  headless: '-x --execute',
  helperOptions: '--no-tui -V --version -h --help',
  // A text editor, written in Rust, goes by the same name.
  isNamesake: (process) => process.executable()?.includes('/.cargo/') === true,
  // Amp takes no prompt and no path, so any other first word is one of its other commands.
  isHelper(args, process) {
    const command = kit.commandOf(args, PROGRAM);
    const opensThread = command === undefined || (/^(threads|t)$/.test(command) && continues(args));
    return !opensThread || process.env('BUN_BE_BUN') !== undefined;
  },
};

/** One process hosts several threads. The last that it wrote to is on its screen, and any other may still be at work. */
function threadsOf(agent: Agent, latestFirst: readonly Source[]): (Pair | Hold)[] {
  const open = kit.openFilesOf(agent);
  const isOpen = ({ id }: Source): boolean => open.some((file) => file.endsWith(`/logs/threads/${id}.log`));
  const isWriter = ({ path, modified }: Source): boolean => {
    const entry = kit.isAfterStart(modified, agent) ? lastEntry(path, '"pid"') : undefined;
    return kit.agentWith(entry?.pid, [agent]) !== undefined && kit.isAfterStart(loggedAt(entry) ?? 0, agent);
  };
  const own = latestFirst.filter((log) => isOpen(log) || isWriter(log));
  return own.map((log, at) => {
    const state = stateIn(log.path, agent);
    const isRow = state.status === 'working' || state.status === 'blocked' || (at === 0 && !isRunner(agent));
    if (!isRow) return { session: log.id, held: `may still be open in PID ${agent.process.pid}`, certain: true };
    const evidence = isOpen(log) ? 'open thread log' : 'PID in thread log';
    return { agent, session: log.id, match: isOpen(log) ? 'exact' : 'inferred', evidence, ...state };
  });
}

/** A killed process leaves its last state behind, so only what this one logged counts. */
function stateIn(log: string, agent: Agent): kit.State {
  const entry = lastEntry(log, '[observer] onAgentState');
  const state = (kit.isAfterStart(loggedAt(entry) ?? 0, agent) && asText(entry?.subtype)) || '';
  if (/^awaiting.approval$/.test(state)) return { status: 'blocked', waitingFor: 'permission' };
  return { status: state === 'idle' ? 'idle' : BUSY.includes(state) ? 'working' : 'unknown' };
}

function namedThread(agent: Agent): string | undefined {
  return continues(agent.args) && !isRunner(agent) ? agent.args.find((arg) => /^T-[\w-]+$/.test(arg)) : undefined;
}

/** The log names its writer, whatever that is called. */
function heldByWriter({ id, path }: Source, running: kit.Running): Hold[] {
  try {
    const entry = lastEntry(path, '"pid"');
    return kit.holdByMarker(id, entry?.pid, loggedAt(entry), running);
  } catch {
    // Listing the store reports the file.
    return [];
  }
}

export const amp: kit.Handler<AmpSource, AmpTranscript> = {
  name: 'amp',
  command: 'amp',
  checked: { version: '0.0.1785203600', how: 'format' },
  sessionVariable: 'AMP_CURRENT_THREAD_ID',
  locate: (env) => `${env('XDG_DATA_HOME') ?? `${env('HOME')}/.local/share`}/amp`,
  otherDirs: (store) => [logsOf(store), store.fetchDir],
  discover,
  summarise,
  fetches,
  eventsVersion: 1,
  lookalikes: (store) => kit.filesUnder(store, `${store.dir}/threads`, /\.json$/),
  recognise: kit.program(PROGRAM),
  resume: ({ id }) => ({ program: 'amp', args: ['threads', 'continue', id] }),
  owns: (session) => ({
    paths: kit.family(session).flatMap(({ source }) => source.files),
    caveat: "is only hidden on this machine: the thread stays on Amp's server",
  }),

  pointAt(dir) {
    if (basename(dir) !== 'amp') throw new kit.Failure(`Amp can only use a store named amp, and ${dir} is not`);
    return { XDG_DATA_HOME: dirname(dir) };
  },

  transcripts({ path, stamp, files }) {
    const isStored = files.some((file) => file.endsWith('.json'));
    const lacks = 'has its conversation on Amp\'s server: get it with "agentps index --fetch amp"';
    return [{ key: '', path, stamp, files, lacks: isStored ? undefined : lacks }];
  },

  *events({ files }, reading) {
    const thread = readThread(files);
    if (thread) yield* threads.events(thread, reading);
    else for (const log of files.filter((path) => path.endsWith('.log'))) yield* loggedCalls(log, reading);
  },

  claims(running, store) {
    const logs = filesIn(store, logsOf(store), '{id}.log').sort((a, b) => b.modified - a.modified);
    return kit.claimsFrom({
      hosts: (helper) => (isRunner(helper) ? 'shared' : undefined),
      session: [(agents) => agents.flatMap((agent) => threadsOf(agent, logs)), kit.byArgument(namedThread)],
      holds: () => logs.slice(0, LATEST_LOGS).flatMap((log) => heldByWriter(log, running)),
    })(running, store);
  },
};
