// Kimi Code. Sessions of the older kimi-cli are listed once `kimi migrate` has imported them.
// It takes no first prompt. `kimi -p` and a resume would do, but would leave it running commands without asking.
import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Agent, Event, Fields, Pair, RecordEdit, Rewrite, State, Store, Summary } from '../src/kit/index.ts';
import * as kit from '../src/kit/index.ts';
import { asCount, asObject, asObjects, asText, asTime } from '../src/kit/index.ts';

// The store. A session is a folder, with a state file and a wire file for each of its agents.

interface KimiSource extends kit.Source {
  folder: string;
}

interface KimiTranscript extends kit.Transcript {
  /** When its session was forked. What is older is a copy. */
  forked?: number;
}

type KimiSession = kit.Session<KimiSource>;

const wireOf = (folder: string, agent = 'main'): string => `${folder}/agents/${agent}/wire.jsonl`;
const stateFile = (folder: string): Fields => kit.readOptionalObject(`${folder}/state.json`);
const subagentsOf = (folder: string, store: Store): string[] =>
  kit.listNames(store, `${folder}/agents`).filter((name) => name !== 'main');

/** The folders are scanned, since the paths in Kimi's index break when a home moves. */
function discover(store: Store, wanted: (id: string) => boolean): KimiSource[] {
  return kit.findPaths(store, store.dir, 'sessions/*/{id}', { id: /ses(sion)?_.*/, wanted }).flatMap((match) => {
    const source = kit.filesSource(store, match, [wireOf(match.path), `${match.path}/state.json`]);
    return source ? { ...source, folder: match.path } : [];
  });
}

function transcripts({ folder }: KimiSource, store: Store): KimiTranscript[] {
  const { forkedFrom, createdAt } = stateFile(folder);
  return [undefined, ...subagentsOf(folder, store)]
    .flatMap((subagent) => kit.fileTranscript(store, wireOf(folder, subagent), { subagent }))
    .map((transcript) => ({ ...transcript, forked: forkedFrom ? asTime(createdAt) : undefined }));
}

// The records. A wire file has each prompt three times and each reply twice. One form of each is read.

const CONVERSATION: readonly unknown[] = ['turn.prompt', 'turn.steer', 'context.append_loop_event'];

const timeOf = ({ time }: Fields): number | undefined => asTime(time);
/** Other records have the user's alias for the model. */
const modelOf = ({ type, model }: Fields): string | undefined => (type === 'llm.request' ? asText(model) : undefined);
const modeOf = ({ type, mode }: Fields): string | undefined =>
  type === 'permission.set_mode' ? asText(mode) : undefined;

function decode(record: Fields, time: number | undefined): Event[] {
  switch (record.type) {
    case 'turn.prompt':
    case 'turn.steer':
      return kit.message('prompt', time, typedPrompt(record));
    case 'context.append_loop_event':
      return loopSteps(asObject(record.event), time);
    case 'context.append_message':
      return importedSteps(asObject(record.message));
    case 'context.apply_compaction':
      return [{ type: 'compaction', time }];
    case 'context.undo':
      return [{ type: 'rewind', time, prompts: asCount(record.count) }];
    default:
      return [];
  }
}

/** What a person typed. A skill is recorded with its whole text, and its origin has the words that called it. */
function typedPrompt({ origin, input }: Fields): string | undefined {
  const { kind, trigger, skillName, skillArgs } = asObject(origin);
  if (kind === 'user') return kit.textOf(input);
  const isTypedSkill = kind === 'skill_activation' && trigger === 'user-slash';
  return isTypedSkill ? `/skill:${asText(skillName) ?? ''} ${asText(skillArgs) ?? ''}`.trim() : undefined;
}

function loopSteps({ type, part, name, args, toolCallId, result }: Fields, time: number | undefined): Event[] {
  if (type === 'content.part') return kit.message('reply', time, asText(asObject(part).text));
  if (type === 'tool.call') return [kit.toolCall(name, args, time, toolCallId)];
  const { output, isError } = asObject(result);
  return type === 'tool.result' ? [kit.toolResult(toolCallId, kit.textOf(output), isError === true, time)] : [];
}

/** What `kimi migrate` wrote, in protocol 1.0. It has no times. */
function importedSteps({ role, content, toolCalls, toolCallId, isError }: Fields): Event[] {
  if (role === 'tool') return [kit.toolResult(toolCallId, kit.textOf(content), isError === true)];
  if (role !== 'assistant') return [];
  const calls = asObjects(toolCalls).map((call) => {
    const called = asObject(call.function ?? call);
    return kit.toolCall(called.name, called.arguments, undefined, call.id);
  });
  return [...kit.message('reply', undefined, kit.textOf(content)), ...calls];
}

function follow({ forked }: KimiTranscript, { state }: kit.Reading): (decoded: kit.Decoded) => Event[] {
  return ({ record, time, events }) => {
    const { type, uuid } = asObject(record.event);
    if (type === 'step.begin') state.step = asText(uuid);
    state.model = modelOf(record) ?? state.model;
    const permissionMode = modeOf(record);
    if (permissionMode) return [{ type: 'facts', facts: { permissionMode, began: forked ?? time } }];
    if (record.type !== 'usage.record') return events;

    const { inputOther, output, inputCacheRead, inputCacheCreation } = asObject(record.usage);
    const tokens = kit.asTokens(inputOther, output, inputCacheRead, inputCacheCreation);
    // A request has no id, but the step before it has, and a copy keeps that and the time.
    const request = `${asText(state.step)} ${time}`;
    const copy = (time ?? Infinity) < (forked ?? 0);
    return [{ type: 'usage', time, request, copy, model: asText(state.model), tokens }];
  };
}

function progress({ type, id, kind, request }: Fields): kit.TurnProgress | undefined {
  if (type === 'turn.ended') return { status: 'idle' };
  if (type === 'turn.prompt') return { status: 'working' };
  if (type === 'interaction.resolved') return { answers: { id } };
  if (type !== 'interaction.request') return undefined;
  return { asks: { id, waitingFor: asText(asObject(request).action) ?? asText(kind) } };
}

const decoder: kit.Decoder<KimiTranscript> = {
  // The system prompt, the tools, and a mirror of each turn, which has its type last.
  skip: /^\{("type":"(profile\.bind|llm\.tools_snapshot)"|"message":)/,
  isConversation: ({ type }) => CONVERSATION.includes(type),
  about: (record) => ({ model: modelOf(record) }),
  timeOf,
  decode,
  follow,
  progress,
};

/** /new makes a session at once, and it can stay empty. */
function summarise({ folder, path }: KimiSource, store: Store): Summary {
  const { cwd, title, lastPrompt, archived, forkedFrom, createdAt } = stateFile(folder);
  const readTail = (file: kit.LineFile): Summary => kit.summariseTail(file, decoder, asTime(createdAt));
  const latest: Summary = path === wireOf(folder) ? kit.withLines(path, readTail) : { hidden: 'empty' };
  // A fork of an untitled session is named after the other's id, which says less than a prompt.
  const name = title === `Fork: ${asText(forkedFrom)}` ? undefined : asText(title);
  return {
    ...latest,
    cwd: asText(cwd) ?? workspaceRootOf(folder, store),
    forkedFrom: asText(forkedFrom),
    title: name ?? latest.title ?? asText(lastPrompt),
    hidden: archived === true ? 'archived' : name ? undefined : latest.hidden,
  };
}

function workspaceRootOf(folder: string, store: Store): string | undefined {
  const { workspaces } = kit.readOptionalObject(`${store.dir}/workspaces.json`);
  return asText(asObject(asObject(workspaces)[basename(dirname(folder))]).root);
}

// The processes. Kimi keeps no registry and wipes its arguments, which leaves its terminal's title and its writes.

/** The terminal's title while there is no session, or one without a title. */
const UNTITLED = 'Kimi Code';
const TITLE_LENGTH = 32;
const PROMPT = '"type":"turn.prompt"';
const STEP = '"type":"context.append_loop_event"';

/** The time of the last record that has `needle`. A file's own time will not do, since a restore moves it. */
function lastTime(folder: string, needle: string): number | undefined {
  return existsSync(wireOf(folder)) ? kit.lastRecord(wireOf(folder), needle, timeOf, kit.SUMMARY_REACH) : undefined;
}

/** What a session is doing, if this agent runs it. */
function stateIn(folder: string, agent: Agent, store: Store): State {
  // A turn can be too long to read back to its prompt.
  const main = kit.lastState(wireOf(folder), decoder, agent) ?? { status: lastTime(folder, STEP) ? 'working' : 'idle' };
  const subagents = main.status === 'working' ? subagentsOf(folder, store) : [];
  // Nobody can prompt while a question is open, so one from before the last prompt is no longer asked.
  const prompted = (subagents.length > 0 && lastTime(folder, PROMPT)) || 0;
  const sincePrompt: kit.ProgressReader = {
    ...decoder,
    progress: (record) => ((timeOf(record) ?? Infinity) < prompted ? { status: 'idle' } : progress(record)),
  };
  const states = subagents.map((name) => kit.lastState(wireOf(folder, name), sincePrompt, agent));
  return states.find((state) => state?.status === 'blocked') ?? main;
}

/** A title outlasts the Kimi that set it, so it counts only for a session that was written since this one started. */
function isShownBy(agent: Agent, { cwd, source: { folder } }: KimiSession): boolean {
  const shown = agent.title?.trim();
  if (cwd !== agent.cwd || !shown || shown === UNTITLED) return false;
  const { title, updatedAt } = stateFile(folder);
  if (asText(title)?.trim().slice(0, TITLE_LENGTH).trim() !== shown) return false;
  const written = kit.latestOf(lastTime(folder, '"time"'), asTime(updatedAt)) ?? 0;
  return kit.isAfterStart(written, agent) && !kit.isSilentSince(lastTime(folder, PROMPT) ?? 0, agent);
}

const byTitle: kit.PairingRule<KimiSource> = async (agents, { written }) => {
  const sessions = await written();
  return agents.flatMap((agent): Pair | [] => {
    const shown = kit.only(sessions.filter((session) => isShownBy(agent, session)));
    return shown ? { agent, session: shown.id, match: 'inferred', evidence: 'terminal title' } : [];
  });
};

/** For a session that has had no turn, its making stands in. */
function lastTurnOf({ hidden, source: { folder } }: KimiSession, agent: Agent, store: Store): kit.Turn | undefined {
  if (agent.title === UNTITLED) return undefined;
  const { lastPrompt, createdAt } = stateFile(folder);
  const isMidTurn = stateIn(folder, agent, store).status !== 'idle';
  // Only the terminal interface records a last prompt. A run of `kimi -p` is gone once its turn has ended.
  if (hidden !== 'empty' && lastPrompt === undefined && !isMidTurn) return undefined;
  const prompted = lastTime(folder, PROMPT);
  const active = kit.latestOf(prompted, lastTime(folder, STEP)) ?? asTime(createdAt) ?? 0;
  return { prompted: prompted ?? active, active, isMidTurn };
}

const fromWires: kit.StatusRule<KimiSource> = async ({ agent, session }, { store, written }) => {
  const folder = (await written()).find(({ id }) => id === session)?.source.folder;
  return folder ? stateIn(folder, agent, store) : undefined;
};

// Moving and compacting

function workspaceOf(cwd: string): string {
  const trim = (text: string): string => text.replace(/^-+|-+$/g, '');
  const path = cwd.replaceAll('\\', '/');
  const name = basename(path).toLowerCase();
  const slug = trim(trim(name.replace(/[^a-z0-9._-]+/g, '-')).slice(0, 40));
  return `wd_${/^\.{0,2}$/.test(slug) ? 'workspace' : slug}_${kit.newHash().update(path).digest('hex').slice(0, 12)}`;
}

const editWires = (folder: string, store: Store, edit: RecordEdit): kit.FileChange[] =>
  kit.listNames(store, `${folder}/agents`).map((agent) => ({ path: wireOf(folder, agent), edit }));

function move({ id, source: { folder } }: KimiSession, { cwd }: kit.MoveOptions, store: Store): Rewrite {
  const workspace = workspaceOf(cwd);
  const to = `${store.dir}/sessions/${workspace}/${id}`;
  const state: RecordEdit = {
    apply(record, replace) {
      replace(record, 'cwd', cwd);
      for (const [name, agent] of Object.entries(asObject(record.agents)))
        replace(asObject(agent), 'homedir', `${to}/agents/${name}`);
    },
  };
  // Kimi refuses to load an agent that is bound to another workspace than its session's.
  const binding: RecordEdit = {
    concerns: ({ opening }) => opening.includes('"runtime.set_binding"'),
    apply(record, replace) {
      if (record.type === 'runtime.set_binding') replace(record, 'workspaceId', workspace);
    },
  };
  return {
    files: [{ path: folder, to }, { path: `${folder}/state.json`, edit: state }, ...editWires(folder, store, binding)],
    // Its index reads a session that it knows again only when told to.
    staleMarks: [`${store.dir}/sessions/.index-dirty/${id}.0`],
  };
}

const CUTTING: RecordEdit = {
  concerns: kit.isLong,
  apply(record, replace) {
    const event = asObject(record.event);
    if (event.type === 'tool.result') kit.cutOutput(asObject(event.result), 'output', replace);
    kit.cutImages(record.input, replace);
    // The mirror of a turn wraps its messages once more.
    const message = asObject(asObject(record.message).message ?? record.message);
    if (message.role === 'tool') kit.cutOutput(message, 'content', replace);
    else if (message.role === 'user') kit.cutImages(message.content, replace);
  },
};

export const kimi: kit.Handler<KimiSource, KimiTranscript> = {
  name: 'kimi',
  command: 'kimi',
  checked: { version: '2.1.0', how: 'run' },
  ...kit.storeDir('KIMI_CODE_HOME', '~/.kimi-code'),
  discover,
  summarise,
  transcripts,
  move,
  compact: ({ source }, _context, store) => ({ files: editWires(source.folder, store, CUTTING) }),
  // Kimi passes over a line of its index whose folder is gone. Its own delete leaves the input history too.
  owns: ({ source }) => ({ paths: [source.folder] }),
  recognise: kit.program({ path: /(^|\/)kimi(-code)?$/, runtime: 'node', headless: '-p --prompt' }),
  claims: kit.claimsFrom({
    session: [byTitle, kit.bySoleWriter(lastTurnOf), kit.withoutSession],
    status: [fromWires],
    // A tool's command runs in a process session of its own, and survives Kimi.
    leavesTools: true,
  }),

  *events(transcript, reading) {
    if (transcript.forked && reading.offset === 0) yield { type: 'facts', facts: { began: transcript.forked } };
    yield* kit.jsonl(decoder).events(transcript, reading);
  },

  fork(session, options) {
    kit.requireOwnDirectory(session, options, 'kimi');
    return {
      copy: { program: 'kimi', args: ['fork', session.id, '--yes'] },
      idIn: (output) => /^Forked to (\S+)/m.exec(output)?.[1],
    };
  },

  resume(session, options) {
    kit.requireOwnDirectory(session, options, 'kimi');
    const { path, folder } = session.source;
    const mode = path === wireOf(folder) && kit.lastRecord(path, '"permission.set_mode"', modeOf);
    const warning = mode === 'auto' ? 'this session is in Never Ask mode, as `kimi -p` leaves one' : undefined;
    return { program: 'kimi', args: ['--session', session.id], warning };
  },
};
