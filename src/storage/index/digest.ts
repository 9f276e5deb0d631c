// Reads a stretch of one transcript into what the index keeps of it. This is the part that runs in worker threads.

import { closeSync, fstatSync, readSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { NotUnderstood, openFile } from '../../kit/files.ts';
import type { Handler, Reading, Transcript } from '../../kit/handler.ts';
import { parseObject } from '../../kit/json.ts';
import { filesWithSkippedLines } from '../../kit/lines.ts';
import { errorMessage, isAbsent } from '../../model/errors.ts';
import type { Event, Usage } from '../../model/event.ts';
import { absoluteIn } from '../../model/paths.ts';
import { withoutProvider } from '../../model/session.ts';
import { abridge, cleanText } from '../../model/text.ts';
import { priceRequest } from './prices.ts';
import { TEXT_KINDS, type TextKind } from './schema.ts';
import { toIndexed } from './words.ts';

export interface Cursor {
  revision: number;
  offset: number;
  /** Of the bytes before `offset`. Null where a reading cannot go on from there. */
  fingerprint: string | null;
  state: string;
}

export interface IndexJob {
  key: string;
  handler: string;
  cwd: string | null;
  transcript: Transcript;
  cursor: Cursor | null;
}

type Request = [hash: number, copy: number, time: number | null, model: string | null, ...counts: (number | null)[]];

export interface IndexedPart {
  cursor: Cursor;
  /** True when it starts from the beginning, and replaces all that was known. */
  restarts: boolean;
  finished: boolean;
  began?: number;
  texts: [kind: number, text: string][];
  requests: Request[];
  writes: [call: string | null, path: string][];
  failedCalls: string[];
  limits?: string;
  hasSkippedLines: boolean;
}

export type IndexReply = IndexedPart | { error: string; kind: 'absent' | 'not understood' | 'unreadable' };

/** A long file is read in stretches, which bounds memory and lets an interrupted build keep its work. */
const STRETCH = 16 * 1024 * 1024;
const SAMPLE = 16 * 1024;
/** Of a failure, the start says what ran and the end what went wrong. */
const FAILURE_PIECE = 300;

/** Tells a file that only grew from one that was rewritten, by its identity and both ends of what was read. */
function fingerprintOf(
  { eventsVersion = 0 }: Handler,
  path: string,
  offset: number,
): { fingerprint: string | null; size: number } {
  const { fd, size } = openFile(path);
  try {
    const sample = Buffer.allocUnsafe(Math.min(SAMPLE, offset));
    const checksumAt = (position: number): number =>
      crc32(sample.subarray(0, readSync(fd, sample, 0, sample.length, position)));
    const fingerprint = `${eventsVersion} ${fstatSync(fd).ino} ${checksumAt(0)} ${checksumAt(offset - sample.length)}`;
    return { fingerprint: offset <= size && sample.at(-1) === 0x0a ? fingerprint : null, size };
  } finally {
    closeSync(fd);
  }
}

function canGoOn(handler: Handler, { transcript, cursor }: IndexJob): boolean {
  if (!transcript.appendOnly || !cursor?.fingerprint) return false;
  const { fingerprint, size } = fingerprintOf(handler, transcript.path, cursor.offset);
  // A file that has changed and not grown has changed in the middle.
  return fingerprint === cursor.fingerprint && size > cursor.offset;
}

function digest(handler: Handler, job: IndexJob): IndexedPart {
  const { transcript } = job;
  const from = canGoOn(handler, job) ? job.cursor : null;
  const offset = from?.offset ?? 0;
  const until = transcript.appendOnly ? offset + STRETCH : Infinity;
  const reading: Reading = { offset, until, state: { ...parseObject(from?.state) }, outputs: false };
  const found: Findings = { texts: [], requests: [], writes: [], failedCalls: [] };
  for (const event of handler.events?.(transcript, reading) ?? []) note(event, job, found);

  const { fingerprint = null, size = 0 } = transcript.appendOnly
    ? fingerprintOf(handler, transcript.path, reading.offset)
    : {};
  return {
    ...found,
    cursor: { revision: Math.random(), offset: reading.offset, fingerprint, state: JSON.stringify(reading.state) },
    restarts: from === null,
    finished: reading.offset < until || reading.offset >= size || fingerprint === null,
    hasSkippedLines: filesWithSkippedLines.has(transcript.path),
  };
}

type Findings = Omit<IndexedPart, 'cursor' | 'restarts' | 'finished' | 'hasSkippedLines'>;

function note(event: Event, job: IndexJob, found: Findings): void {
  const addText = (kind: TextKind, text: string): void => {
    if (text) found.texts.push([TEXT_KINDS.indexOf(kind), toIndexed(text)]);
  };
  found.began ??= event.type === 'facts' ? event.facts.began : event.time;
  if (event.type === 'prompt' || event.type === 'reply') addText(event.type, cleanText(event.text));
  else if (event.type === 'limits') found.limits = JSON.stringify(event);
  else if (event.type === 'usage') {
    const request = requestOf(event, job.handler);
    if (found.requests.at(-1)?.[0] === request[0]) found.requests.pop();
    found.requests.push(request);
  } else if (event.type === 'tool') {
    const { subject = '', paths = [], activity, call = null } = event;
    addText('tool', cleanText([subject, ...paths].join('\n').trim()));
    if (activity === 'writing')
      for (const path of paths) found.writes.push([call, cleanText(absoluteIn(job.cwd, path))]);
  } else if (event.type === 'result' && event.failed) {
    addText('failure', abridge(cleanText(event.text), 2 * FAILURE_PIECE));
    if (event.call) found.failedCalls.push(event.call);
  }
}

function requestOf(usage: Usage, handler: string): Request {
  const { request, copy, time, model, tokens, cacheWriteHour = 0, costUsd = null } = usage;
  const cost =
    tokens && model ? priceRequest(model, time ?? Date.now(), tokens, cacheWriteHour) : tokens ? null : costUsd;
  const { input = null, output = null, cacheRead = null, cacheWrite = null } = tokens ?? {};
  const name = withoutProvider(model);
  return [
    hashOf(`${handler} ${request}`),
    Number(copy === true),
    time ?? null,
    name && cleanText(name),
    input,
    output,
    cacheRead,
    cacheWrite,
    cacheWriteHour,
    cost,
  ];
}

/** 53 bits: among a million requests, two are taken for one in about one history in 18,000. */
function hashOf(text: string): number {
  let [high, low] = [0x811c9dc5, 0x2545f491];
  for (let at = 0; at < text.length; at++) {
    high = Math.imul(high ^ text.charCodeAt(at), 0x9e3779b1);
    low = Math.imul(low ^ text.charCodeAt(at), 0x85ebca6b);
    high ^= high >>> 15;
    low ^= low >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** Enough text for one transaction. */
const TEXT_PER_ROUND = 4 * 1024 * 1024;

/** Does as many of the jobs as make a round, and at least one. */
export function digestSome(jobs: readonly IndexJob[], handlers: readonly Handler[]): IndexReply[] {
  const replies: IndexReply[] = [];
  let text = 0;
  for (const job of jobs) {
    try {
      const handler = handlers.find(({ name }) => name === job.handler);
      if (!handler) throw new Error(`there is no handler ${job.handler}`);
      const result = digest(handler, job);
      replies.push(result);
      for (const [, { length }] of result.texts) text += length;
    } catch (error) {
      const kind = isAbsent(error) ? 'absent' : error instanceof NotUnderstood ? 'not understood' : 'unreadable';
      replies.push({ error: errorMessage(error), kind });
    }
    if (text > TEXT_PER_ROUND) break;
  }
  return replies;
}
