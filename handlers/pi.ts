// The pi coding agent. It reads session formats 1 to 3.
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import type { Agent, Event, Fields, FileSource, LineFile, Pair, Running, Session, Store } from '../src/kit/index.ts';
import * as kit from '../src/kit/index.ts';
import { asCount, asNumber, asObject, asObjects, asText, asTime, isAfterStart, SECOND } from '../src/kit/index.ts';

// The store

/** A time, which an imported file may lack, and the id. */
const FILE_NAME = /^(?:(\d{4}-\d\d-\d\dT[\d-]+Z)_)?([^.].*)\.jsonl$/;

/** The one folder for all projects, if the user has set one. A relative one differs by project, and cannot be found. */
function flatDirs({ dir, env }: Store): string[] {
  const setting =
    env('PI_CODING_AGENT_SESSION_DIR') ?? asText(kit.readOptionalObject(`${dir}/settings.json`).sessionDir);
  const path = kit.expandHome(setting ?? '', env('HOME') ?? '');
  return isAbsolute(path) ? [resolve(path)] : [];
}

/** An id from --session-id is unique only in its project. Sessions that share one are told apart by their times. */
function discover(store: Store, wanted: (id: string) => boolean): FileSource[] {
  const filesIn = (folder: string): { path: string; id: string; time: string }[] =>
    kit.listNames(store, folder).flatMap((name) => {
      const [, time = '', id] = FILE_NAME.exec(name) ?? [];
      return id ? { path: `${folder}/${name}`, id, time } : [];
    });
  const folders = kit.listNames(store, `${store.dir}/sessions`).map((name) => `${store.dir}/sessions/${name}`);
  const flat = flatDirs(store).filter((dir) => !folders.some((folder) => kit.realPath(folder) === kit.realPath(dir)));
  // The flat folder may hold other programs' files too.
  const files = [...folders.flatMap(filesIn), ...flat.flatMap(filesIn).filter(({ time }) => time)];

  const byId = kit.groupBy(files, ({ id }) => id);
  const sources = files.flatMap(({ path, id: given, time }) => {
    const id = byId.get(given)?.some((other) => other.time !== time) ? `${given}@${time}` : given;
    return (wanted(id) && kit.fileSource(store, id, path)) || [];
  });
  // The others are older copies, in other folders.
  return kit.combineById(sources, (a, b) => b.modified - a.modified);
}

// The records

const ATTACHED_FILES = /^(<file name="[^\n]*?">.*?<\/file>\n?)+/s;
const SKILL = /^<skill name="([^"]+)" location="[^"]+">\n.*?\n<\/skill>\s*/s;

const timeOf = ({ timestamp }: Fields = {}): number | undefined => asTime(timestamp);
const messageOf = ({ type, message }: Fields): Fields => asObject(type === 'message' && message);

function headerOf(file: LineFile): Fields | undefined {
  const first = kit.findRecord(file.head(), '{', (record) => (record.type ? record : undefined));
  return first?.type === 'session' ? first : undefined;
}

/** What a person typed, without the files and the skill that pi puts before it. */
function typedPrompt(record: Fields): string | undefined {
  const { role, content } = messageOf(record);
  const text = role === 'user' ? kit.textOf(content) : undefined;
  return asText(text?.replace(ATTACHED_FILES, '').replace(SKILL, '/skill:$1 ').trim());
}

function decode(record: Fields, time: number | undefined): Event[] {
  if (record.type === 'session') return [{ type: 'facts', facts: { began: time } }];
  if (record.type === 'compaction') return [{ type: 'compaction', time }];
  const { role, content, toolCallId, isError } = messageOf(record);
  if (role === 'toolResult') return [kit.toolResult(toolCallId, kit.textOf(content), isError === true, time)];
  if (role !== 'assistant') return kit.message('prompt', time, typedPrompt(record));
  return asObjects(content).flatMap((block) =>
    block.type === 'toolCall'
      ? kit.toolCall(block.name, block.arguments, time, block.id)
      : kit.message('reply', time, asText(block.text)),
  );
}

/** A compaction and a branch's summary are requests too. A fork copies each entry with its id and its time. */
function usageOf(record: Fields, time: number | undefined, state: Fields): Event[] {
  const { input, output, cacheRead, cacheWrite, cacheWrite1h } = asObject(messageOf(record).usage ?? record.usage);
  const tokens = kit.asTokens(input, output, cacheRead, cacheWrite);
  if (kit.countTokens(tokens) === 0) return [];
  const request = `${asText(record.id)} ${time}`;
  const copy = (time ?? Infinity) < (asNumber(state.forked) ?? 0);
  const model = asText(record.model) ?? asText(state.model);
  return [{ type: 'usage', time, request, copy, model, tokens, cacheWriteHour: asCount(cacheWrite1h) }];
}

interface Entry {
  parent?: Entry;
  offset: number;
  isPrompt: boolean;
}

/**
 * A transcript is a tree: /tree goes on from any entry, and the branch that it leaves stays in the file.
 * This reads the file only once there is such a jump in it, which most have not.
 */
class Tree {
  private readonly entries = new Map<unknown, Entry>();
  private readTo = 0;

  constructor(private readonly path: string) {}

  /** The prompts that are withdrawn, and the steps that are taken up again, when an entry follows another than `leaf`. */
  jump(leaf: unknown, { record, time, offset }: kit.Decoded): Event[] {
    return kit.withLines(this.path, (file) => {
      this.readUpTo(file, offset);
      // A parent that was lost with a damaged line is no sign of a jump.
      if (record.parentId !== null && !this.entries.has(record.parentId)) return [];
      const [left, joined] = [this.chainOf(leaf), this.chainOf(record.parentId)];
      const prompts = [...left].filter((entry) => entry.isPrompt && !joined.has(entry)).length;
      const regained = [...joined]
        .filter((entry) => !left.has(entry))
        .reverse()
        .flatMap(({ offset }) => Array.from(file.head(offset + 1, offset), (line) => line.record() ?? {}))
        .flatMap((earlier) => (earlier.type === 'session' ? [] : decode(earlier, timeOf(earlier))));
      return prompts > 0 ? [{ type: 'rewind', time, prompts }, ...regained] : regained;
    });
  }

  private chainOf(id: unknown): Set<Entry> {
    const chain = new Set<Entry>();
    for (let entry = this.entries.get(id); entry; entry = entry.parent) chain.add(entry);
    return chain;
  }

  private readUpTo(file: LineFile, end: number): void {
    for (const line of file.head(end, this.readTo)) {
      const record = line.record() ?? {};
      const entry = { parent: this.entries.get(record.parentId), offset: line.offset, isPrompt: !!typedPrompt(record) };
      if (asText(record.id)) this.entries.set(record.id, entry);
    }
    this.readTo = end;
  }
}

const piDecoder: kit.Decoder = {
  bulk: /"message":\{"role":"(?!user")/,
  timeOf,
  decode,
  isConversation: (record) => Boolean(messageOf(record).role),
  about: (record) => ({ model: asText(record.type === 'model_change' ? record.modelId : messageOf(record).model) }),
  progress(record) {
    const { role, stopReason } = messageOf(record);
    if (role === 'assistant') return { status: stopReason === 'toolUse' ? 'working' : 'idle' };
    return role === 'user' || role === 'toolResult' ? { status: 'working' } : undefined;
  },
  follow({ path }, { state }) {
    const tree = new Tree(path);
    return (decoded) => {
      const { record, time, events } = decoded;
      if (record.type === 'session') {
        if (record.parentSession) state.forked = time;
        return events;
      }
      // Format 1 has no ids, and is linear.
      const isJump = state.leaf !== undefined && record.parentId !== undefined && record.parentId !== state.leaf;
      const jump = isJump ? tree.jump(state.leaf, decoded) : [];
      state.leaf = asText(record.id);
      state.model = asText(record.modelId) ?? asText(messageOf(record).model) ?? state.model;
      return [...jump, ...events, ...usageOf(record, time, state)];
    };
  },
};

function summarise({ path }: kit.Source): kit.Summary {
  return kit.withLines(path, (file) => {
    if (file.size === 0) return { hidden: 'empty' };
    const header = headerOf(file);
    if (!header) throw new kit.NotUnderstood('it does not begin with a session header');
    const { title, model, lastUsed } = kit.summariseTail(file, piDecoder, timeOf(header));
    const forkedFrom = FILE_NAME.exec(basename(asText(header.parentSession) ?? ''))?.[2];
    return { cwd: asText(header.cwd), title: nameOf(file) ?? title, model, lastUsed, forkedFrom };
  });
}

/** The last name in the file counts, and an empty one clears it. It is written once, so it may be near the head. */
function nameOf(file: LineFile): string | undefined {
  const infoOf = (record?: Fields): Fields | undefined => (record?.type === 'session_info' ? record : undefined);
  let info = kit.findRecord(file.tail(), '"session_info"', infoOf);
  if (!info && file.size > kit.SUMMARY_REACH) {
    for (const line of file.head()) if (line.includes('"session_info"')) info = infoOf(line.record()) ?? info;
  }
  return asText(info?.name);
}

// The processes. pi keeps no registry and wipes its arguments. But a session is dated as its process starts, though
// its file appears only with the first prompt, and the ids that one process makes are alike.

/** pi's ids count up from a number that each process draws once, and its high bits stand here. */
const COUNTER = /^[0-9a-f]{8}-[0-9a-f]{4}-(7[0-9a-f]{3}-[0-9a-f]{4})-/;
const HANDOFF = /^<file name="[^\n]*\/handoffs\/\w+\/handoff\.md">/;
/** Marks a pi that agentps started with a conversation already under way, which is no one-shot run. */
const PROMPTED = 'AGENTPS_PROMPTED';
/** Nobody types a prompt this soon after pi is ready. */
const TYPING_TIME = SECOND / 2;
const QUICK_START_UP = SECOND;
const USUAL_START_UP = 5 * SECOND;
const LONGEST_START_UP = 30 * SECOND;

/** Other programs are called pi too. This one is a script, or a binary that stands beside its manifest. */
function isNamesake(process: kit.Process): boolean {
  const executable = process.executable();
  if (executable === null || /^(node|bun)/.test(basename(kit.unpackaged(executable)))) return false;
  return !asText(kit.readOptionalObject(`${dirname(executable)}/package.json`).name)?.endsWith('/pi-coding-agent');
}

/** A session that was written while an agent ran. */
interface Recent extends kit.Turn {
  id: string;
  path: string;
  cwd: string | null;
  /** The same for all sessions that one process began. */
  maker: string;
  began: number;
  /** How long pi went on starting up after that. */
  loading: number;
  /** True when all that it holds is an answered prompt from the command line, as `pi -p` leaves. */
  mayBeOneShot: boolean;
}

function recentOf({ id, source: { path, modified }, cwd, lastUsed }: Session): Recent {
  const asPrompt = (record: Fields): Fields | undefined =>
    messageOf(record).role === 'user' && timeOf(record) ? record : undefined;
  return kit.withLines(path, (file) => {
    const began = timeOf(headerOf(file)) ?? 0;
    const ready = kit.findRecord(file.head(), '"parentId"', timeOf) ?? began;
    const prompted = timeOf(kit.findRecord(file.tail(), '"user"', asPrompt)) ?? Infinity;
    const isMidTurn =
      kit.findRecord(file.tail(), '"message"', (it) => piDecoder.progress?.(it, {}))?.status === 'working';
    // A handoff has its prompt on the command line too, and is never a one-shot run.
    const isHandoff = (): boolean =>
      HANDOFF.test(kit.textOf(messageOf(kit.findRecord(file.head(), '"user"', asPrompt) ?? {}).content) ?? '');
    const mayBeOneShot = !isMidTurn && prompted - ready < TYPING_TIME && !isHandoff();
    // Without a message, `lastUsed` is the file's time, which a restore moves.
    const active = lastUsed === modified && prompted === Infinity ? began : lastUsed;
    const maker = COUNTER.exec(id)?.[1] ?? id;
    return {
      id,
      path,
      cwd,
      maker,
      began,
      loading: Math.max(0, ready - began),
      prompted,
      active,
      isMidTurn,
      mayBeOneShot,
    };
  });
}

async function pairAll(agents: readonly Agent[], { running, written }: kit.Scene): Promise<Pair[]> {
  const recent = (await written()).map(recentOf);
  const told = agents.flatMap((agent) => namedByTool(agent, recent, running));
  // Not `agent.cwd`: a pi that an extension starts as a sub-agent looks like a relaunch, and may work elsewhere.
  const inferred = [...kit.groupBy(agents, ({ process }) => process.cwd())].flatMap(([cwd, neighbours]) => {
    const here = recent.filter((session) => session.cwd === cwd);
    return pairByTimes(neighbours, here, running);
  });
  const isOverruled = (pair: Pair): boolean =>
    told.some((it) => it.agent === pair.agent || it.session === pair.session);
  return [...told, ...inferred.filter((pair) => !isOverruled(pair))];
}

/** A command that pi runs is told the session's file. A value that pi itself inherited is another pi's. */
function namedByTool(agent: Agent, recent: readonly Recent[], running: Running): Pair | [] {
  const fileOf = (process: kit.Process): string | undefined => process.env('PI_SESSION_FILE');
  const files = running.children(agent.process.pid).map(fileOf);
  const named = recent.find(
    ({ path, active, isMidTurn }) =>
      files.includes(path) && path !== fileOf(agent.process) && isMidTurn && isAfterStart(active, agent),
  );
  return named ? { agent, session: named.id, match: 'exact', evidence: "a tool's environment", status: 'working' } : [];
}

/** The current session of each agent of one directory, where it can be told. */
function pairByTimes(agents: readonly Agent[], recent: readonly Recent[], running: Running): Pair[] {
  const pairOf = (agent: Agent, { id, isMidTurn }: Recent, evidence: string): Pair => {
    return { agent, session: id, match: 'inferred', evidence, status: isMidTurn ? 'working' : 'idle' };
  };
  const oldestFirst = recent.toSorted((a, b) => a.began - b.began);
  const byMaker = kit.groupBy(oldestFirst, ({ maker }) => maker);
  const firsts = Array.from(byMaker.values(), ([first]) => first);
  const begun = kit.pairUniquely(new Map(agents.map((agent) => [agent, firsts.filter((it) => fitsStart(it, agent))])));
  const makers = new Set(Array.from(begun.values(), ({ maker }) => maker));
  const unexplained = (agent: Agent): Recent[] =>
    recent.filter(({ maker, active }) => !makers.has(maker) && isAfterStart(active, agent));

  const pairs = [...begun].flatMap(([agent, first]) => {
    const session = (byMaker.get(first.maker) ?? [first]).reduce((a, b) => (b.active > a.active ? b : a));
    const mayHaveResumed = (other: Recent): boolean =>
      other.active > session.active && !isAfterStart(other.began, agent);
    const evidence = session === first ? 'session began as it started' : 'follows the session that began as it started';
    return unexplained(agent).some(mayHaveResumed) ? [] : pairOf(agent, session, evidence);
  });

  // An agent that began no session may have resumed one, or may not have been given a prompt yet.
  const last = kit.only(agents.filter((agent) => !pairs.some((pair) => pair.agent === agent)));
  if (!last || begun.has(last)) return pairs;
  const session = kit.only(unexplained(last).filter(({ mayBeOneShot }) => !mayBeOneShot));
  const isOwn = session && (kit.hasRun(session, last) || kit.isNamedByParent(session.id, last, running));
  if (!isOwn || isAfterStart(session.began, last)) return pairs;
  return [...pairs, pairOf(last, session, 'only session written in its directory since it started')];
}

/** A session that began later than this allows is that of another process, which may have exited since. */
function fitsStart({ began, loading, mayBeOneShot, active, isMidTurn }: Recent, agent: Agent): boolean {
  // Whoever ran a turn has printed its answer.
  if (!isMidTurn && kit.isSilentSince(active, agent)) return false;
  // On a busy machine both halves of a start are slow, and the second is on record.
  const isSuspect = mayBeOneShot && !agent.process.env(PROMPTED);
  const allowed = isSuspect ? QUICK_START_UP : Math.min(USUAL_START_UP + 10 * loading, LONGEST_START_UP);
  return isAfterStart(began, agent) && began - agent.process.started < allowed;
}

// Moving and compacting

/** The header has the directory. So has the folder's name, unless all projects share one folder. */
function move({ source }: Session, { cwd }: kit.MoveOptions, store: Store): kit.Rewrite {
  const from = dirname(source.path);
  const own = `${store.dir}/sessions/--${cwd.slice(1).replace(/[/\\:]/g, '-')}--`;
  const to = flatDirs(store).includes(from) ? from : own;
  const edit: kit.RecordEdit = {
    concerns: ({ opening }) => opening.includes('"session"'),
    apply(record, replace) {
      if (record.type !== 'session') return;
      replace(record, 'cwd', cwd);
      // The picker puts a fork under the file that it came from, which moves too.
      const parent = asText(record.parentSession);
      if (parent && dirname(parent) === from) replace(record, 'parentSession', `${to}/${basename(parent)}`);
    },
  };
  return { files: [{ path: source.path, to: `${to}/${basename(source.path)}`, edit }] };
}

const CUTTING: kit.RecordEdit = {
  concerns: kit.isLong,
  apply(record, replace) {
    const message = messageOf(record);
    if (message.role === 'user') kit.cutImages(message.content, replace);
    else if (message.role === 'bashExecution') kit.cutOutput(message, 'output', replace);
    else if (message.role === 'toolResult') {
      kit.cutOutput(message, 'content', replace);
      // The other details stay, since extensions keep their state there.
      kit.cutOutput(asObject(asObject(message.details).truncation), 'content', replace);
    }
  },
};

export const pi: kit.Handler<FileSource> = {
  name: 'pi',
  command: 'pi',
  checked: { version: '1.10.0', how: 'run' },
  sessionVariable: 'PI_SESSION_ID',
  toolVariables: ['AI_AGENT', 'PI_CODING_AGENT', 'PI_SESSION_FILE', PROMPTED],
  locate: (env) => kit.expandHome(env('PI_CODING_AGENT_DIR') ?? '~/.pi/agent', env('HOME') ?? ''),
  pointAt: (dir) => ({ PI_CODING_AGENT_DIR: dir, PI_CODING_AGENT_SESSION_DIR: null }),
  otherDirs: flatDirs,
  discover,
  ...kit.jsonl(piDecoder),
  summarise,
  transcripts: ({ path, stamp }) => [{ key: '', path, stamp, appendOnly: true }],
  owns: ({ source }) => ({ paths: source.files }),
  move,
  compact: ({ source }) => ({ files: [{ path: source.path, edit: CUTTING }] }),
  // pi overwrites its command line with its name, so that even `pi install` looks like a session.
  recognise: kit.program({ path: /(^|\/)pi(-rpc)?$/, runtime: 'node', isNamesake }),
  claims: kit.claimsFrom({ session: [pairAll] }),
  begin: ({ prompt, args }) =>
    prompt
      ? { program: 'pi', args: [...args, '--', prompt.replace(/^@/, ' @')], env: { [PROMPTED]: '1' } }
      : { program: 'pi', args: [...args] },
  fork: ({ source }) => ({ program: 'pi', args: ['--fork', source.path], env: { [PROMPTED]: '1' } }),
  start: ({ file, prompt }) => ({ program: 'pi', args: [`@${file}`, '--', prompt()] }),

  // By path, since pi takes an id for a prefix and opens the newest match.
  resume: ({ source, cwd }, options) => ({
    program: 'pi',
    args: ['--session', source.path],
    warning: options.cwd === cwd ? undefined : "pi goes on working in the session's own directory, unless that is gone",
  }),
};
