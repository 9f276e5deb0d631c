// Decodes the records of a session's files into events.

import type { Event, Fields, Reading } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asCount, asNumber, asObject, asObjects, asText, asTexts, asTime, SECOND } from '../../src/kit/index.ts';
import { isSnapshot, replyText, typedPrompt } from './messages.ts';
import type { GeminiTranscript } from './store.ts';

/** A line is a message, the header, or a change that its one key names. */
const kinds = kit.kinds('header user gemini info warning error $set $patch $rewindTo', (record) =>
  record.sessionId ? 'header' : (record.type ?? Object.keys(record).find((key) => key.startsWith('$'))),
);

export function* events({ path, others = [] }: GeminiTranscript, reading: Reading): Generator<Event> {
  const conversation = new Conversation(reading);
  for (const record of recordsOf(path, reading)) yield* conversation.eventsOf(record);
  for (const other of others) {
    for (const record of recordsOf(other, { ...reading, offset: 0, until: Infinity }))
      yield* conversation.eventsOf(record);
  }
  conversation.remember();
}

function* recordsOf(path: string, reading: Reading): Generator<Fields> {
  if (path.endsWith('.json')) {
    const { messages, ...header } = kit.parseObject(kit.readText(path));
    yield* [header, ...asObjects(messages)];
    return;
  }
  for (const line of kit.unreadLines(path, reading)) {
    const record = line.record();
    if (record) yield record;
  }
}

const ENDED: readonly unknown[] = ['success', 'error', 'cancelled'];

/** A message is written again whenever one of its parts changes, so each part is emitted only the first time. */
class Conversation {
  private readonly emitted: Set<string>;
  /** The ids of the prompts that stand. */
  private readonly prompts: string[];

  constructor(private readonly reading: Reading) {
    this.emitted = new Set(asTexts(reading.state.told));
    this.prompts = asTexts(reading.state.prompts);
  }

  remember(): void {
    Object.assign(this.reading.state, { told: [...this.emitted], prompts: this.prompts });
  }

  private isNew(part: string): boolean {
    return this.emitted.size < this.emitted.add(part).size;
  }

  *eventsOf(record: Fields): Generator<Event> {
    if (record.startTime && this.isNew('header')) yield { type: 'facts', facts: { began: asTime(record.startTime) } };
    yield* kinds(record);
    if (record.$rewindTo) yield* this.rewind(asText(record.$rewindTo) ?? '');
    for (const item of record.id === undefined ? asObjects(asObject(record.$set).messages) : [record])
      yield* this.messageEvents(item);
  }

  /** The message that is named need not be a prompt. */
  private rewind(id: string): Event[] {
    const told = [...this.emitted];
    const withdrawn = new Set(this.emitted.has(id) ? told.slice(told.indexOf(id)) : []);
    const first = this.prompts.findIndex((prompt) => withdrawn.has(prompt));
    return first < 0 ? [] : [{ type: 'rewind', prompts: this.prompts.splice(first).length }];
  }

  private *messageEvents(item: Fields): Generator<Event> {
    const { state } = this.reading;
    const [id, time] = [asText(item.id) ?? '', asTime(item.timestamp)];
    const text = replyText(item) ?? typedPrompt(item);
    if (isSnapshot(item) && this.isNew(id)) {
      state.compressed = time;
      yield { type: 'compaction', time };
    }
    // /compress writes a canned reply, then the messages that it keeps once more, under new ids and without tokens.
    const isRepeat =
      time !== undefined && Math.abs(time - (asNumber(state.compressed) ?? 0)) < SECOND / 10 && !item.tokens;
    if (isRepeat) return;

    if (text && this.isNew(id)) {
      if (item.type === 'user') this.prompts.push(id);
      yield* kit.message(item.type === 'user' ? 'prompt' : 'reply', time, text);
    }
    if (item.type === 'user') this.emitted.add(id);
    if (item.tokens && this.isNew(`tokens ${id}`)) {
      const { input, output, cached, thoughts } = asObject(item.tokens);
      const tokens = kit.tokensFromTotalInput(input, asCount(output) + asCount(thoughts), cached);
      yield { type: 'usage', time, request: id, model: asText(item.model), tokens };
    }
    for (const [at, tool] of asObjects(item.toolCalls).entries()) {
      const call = asText(tool.id) ?? `${id} ${at}`;
      if (this.isNew(`call ${call}`)) yield kit.toolCall(tool.name, tool.args, time, call);
      if ((tool.result || ENDED.includes(tool.status)) && this.isNew(`result ${call}`)) yield resultOf(tool, call);
    }
  }
}

function resultOf({ result, status, timestamp }: Fields, call: string): Event {
  const { output, error } = asObject(asObject(asObjects(result)[0]?.functionResponse).response);
  const text = (asText(error) ?? asText(output) ?? '').replace(/<\/?untrusted_context>\n?/g, '');
  // A shell command that exits with an error is still a successful call.
  const failed = status === 'error' || status === 'cancelled' || /^Exit Code: [1-9]/m.test(text);
  return kit.toolResult(call, text, failed, asTime(timestamp));
}
