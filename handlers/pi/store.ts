// Finds pi's sessions, and reads their records.
import { basename, isAbsolute, resolve } from 'node:path';
import type { Event, Fields, FileSource, LineFile, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asCount, asNumber, asObject, asObjects, asText, asTime } from '../../src/kit/index.ts';

// The store

/** A time, which an imported file may lack, and the id. */
const FILE_NAME = /^(?:(\d{4}-\d\d-\d\dT[\d-]+Z)_)?([^.].*)\.jsonl$/;

/** The one folder for all projects, if the user has set one. A relative one differs by project, and cannot be found. */
export function flatDirs({ dir, env }: Store): string[] {
  const setting =
    env('PI_CODING_AGENT_SESSION_DIR') ?? asText(kit.readOptionalObject(`${dir}/settings.json`).sessionDir);
  const path = kit.expandHome(setting ?? '', env('HOME') ?? '');
  return isAbsolute(path) ? [resolve(path)] : [];
}

/** An id from --session-id is unique only in its project. Sessions that share one are told apart by their times. */
export function discover(store: Store, wanted: (id: string) => boolean): FileSource[] {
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

export const timeOf = ({ timestamp }: Fields = {}): number | undefined => asTime(timestamp);
export const messageOf = ({ type, message }: Fields): Fields => asObject(type === 'message' && message);

export function headerOf(file: LineFile): Fields | undefined {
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

/** By the reason for which a reply stopped. Any other leaves the turn open. */
const TURN_ENDS = new Map<unknown, kit.TurnEnd>([
  ['stop', 'done'],
  ['length', 'done'],
  ['error', 'failed'],
  ['aborted', 'interrupted'],
]);

function turnEnd(record: Fields): kit.TurnEnd | null | undefined {
  const { role, stopReason } = messageOf(record);
  if (role === 'assistant') return TURN_ENDS.get(stopReason) ?? null;
  return role === 'user' || role === 'toolResult' ? null : undefined;
}

export const piDecoder: kit.Decoder = {
  bulk: /"message":\{"role":"(?!user")/,
  timeOf,
  decode,
  turnEnd,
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

export function summarise({ path }: kit.Source): kit.Summary {
  return kit.withLines(path, (file) => {
    if (file.size === 0) return { hidden: 'empty' };
    const header = headerOf(file);
    if (!header) throw new kit.NotUnderstood('it does not begin with a session header');
    const { title, model, lastUsed, lastTurn } = kit.summariseTail(file, piDecoder, timeOf(header));
    const forkedFrom = FILE_NAME.exec(basename(asText(header.parentSession) ?? ''))?.[2];
    return { cwd: asText(header.cwd), title: nameOf(file) ?? title, model, lastUsed, lastTurn, forkedFrom };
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
