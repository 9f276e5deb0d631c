// Reads a file of JSON lines from either end. Memory is bounded by the longest line, and a damaged line costs only
// itself, since transcripts are large and their writers can be killed at any point.
import { type Bytes, openBytes } from './bytes.ts';
import { NotUnderstood, SIZE_LIMIT } from './files.ts';
import { type Fields, isObject, parseJson } from './json.ts';

const STEP = 64 * 1024;
/** What a summary wants from the head of a file is mostly in its first line or two. Codex's first takes up to 27 KB. */
const FIRST_STEP = 28 * 1024;
/** How far a summary reads from either end of a transcript. */
export const SUMMARY_REACH = 4 * 1024 * 1024;
const OPENING_LENGTH = 320;
const NEWLINE = 0x0a;
const [QUOTE, BACKSLASH, OPEN_BRACE, CLOSE_BRACE] = Buffer.from('"\\{}');
const SPACE = Buffer.from(' \t\r');
const BEFORE_A_VALUE = Buffer.from(':,[');
const LEADING_JUNK = /^[\0\uFEFF]+/;

/** The files in which a line was wanted, and was past the size limit. The command warns of them as it ends. */
export const filesWithSkippedLines = new Set<string>();

/** The part of a file that is in memory. */
interface Chunk {
  bytes: Bytes;
  data: Buffer;
  start: number;
}

/**
 * One line of a file. It points into the reader's buffer, so it is good only until the next line is taken. A line
 * that spans several buffers is read only if it is asked for, and one past the size limit counts as empty.
 */
export class Line {
  constructor(
    private chunk: Chunk,
    /** Where it starts in its file. */
    readonly offset: number,
    /** Where its newline is, or the file's size. */
    readonly end: number,
  ) {}

  private get isOversized(): boolean {
    return this.end - this.offset > SIZE_LIMIT;
  }

  /** Brings the line into memory up to `end`, and returns where it starts in the buffer. */
  private load(end: number): number {
    const { bytes, data, start } = this.chunk;
    if (start <= this.offset && end <= start + data.length) return this.offset - start;
    this.chunk = readChunk(bytes, Buffer.allocUnsafe(end - this.offset), this.offset, end);
    return 0;
  }

  content(): Buffer {
    if (this.isOversized) filesWithSkippedLines.add(this.chunk.bytes.path);
    const end = this.isOversized ? this.offset : this.end;
    const from = this.load(end);
    return this.chunk.data.subarray(from, from + end - this.offset);
  }

  /** The first few hundred bytes: enough to tell a kind of record that is not worth parsing. */
  get opening(): string {
    if (this.isOversized) return this.content().toString();
    const length = Math.min(this.end - this.offset, OPENING_LENGTH);
    const from = this.load(this.offset + length);
    return this.chunk.data.toString('latin1', from, from + length);
  }

  includes(text: string): boolean {
    return this.content().includes(text);
  }

  text(): string {
    return this.content().toString();
  }

  /** The JSON object on this line, even if the remains of a torn one come before it. */
  record(): Fields | undefined {
    const whole = this.wholeRecord();
    if (whole) return whole;
    const content = this.content();
    const start = startAfterTear(content);
    const value = start && parseJson(content.toString('utf8', start));
    return isObject(value) ? value : undefined;
  }

  /** The JSON object that is all of this line. A crash can leave NUL bytes before it, and an editor a byte-order mark. */
  wholeRecord(): Fields | undefined {
    const text = this.text();
    const value = parseJson(text.charCodeAt(0) === OPEN_BRACE ? text : text.replace(LEADING_JUNK, ''));
    return isObject(value) ? value : undefined;
  }
}

function lastBefore(line: Buffer, end: number): number {
  let at = end - 1;
  while (at >= 0 && SPACE.includes(line[at] ?? 0)) at--;
  return at;
}

function isEscaped(line: Buffer, quote: number): boolean {
  let at = quote;
  while (line[at - 1] === BACKSLASH) at--;
  return (quote - at) % 2 === 1;
}

/**
 * A writer that is killed leaves half a record, and the next one goes on the same line. This finds where that one
 * starts, by matching braces from the end. An object that could be a part of the torn record does not count.
 */
function startAfterTear(line: Buffer): number | undefined {
  let at = lastBefore(line, line.length);
  if (line[at] !== CLOSE_BRACE) return undefined;
  for (let depth = 0, isInText = false; at > 0; at--) {
    const byte = line[at];
    if (byte === QUOTE && !isEscaped(line, at)) isInText = !isInText;
    else if (isInText) continue;
    else if (byte === CLOSE_BRACE) depth++;
    else if (byte === OPEN_BRACE && --depth === 0) break;
  }
  const isNested = BEFORE_A_VALUE.includes(line[lastBefore(line, at)] ?? 0);
  return at > 0 && line[at + 1] === QUOTE && !isNested ? at : undefined;
}

function readChunk(bytes: Bytes, buffer: Buffer, start: number, end: number): Chunk {
  const target = buffer.length === end - start ? buffer : buffer.subarray(0, end - start);
  const length = bytes.read(target, start);
  return { bytes, start, data: length === target.length ? target : target.subarray(0, length) };
}

// A listing reads thousands of files, and a fresh buffer for each would outrun the garbage collector.
const spareBuffers: Buffer[] = [];

/** Reads a file of lines from either end. Lines split on the newline byte alone, and empty ones are passed over. */
export class LineFile {
  constructor(private readonly bytes: Bytes) {}

  get size(): number {
    return this.bytes.size;
  }

  /** The lines that start before `reach`, from the one at `from` on. */
  *head(reach = SUMMARY_REACH, from = 0): Generator<Line> {
    const buffer = spareBuffers.pop() ?? Buffer.allocUnsafe(STEP);
    try {
      let lineStart = from;
      for (let start = from, step = FIRST_STEP; start < this.size && lineStart < reach; start += step, step = STEP) {
        const end = Math.min(this.size, start + step);
        const chunk = readChunk(this.bytes, buffer, start, end);
        for (
          let at = chunk.data.indexOf(NEWLINE);
          at >= 0 && lineStart < reach;
          at = chunk.data.indexOf(NEWLINE, at + 1)
        ) {
          if (start + at > lineStart) yield new Line(chunk, lineStart, start + at);
          lineStart = start + at + 1;
        }
        if (end === this.size && lineStart < Math.min(end, reach)) yield new Line(chunk, lineStart, end);
      }
    } finally {
      spareBuffers.push(buffer);
    }
  }

  /** The lines that lie wholly in the last `reach` bytes, last first. */
  *tail(reach = SUMMARY_REACH): Generator<Line> {
    const floor = Math.max(0, this.size - reach);
    const buffer = spareBuffers.pop() ?? Buffer.allocUnsafe(STEP);
    try {
      let lineEnd = this.size;
      for (let end = this.size; end > floor; end -= STEP) {
        const start = Math.max(floor, end - STEP);
        const chunk = readChunk(this.bytes, buffer, start, end);
        for (
          let at = chunk.data.lastIndexOf(NEWLINE);
          at >= 0;
          at = at > 0 ? chunk.data.lastIndexOf(NEWLINE, at - 1) : -1
        ) {
          if (lineEnd > start + at + 1) yield new Line(chunk, start + at + 1, lineEnd);
          lineEnd = start + at;
        }
        if (start === 0 && lineEnd > 0) yield new Line(chunk, 0, lineEnd);
      }
    } finally {
      spareBuffers.push(buffer);
    }
  }
}

export function withLines<T>(path: string, read: (file: LineFile) => T): T {
  const bytes = openBytes(path);
  try {
    return read(new LineFile(bytes));
  } finally {
    bytes.close();
  }
}

/** Before a file is called empty: one that has content and no record is damaged. */
export function requireRecords(file: LineFile): void {
  if (file.size > 0 && !findRecord(file.head(), '{', () => true)) throw new NotUnderstood('no line is a JSON record');
}

/** The first value that `pick` makes of a record. Lines without `needle` are not parsed. */
export function findRecord<T>(
  lines: Iterable<Line>,
  needle: string,
  pick: (record: Fields) => T | undefined,
): T | undefined {
  for (const line of lines) {
    const record = line.includes(needle) ? line.record() : undefined;
    const value = record && pick(record);
    if (value !== undefined) return value;
  }
  return undefined;
}

/** The value that `pick` makes of the last record that it can use, however far back that is unless `reach` says. */
export function lastRecord<T>(
  path: string,
  needle: string,
  pick: (record: Fields) => T | undefined,
  reach = Infinity,
): T | undefined {
  return withLines(path, (file) => findRecord(file.tail(reach), needle, pick));
}

/**
 * For a fork whose file begins with copied records: the session that the last of them came from. `ownerOf` gives that
 * session for a copy, null for a record of the file's own, and nothing for a line that does not tell.
 */
export function lastCopiedFrom(file: LineFile, ownerOf: (line: Line) => string | null | undefined): string | undefined {
  const firstBetween = (from: number, until: number): { offset: number; owner: string } | undefined => {
    for (const line of file.head(Math.min(until, from + SUMMARY_REACH), Math.max(0, from - 1))) {
      const owner = line.offset < from ? undefined : ownerOf(line);
      if (owner !== undefined) return owner === null ? undefined : { offset: line.offset, owner };
    }
    return undefined;
  };
  let last = firstBetween(0, file.size);
  // The copies can take a hundred megabytes, so their end is found by halving.
  for (let end = file.size; last && end - last.offset > 1; ) {
    const middle = Math.floor((last.offset + end) / 2);
    const later = firstBetween(middle, end);
    if (later) last = later;
    else end = middle;
  }
  return last?.owner;
}

/** No agent is older than this, so an earlier time comes from a clock that was not set. */
const EARLIEST_SESSION = Date.UTC(2023, 0);
const RECORDS_COMPARED = 8;

/** Finds the latest date among records that are read last first. A wrong clock can date the last ones too early. */
export class LatestTime {
  time: number | undefined;
  private count = 0;

  /** `began` is the time of the session's first record. */
  constructor(private readonly began = 0) {}

  note(time: number | undefined): void {
    if (time === undefined) return;
    this.time = Math.max(this.time ?? 0, time);
    this.count++;
  }

  /** Whether the records before those that were noted need not be read. */
  get isSettled(): boolean {
    return this.count >= RECORDS_COMPARED && (this.time ?? 0) >= Math.max(this.began, EARLIEST_SESSION);
  }
}

/** The latest of the times that `timeOf` finds in a file's last lines. */
export function latestTimeIn(
  file: LineFile,
  timeOf: (line: Line) => number | undefined,
  began?: number,
): number | undefined {
  const latest = new LatestTime(began);
  for (const line of file.tail()) {
    latest.note(timeOf(line));
    if (latest.isSettled) break;
  }
  return latest.time;
}
