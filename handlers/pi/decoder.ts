// Reads pi's records, of formats 1 to 3. It knows nothing of where they are kept.
import type { Event, Fields, LineFile } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asCount, asNumber, asObject, asObjects, asText, asTime } from '../../src/kit/index.ts';

const ATTACHED_FILES = /^(<file name="[^\n]*?">.*?<\/file>\n?)+/s;
const SKILL = /^<skill name="([^"]+)" location="[^"]+">\n.*?\n<\/skill>\s*/s;

export const timeOf = ({ timestamp }: Fields = {}): number | undefined => asTime(timestamp);
export const messageOf = ({ type, message }: Fields): Fields => asObject(type === 'message' && message);

export function headerOf(file: LineFile): Fields | undefined {
  const first = kit.findRecord(file.head(), '{', (record) => (record.type ? record : undefined));
  return first?.type === 'session' ? first : undefined;
}

/** The file that a fork was copied from. Format 1 has another name for it. */
export const parentFileOf = (header: Fields): string | undefined => asText(header.parentSession ?? header.branchedFrom);

/** What a person typed, without the files and the skill that pi puts before it. */
export function typedPrompt(record: Fields): string | undefined {
  const { role, content } = messageOf(record);
  const text = role === 'user' ? kit.textOf(content) : undefined;
  return asText(text?.replace(ATTACHED_FILES, '').replace(SKILL, '/skill:$1 ').trim());
}

function decode(record: Fields, time: number | undefined): Event[] {
  if (record.type === 'session') return [{ type: 'facts', facts: { began: time } }];
  if (record.type === 'compaction') return [{ type: 'compaction', time }];
  const { role, content, toolCallId, isError, nestedCalls } = messageOf(record);
  if (role === 'toolResult')
    return [...nestedSteps(nestedCalls, time), kit.toolResult(toolCallId, kit.textOf(content), isError === true, time)];
  if (role !== 'assistant') return kit.message('prompt', time, typedPrompt(record));
  return asObjects(content).flatMap((block) =>
    block.type === 'toolCall'
      ? kit.toolCall(block.name, block.arguments, time, block.id)
      : kit.message('reply', time, asText(block.text)),
  );
}

/** The calls that a tool made to other tools. Their outputs are not kept. */
function nestedSteps(nested: unknown, time: number | undefined): Event[] {
  return asObjects(asObject(nested).calls).flatMap(({ id, name, arguments: input, status, error }) => [
    kit.toolCall(name, input, time, id),
    kit.toolResult(id, asText(error), status !== 'ok', time),
  ]);
}

/** A router or a fallback may answer with another model than the one that was asked. */
function modelOf(record: Fields): string | undefined {
  const { responseModel, model } = messageOf(record);
  return asText(record.modelId) ?? asText(responseModel) ?? asText(model);
}

/** A compaction and a branch's summary are requests too. A fork copies each entry with its id and its time. */
function usageOf(record: Fields, time: number | undefined, state: Fields): Event[] {
  const { input, output, cacheRead, cacheWrite, cacheWrite1h, cost } = asObject(
    messageOf(record).usage ?? record.usage,
  );
  const tokens = kit.asTokens(input, output, cacheRead, cacheWrite);
  // Nothing is what pi records where it knows no price.
  const costUsd = Math.max(0, asNumber(asObject(cost).total) ?? 0) || undefined;
  if (kit.countTokens(tokens) === 0 && !costUsd) return [];
  const request = `${asText(record.id)} ${time}`;
  const copy = (time ?? Infinity) < (asNumber(state.forked) ?? 0);
  const model = asText(record.model) ?? asText(state.model);
  const provider = asText(record.provider) ?? asText(state.provider);
  const cacheWriteHour = asCount(cacheWrite1h);
  return [{ type: 'usage', time, request, copy, model, provider, tokens, cacheWriteHour, costUsd }];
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

/** A message's kind is its role. */
export const kindOf = (record: Fields): unknown =>
  record.type === 'message' ? `message/${asText(messageOf(record).role) ?? 'untyped'}` : record.type;

export const KNOWN_KINDS = `session session_info model_change thinking_level_change usage compaction branch_summary
  context_edit label custom custom_message message/system message/user message/assistant message/toolResult
  message/bashExecution message/custom message/hookMessage message/branchSummary message/compactionSummary`;

export const piDecoder: kit.Decoder = {
  kinds: kit.kinds(KNOWN_KINDS, kindOf),
  bulk: /"message":\{"role":"(?!user")/,
  timeOf,
  decode,
  turnEnd,
  isConversation: (record) => Boolean(messageOf(record).role),
  about: (record) => ({ model: modelOf(record) }),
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
        if (parentFileOf(record)) state.forked = time;
        return events;
      }
      // Format 1 has no ids, and is linear.
      const isJump = state.leaf !== undefined && record.parentId !== undefined && record.parentId !== state.leaf;
      const jump = isJump ? tree.jump(state.leaf, decoded) : [];
      state.leaf = asText(record.id);
      const model = modelOf(record);
      if (model) Object.assign(state, { model, provider: asText(record.provider ?? messageOf(record).provider) });
      return [...jump, ...events, ...usageOf(record, time, state)];
    };
  },
};
