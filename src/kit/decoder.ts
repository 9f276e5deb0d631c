// Derives a session's events, summary and status from one description of its records.
// The three then agree on what a prompt is, and the rules for damaged files and wrong clocks are written once.
import { existsSync } from 'node:fs';
import type { Event, Facts, Message } from '../model/event.ts';
import type { Summary, TurnEnd } from '../model/session.ts';
import { type Kinds, latestOf, unreadLines } from './events.ts';
import type { Reading, Transcript } from './handler.ts';
import { asText, type Fields } from './json.ts';
import { findRecord, LatestTime, type Line, type LineFile, requireRecords, SUMMARY_REACH, withLines } from './lines.ts';
import { isAfterStart } from './pairing.ts';
import type { Agent, Claim } from './running.ts';

/** What a running session is doing. */
export type State = Pick<Claim, 'status' | 'isGuess' | 'waitingFor' | 'askedCall' | 'askedAt'>;

/** What one record says of the turn that it is in. */
export interface TurnProgress {
  /** The status from this record on. */
  status?: State['status'];
  /** A question to the user. The session is blocked until a record `answers` it. By default its id is its call's. */
  asks?: { id?: unknown; call?: unknown; waitingFor?: string };
  /** One without an id answers the last question that has none. */
  answers?: { id?: unknown };
}

/** A record on its way to becoming events. */
export interface Decoded {
  record: Fields;
  time: number | undefined;
  /** What `decode` made of it. */
  events: Event[];
  /** Where its line starts. */
  offset: number;
}

/** How to read a file with one JSON record on each line. */
export interface Decoder<T extends Transcript = Transcript> {
  timeOf(record: Fields): number | undefined;
  /** The events that a record holds by itself. Records come in any order. */
  decode(record: Fields, time: number | undefined): Event[];
  /**
   * For events that depend on earlier records, such as rewinds. It is called once for a reading, and what it returns
   * gives all the events of each record in turn. Notes that must outlast the reading go into `reading.state`.
   */
  follow?(transcript: T, reading: Reading): (decoded: Decoded) => Event[];
  /** What a record says of its session. The latest value counts, and an empty text clears an earlier one. */
  about?(record: Fields): Pick<Summary, 'cwd' | 'title' | 'model' | 'branch' | 'origin' | 'contextWindow'>;
  /**
   * The size of the conversation as of a record. Null where a compaction has left it unknown, and nothing if the record
   * does not tell. The last record that tells counts. By default it is all the input of the last request.
   */
  contextTokens?(record: Fields): number | null | undefined;
  /** Whether a record shows the session in use. By default, those with a prompt, a reply, a call or a result do. */
  isConversation?(record: Fields): boolean;
  /** Records come last first, with `notes` to pass from one to the next. By default their events tell. */
  progress?(record: Fields, notes: Record<string, unknown>): TurnProgress | undefined;
  /**
   * How a record ends its turn. Null if it shows the turn to be open, and nothing if it does not tell. The last
   * record that tells counts. By default a reply ends a turn as done, and a prompt, a call or a result leaves it open.
   */
  turnEnd?(record: Fields): TurnEnd | null | undefined;
  /** The kinds of record that it knows. `doctor` counts the others. */
  kinds?: Kinds;
  /** How the lines begin that are never worth parsing. */
  skip?: RegExp;
  /** How the lines begin that a summary can do without, once it has its model and its time. */
  bulk?: RegExp;
}

const isPrompt = (event: Event): event is Message => event.type === 'prompt';

/** A call that waits for approval and one that runs are recorded alike. */
const STATUS_AFTER: Partial<Record<Event['type'], State['status']>> = {
  prompt: 'working',
  result: 'working',
  tool: 'unknown',
  reply: 'idle',
};
const isStep = ({ type }: Event): boolean => type in STATUS_AFTER;

function recordOn(line: Line, { skip }: Pick<Decoder, 'skip'>): Fields | undefined {
  return skip?.test(line.opening) ? undefined : line.record();
}

export interface Decoding<S, T> {
  summarise(source: S): Summary;
  events(transcript: T, reading: Reading): Iterable<Event>;
}

/** For a session in a file of JSON lines. Its directory is the first that a record names. */
export function jsonl<T extends Transcript = Transcript>(decoder: Decoder<T>): Decoding<{ path: string }, T> {
  return {
    summarise: ({ path }) =>
      withLines(path, (file) => {
        const first = decoder.about && findRecord(file.head(), '{', (it) => (decoder.about?.(it).cwd ? it : undefined));
        const latest = summariseTail(file, decoder, first && decoder.timeOf(first));
        const { cwd, origin } = (first && decoder.about?.(first)) ?? {};
        return inDirectory({ ...latest, origin: origin ?? latest.origin }, cwd);
      }),

    *events(transcript, reading) {
      const follow = decoder.follow?.(transcript, reading);
      for (const line of unreadLines(transcript.path, reading)) {
        const record = recordOn(line, decoder);
        if (!record) continue;
        const time = decoder.timeOf(record);
        const events = decoder.decode(record, time);
        if (decoder.kinds) yield* decoder.kinds(record);
        yield* follow ? follow({ record, time, events, offset: line.offset }) : events;
      }
    },
  };
}

/**
 * What the end of a file says, read back to the last prompt. For a handler that adds to it from a header or a side
 * file. `began` is when the session was made. With a `name` from elsewhere, no prompt is looked for.
 * The directory that the records name last is given as `lastCwd`.
 */
export function summariseTail<T extends Transcript>(
  file: LineFile,
  decoder: Decoder<T>,
  began?: number,
  name?: string,
): Summary {
  const latest: Summary = { title: name };
  const used = new LatestTime(began);
  let prompt: string | undefined;
  let lastTurn: TurnEnd | null | undefined;
  let context: number | null | undefined;
  for (const line of file.tail()) {
    const hasFigures =
      (latest.model !== undefined || !decoder.about) && (context !== undefined || !decoder.contextTokens);
    const lacksOnlyPrompt = used.isSettled && hasFigures;
    if (lacksOnlyPrompt && (name ?? prompt)) break;
    const record = lacksOnlyPrompt && decoder.bulk?.test(line.opening) ? undefined : recordOn(line, decoder);
    if (!record) continue;
    const { cwd, title, model, branch, origin, contextWindow } = decoder.about?.(record) ?? {};
    latest.lastCwd ??= cwd;
    latest.title ??= title;
    latest.model ??= model;
    latest.branch ??= branch;
    latest.origin ??= origin;
    latest.contextWindow ??= contextWindow;
    if (lastTurn === undefined) lastTurn = decoder.turnEnd?.(record);
    const time = decoder.timeOf(record);
    if (context === undefined)
      context = decoder.contextTokens ? decoder.contextTokens(record) : contextAfter(decoder.decode(record, time));

    if (decoder.isConversation?.(record) === false) continue;
    const events = prompt && decoder.isConversation ? [] : decoder.decode(record, time);
    if (decoder.isConversation || events.some(isStep)) used.note(time);
    prompt ??= events.findLast(isPrompt)?.text;
    if (lastTurn === undefined && !decoder.turnEnd) lastTurn = turnEndOf(events);
  }

  const title = latest.title || prompt;
  const isEmpty = !title && !used.time && file.size <= SUMMARY_REACH;
  if (isEmpty) requireRecords(file);
  return {
    title,
    model: latest.model || undefined,
    branch: latest.branch || undefined,
    origin: latest.origin,
    contextTokens: context ?? undefined,
    contextWindow: latest.contextWindow,
    lastCwd: latest.lastCwd || undefined,
    lastUsed: used.time,
    lastTurn: lastTurn ?? undefined,
    hidden: isEmpty ? 'empty' : undefined,
  };
}

/** The size of a conversation after these events: all the input of its last request, or null after a compaction. */
export function contextAfter(events: readonly Event[]): number | null | undefined {
  for (const event of events.toReversed()) {
    if (event.type === 'compaction') return null;
    // A sum of many requests says nothing of the last, and a refused request has no tokens.
    const tokens = event.type === 'usage' && (event.requests ?? 1) === 1 ? event.tokens : null;
    const input = tokens ? tokens.input + tokens.cacheRead + tokens.cacheWrite : 0;
    if (input > 0) return input;
  }
  return undefined;
}

/** A summary with its directory. It keeps its `lastCwd` only if that is another. */
export function inDirectory(summary: Summary, cwd: string | undefined): Summary {
  return { ...summary, cwd, lastCwd: summary.lastCwd === cwd ? undefined : summary.lastCwd };
}

/** The part of a decoder that tells status. A log that is no transcript needs only `timeOf` and `progress`. */
export type ProgressReader = Pick<Decoder, 'timeOf' | 'progress' | 'skip'> & Partial<Pick<Decoder, 'decode'>>;

/**
 * What a file's last records say that this agent is doing. Nothing if none within reach tells. A killed process
 * leaves its turn open for ever, so the agent is idle if the last word is from before it started.
 */
export function lastState(path: string, reader: ProgressReader, agent: Agent): State | undefined {
  if (!existsSync(path)) return { status: 'idle' };
  return withLines(path, (file): State | undefined => {
    const answered: unknown[] = [];
    const notes = {};
    for (const line of file.tail()) {
      const record = recordOn(line, reader);
      if (!record) continue;
      const time = reader.timeOf(record);
      if (!isAfterStart(time ?? Infinity, agent)) return { status: 'idle' };
      const progress = reader.progress ? reader.progress(record, notes) : progressOf(reader.decode?.(record, time));
      const { status, asks, answers } = progress ?? {};
      if (answers) answered.push(answers.id);
      if (asks && !answered.includes(asks.id))
        return {
          status: 'blocked',
          waitingFor: asks.waitingFor,
          askedCall: asText(asks.call ?? asks.id),
          askedAt: time,
        };
      if (asks && asks.id === undefined) answered.splice(answered.indexOf(undefined), 1);
      if (status) return { status };
    }
    return undefined;
  });
}

function progressOf(events: readonly Event[] = []): TurnProgress | undefined {
  const last = events.find(({ type }) => type === 'tool') ?? events.findLast(isStep);
  return last && { status: STATUS_AFTER[last.type] };
}

function turnEndOf(events: readonly Event[]): TurnEnd | null | undefined {
  const progress = progressOf(events);
  return progress && (progress.status === 'idle' ? 'done' : null);
}

/** A session that was read whole. */
export interface Document {
  /** Its messages, in order. */
  records: readonly Fields[];
  /** What it says of itself. The last prompt stands in for a title, and the records' times come before `lastUsed`. */
  summary: Summary;
  facts: Facts;
}

/** How to read a session that is one JSON document. `P` is what a source and a transcript both say of where it is. */
export interface DocumentDecoder<P, D extends Document> {
  read(place: P): D;
  timeOf(record: Fields): number | undefined;
  /** A record without a time is given that of the one before. */
  decode(record: Fields, time: number | undefined, document: D, index: number): Event[];
  kinds?: Kinds;
}

/** For a session in a file that the agent writes whole. */
export function document<P, D extends Document>({
  read,
  timeOf,
  decode,
  kinds,
}: DocumentDecoder<P, D>): Decoding<P, P> {
  return {
    summarise(source) {
      const whole = read(source);
      const { records, summary } = whole;
      let title = summary.title;
      for (let at = records.length - 1; at >= 0 && !title; at--)
        title = decode(records[at] ?? {}, undefined, whole, at).findLast(isPrompt)?.text;
      const lastUsed = records.map(timeOf).reduce((a, b) => latestOf(a, b), undefined) ?? summary.lastUsed;
      const last = records.at(-1);
      const lastTurn = (last && turnEndOf(decode(last, undefined, whole, records.length - 1))) ?? undefined;
      let context: number | null | undefined;
      for (let at = records.length - 1; at >= 0 && context === undefined; at--)
        context = contextAfter(decode(records[at] ?? {}, undefined, whole, at));
      const derived = { lastTurn, origin: whole.facts.origin, contextTokens: context ?? undefined };
      return { hidden: records.length === 0 ? 'empty' : undefined, ...derived, ...summary, title, lastUsed };
    },

    *events(transcript) {
      const whole = read(transcript);
      yield { type: 'facts', facts: whole.facts };
      let time: number | undefined;
      for (const [at, record] of whole.records.entries()) {
        time = timeOf(record) ?? time;
        if (kinds) yield* kinds(record);
        yield* decode(record, time, whole, at);
      }
    },
  };
}
