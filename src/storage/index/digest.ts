// Reads a stretch of one transcript into what the index keeps of it. This is the part that runs in worker threads.

import { closeSync, fstatSync, readSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { NotUnderstood, openFile } from '../../kit/files.ts';
import type { Handler, Reading, Transcript } from '../../kit/handler.ts';
import { parseObject } from '../../kit/json.ts';
import { filesWithSkippedLines } from '../../kit/lines.ts';
import { errorMessage, isAbsent } from '../../model/errors.ts';
import { Finder, type Findings, type Subject } from './findings.ts';

export interface Cursor {
  revision: number;
  offset: number;
  /** Of the bytes before `offset`. Null where a reading cannot go on from there. */
  fingerprint: string | null;
  state: string;
  /** The agent's, as last recorded before there. */
  version: string | null;
  prompts: number;
  /** The calls that wait for their results, as JSON. */
  pending: string;
}

export interface IndexJob extends Subject {
  key: string;
  transcript: Transcript;
  cursor: Cursor | null;
}

export interface IndexedPart extends Findings {
  cursor: Cursor;
  /** True when it starts from the beginning, and replaces all that was known. */
  restarts: boolean;
  finished: boolean;
  hasSkippedLines: boolean;
}

export type IndexReply = IndexedPart | { error: string; kind: 'absent' | 'not understood' | 'unreadable' };

/** A long file is read in stretches, which bounds memory and lets an interrupted build keep its work. */
const STRETCH = 16 * 1024 * 1024;
const SAMPLE = 16 * 1024;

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
  const { version = null, prompts = 0, pending = '[]' } = from ?? {};
  const finder = new Finder(job, { version, prompts, pending: JSON.parse(pending) });
  const { found, deeds } = finder;
  const reading: Reading = { offset, until, state: { ...parseObject(from?.state) }, outputs: deeds.awaitsResult };
  for (const event of handler.events?.(transcript, reading) ?? []) {
    finder.note(event);
    reading.outputs = deeds.awaitsResult;
  }

  const { fingerprint = null, size = 0 } = transcript.appendOnly
    ? fingerprintOf(handler, transcript.path, reading.offset)
    : {};
  return {
    ...found,
    cursor: {
      revision: Math.random(),
      offset: reading.offset,
      fingerprint,
      state: JSON.stringify(reading.state),
      version: found.version,
      prompts: deeds.turn,
      pending: JSON.stringify(deeds.pending),
    },
    restarts: from === null,
    finished: reading.offset < until || reading.offset >= size || fingerprint === null,
    hasSkippedLines: filesWithSkippedLines.has(transcript.path),
  };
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
