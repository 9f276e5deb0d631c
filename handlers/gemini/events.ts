import { basename, dirname } from 'node:path';
import {
  asCount,
  asNumber,
  asObject,
  asObjects,
  asText,
  asTexts,
  asTime,
  type Event,
  type Fields,
  fileTranscript,
  listNames,
  message,
  parseObject,
  type Reading,
  readText,
  SECOND,
  type Store,
  type Transcript,
  tokensFromTotalInput,
  toolCall,
  unreadLines,
} from '../../src/kit/index.ts';
import { contentText, readHeader, typedPrompt } from './chat.ts';
import type { GeminiSource } from './store.ts';

export interface GeminiTranscript extends Transcript {
  /** Further files of the same conversation. Messages that are in several count once. */
  others?: string[];
}

export function transcripts({ files, path, stamp, hasFolder }: GeminiSource, store: Store): GeminiTranscript[] {
  const others = files.slice(1);
  const main = { key: '', path, stamp, others, appendOnly: others.length === 0 && path.endsWith('.jsonl') };
  if (!hasFolder) return [main];
  const folder = `${dirname(path)}/${asText(readHeader(path)?.sessionId)}`;
  const subagents = listNames(store, folder).filter((name) => /\.jsonl?$/.test(name));
  return [
    main,
    ...subagents.flatMap((name) =>
      fileTranscript(store, `${folder}/${name}`, { subagent: basename(name).split('.')[0] }),
    ),
  ];
}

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
    const { messages, ...header } = parseObject(readText(path));
    yield* [header, ...asObjects(messages)];
    return;
  }
  for (const line of unreadLines(path, reading)) yield line.record() ?? {};
}

/** A message is written again whenever one of its parts changes, so each part is told only the first time. */
class Conversation {
  private readonly told: Set<string>;
  /** The ids of the prompts that stand. */
  private readonly prompts: string[];

  constructor(private readonly reading: Reading) {
    this.told = new Set(asTexts(reading.state.told));
    this.prompts = asTexts(reading.state.prompts);
  }

  remember(): void {
    Object.assign(this.reading.state, { told: [...this.told], prompts: this.prompts });
  }

  private isNew(part: string): boolean {
    return this.told.size < this.told.add(part).size;
  }

  *eventsOf(record: Fields): Generator<Event> {
    if (record.startTime && this.isNew('header')) yield { type: 'facts', facts: { began: asTime(record.startTime) } };
    const rewoundTo = this.prompts.indexOf(asText(record.$rewindTo) ?? '');
    if (rewoundTo >= 0) yield { type: 'rewind', prompts: this.prompts.splice(rewoundTo).length };
    for (const item of record.id === undefined ? asObjects(asObject(record.$set).messages) : [record])
      yield* this.messageEvents(item);
  }

  private *messageEvents(item: Fields): Generator<Event> {
    const { state } = this.reading;
    const [id, time] = [asText(item.id) ?? '', asTime(item.timestamp)];
    const text = item.type === 'gemini' ? contentText(item.content) : typedPrompt(item);
    if (
      item.type === 'user' &&
      contentText(item.content)?.trimStart().startsWith('<state_snapshot>') &&
      this.isNew(id)
    ) {
      state.compressed = time;
      yield { type: 'compaction', time };
    }
    // /compress writes a canned reply, then the messages that it keeps once more, under new ids and without tokens.
    const isRepeat =
      time !== undefined && Math.abs(time - (asNumber(state.compressed) ?? 0)) < SECOND / 10 && !item.tokens;
    if (isRepeat) return;

    if (text && this.isNew(id)) {
      if (item.type === 'user') this.prompts.push(id);
      yield* message(item.type === 'user' ? 'prompt' : 'reply', time, text);
    }
    if (item.tokens && this.isNew(`tokens ${id}`)) {
      const { input, output, cached, thoughts } = asObject(item.tokens);
      const tokens = tokensFromTotalInput(input, asCount(output) + asCount(thoughts), cached);
      yield { type: 'usage', time, request: id, model: asText(item.model), tokens };
    }
    for (const [at, tool] of asObjects(item.toolCalls).entries()) {
      const call = asText(tool.id) ?? `${id} ${at}`;
      if (this.isNew(`call ${call}`)) yield toolCall(tool.name, tool.args, time, call);
      if (tool.result && this.isNew(`result ${call}`)) yield resultOf(tool, call);
    }
  }
}

function resultOf({ result, status, timestamp }: Fields, call: string): Event {
  const { output, error } = asObject(asObject(asObjects(result)[0]?.functionResponse).response);
  const text = (asText(error) ?? asText(output) ?? '').replace(/<\/?untrusted_context>\n?/g, '');
  // A shell command that exits with an error is still a successful call.
  const failed = status === 'error' || status === 'cancelled' || /^Exit Code: [1-9]/m.test(text);
  return { type: 'result', time: asTime(timestamp), call, text, failed };
}
