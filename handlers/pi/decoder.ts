// Reads pi's records, of formats 1 to 3, for pi and for the agents that are built on it. It knows nothing of where
// they are kept.
import type { Event, Fields, LineFile } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asCount, asNumber, asObject, asObjects, asText, asTime } from '../../src/kit/index.ts';

const ATTACHED_FILES = /^(<file name="[^\n]*?">.*?<\/file>\n?)+/s;
const SKILL = /^<skill name="([^"]+)" location="[^"]+">\n.*?\n<\/skill>\s*/s;

export const timeOf = ({ timestamp }: Fields = {}): number | undefined => asTime(timestamp);
export const messageOf = ({ type, message }: Fields): Fields => asObject(type === 'message' && message);

/** Where an agent's records differ from pi's. */
export interface Dialect {
  /** The kinds of record that it adds, between spaces. */
  kinds?: string;
  typedPrompt(record: Fields): string | undefined;
  /** What is the same in every copy of a request. */
  requestOf(record: Fields, time: number | undefined): string;
  toolCall?: typeof kit.toolCall;
}

/** oh-my-pi keeps a line for its title before it. */
export function headerOf(file: LineFile): Fields | undefined {
  const first = kit.findRecord(file.head(), '{', (it) => (it.type && it.type !== 'title' ? it : undefined));
  return first?.type === 'session' ? first : undefined;
}

/** Which of the two wrote a file, for a folder that both use. Nothing if its first records do not tell. */
export function writerOf(file: LineFile): 'pi' | 'omp' | undefined {
  return kit.findRecord(file.head(), '{', ({ type, model, modelId }) => {
    if (type === 'title' || (type === 'model_change' && model && !modelId)) return 'omp';
    return type === 'model_change' || type === 'message' ? 'pi' : undefined;
  });
}

/** The file that a fork was copied from. Format 1 has another name for it. */
export const parentFileOf = (header: Fields): string | undefined => asText(header.parentSession ?? header.branchedFrom);

/** What a person typed, without the files and the skill that pi puts before it. */
export function typedPrompt(record: Fields): string | undefined {
  const { role, content } = messageOf(record);
  const text = role === 'user' ? kit.textOf(content) : undefined;
  return asText(text?.replace(ATTACHED_FILES, '').replace(SKILL, '/skill:$1 ').trim());
}

/** A fork copies each entry with its id and its time. */
export const PI: Dialect = { typedPrompt, requestOf: ({ id }, time) => `${asText(id)} ${time}` };

function decode(record: Fields, time: number | undefined, { typedPrompt, toolCall = kit.toolCall }: Dialect): Event[] {
  if (record.type === 'session') return [{ type: 'facts', facts: { began: time } }];
  if (record.type === 'compaction') return [{ type: 'compaction', time }];
  const { role, content, toolCallId, isError, nestedCalls } = messageOf(record);
  if (role === 'toolResult')
    return [...nestedSteps(nestedCalls, time), kit.toolResult(toolCallId, kit.textOf(content), isError === true, time)];
  if (role !== 'assistant') return kit.message('prompt', time, typedPrompt(record));
  return asObjects(content).flatMap((block) =>
    block.type === 'toolCall'
      ? toolCall(block.name, block.arguments, time, block.id)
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
  // oh-my-pi notes a change for each of its roles, such as the one that writes titles.
  const chosen = record.type === 'model_change' && (record.role ?? 'default') === 'default' ? record.model : undefined;
  return asText(record.modelId) ?? asText(responseModel) ?? asText(model ?? chosen);
}

/** A compaction and a branch's summary are requests too. */
function usageOf(record: Fields, time: number | undefined, state: Fields, { requestOf }: Dialect): Event[] {
  const { input, output, cacheRead, cacheWrite, cacheWrite1h, cttl, cost } = asObject(
    messageOf(record).usage ?? record.usage,
  );
  const tokens = kit.asTokens(input, output, cacheRead, cacheWrite);
  // Nothing is what pi records where it knows no price.
  const costUsd = Math.max(0, asNumber(asObject(cost).total) ?? 0) || undefined;
  if (kit.countTokens(tokens) === 0 && !costUsd) return [];
  const request = requestOf(record, time);
  const copy = (time ?? Infinity) < (asNumber(state.forked) ?? 0);
  const model = asText(record.model) ?? asText(state.model);
  const provider = asText(record.provider) ?? asText(state.provider);
  const cacheWriteHour = asCount(cacheWrite1h ?? asObject(cttl).ephemeral1h);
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

  constructor(
    private readonly path: string,
    private readonly dialect: Dialect,
  ) {}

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
        .flatMap((earlier) => (earlier.type === 'session' ? [] : decode(earlier, timeOf(earlier), this.dialect)));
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
      const entry = {
        parent: this.entries.get(record.parentId),
        offset: line.offset,
        isPrompt: !!this.dialect.typedPrompt(record),
      };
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

const KNOWN_KINDS = `session session_info model_change thinking_level_change usage compaction branch_summary
  context_edit label custom custom_message message/system message/user message/assistant message/toolResult
  message/bashExecution message/custom message/hookMessage message/branchSummary message/compactionSummary`;

export const decoderFor = (dialect: Dialect): kit.Decoder => ({
  kinds: kit.kinds(`${KNOWN_KINDS} ${dialect.kinds ?? ''}`, kindOf),
  bulk: /"message":\{"role":"(?!user")/,
  timeOf,
  decode: (record, time) => decode(record, time, dialect),
  turnEnd,
  isConversation: (record) => Boolean(messageOf(record).role),
  about: (record) => ({ model: modelOf(record) }),
  progress(record) {
    const { role, stopReason } = messageOf(record);
    if (role === 'assistant') return { status: stopReason === 'toolUse' ? 'working' : 'idle' };
    return role === 'user' || role === 'toolResult' ? { status: 'working' } : undefined;
  },
  follow({ path }, { state }) {
    const tree = new Tree(path, dialect);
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
      return [...jump, ...events, ...usageOf(record, time, state, dialect)];
    };
  },
});

export const piDecoder = decoderFor(PI);
