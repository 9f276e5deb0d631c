import { type Bytes, openBytes } from './bytes.ts';
import { SIZE_LIMIT } from './files.ts';
import { type Fields, isObject, parseJson } from './json.ts';

const STEP = 64 * 1024;
/** How far a summary reads from either end of a transcript. */
export const SUMMARY_REACH = 4 * 1024 * 1024;
const OPENING_LENGTH = 320;
const NEWLINE = 0x0a;
const OPEN_BRACE = 0x7b;
const LEADING_JUNK = /^[\0\uFEFF]+/;

/** One line of a file. It points into the reader's buffer, so it is good only until the next line is taken. */
export class Line {
  constructor(
    private readonly buffer: Buffer,
    private readonly from: number,
    private readonly to: number,
    /** Where the line starts in its file. */
    readonly offset: number,
  ) {}

  get length(): number {
    return this.to - this.from;
  }

  /** The first few hundred bytes: enough to tell a kind of record that is not worth parsing. */
  get opening(): string {
    return this.buffer.toString('latin1', this.from, Math.min(this.to, this.from + OPENING_LENGTH));
  }

  includes(text: string): boolean {
    return this.buffer.subarray(this.from, this.to).includes(text);
  }

  text(): string {
    return this.buffer.toString('utf8', this.from, this.to);
  }

  /** The JSON object on this line. A crash can leave NUL bytes before it, and an editor a byte-order mark. */
  record(): Fields | undefined {
    const text = this.text();
    const value = parseJson(this.buffer[this.from] === OPEN_BRACE ? text : text.replace(LEADING_JUNK, ''));
    return isObject(value) ? value : undefined;
  }
}

/** Reads a file of lines from either end. Lines split on the newline byte alone, and empty ones are passed over. */
export class LineFile {
  constructor(private readonly bytes: Bytes) {}

  get size(): number {
    return this.bytes.size;
  }

  /** The lines that start in the first `reach` bytes. */
  *head(reach = SUMMARY_REACH): Generator<Line> {
    const window = borrowWindow();
    try {
      for (let start = 0; start < Math.min(this.size, reach); ) {
        const chunk = this.fill(window, start, Math.min(this.size, start + STEP));
        let from = 0;
        for (let to = chunk.indexOf(NEWLINE); to >= 0 && start + from < reach; to = chunk.indexOf(NEWLINE, from)) {
          if (to > from) yield new Line(chunk, from, to, start + from);
          from = to + 1;
        }
        if (from === 0) {
          const end = this.nextNewline(window, start + chunk.length);
          yield* this.longLine(start, end);
          from = end + 1 - start;
        }
        start += from;
      }
    } finally {
      spareWindows.push(window);
    }
  }

  /** The lines that lie wholly in the last `reach` bytes, last first. */
  *tail(reach = SUMMARY_REACH): Generator<Line> {
    const floor = Math.max(0, this.size - reach);
    const window = borrowWindow();
    try {
      for (let end = this.size; end > floor; ) {
        const start = Math.max(floor, end - STEP);
        const chunk = this.fill(window, start, end);
        let to = chunk.length;
        while (to > 0) {
          const newline = chunk.lastIndexOf(NEWLINE, to - 1);
          if (newline < 0 && start > 0) break;
          if (to > newline + 1) yield new Line(chunk, newline + 1, to, start + newline + 1);
          to = newline;
        }
        if (to < chunk.length) {
          end = start + to;
          continue;
        }
        const newline = this.previousNewline(window, start, floor);
        if (newline < 0 && floor > 0) return;
        yield* this.longLine(newline + 1, end);
        end = newline;
      }
    } finally {
      spareWindows.push(window);
    }
  }

  private fill(window: Buffer, start: number, end: number): Buffer {
    const target = window.subarray(0, end - start);
    const length = this.bytes.read(target, start);
    return length === target.length ? target : target.subarray(0, length);
  }

  private nextNewline(window: Buffer, from: number): number {
    for (let start = from; start < this.size; start += STEP) {
      const at = this.fill(window, start, Math.min(this.size, start + STEP)).indexOf(NEWLINE);
      if (at >= 0) return start + at;
    }
    return this.size;
  }

  private previousNewline(window: Buffer, before: number, floor: number): number {
    for (let end = before; end > floor; end -= STEP) {
      const start = Math.max(floor, end - STEP);
      const at = this.fill(window, start, end).lastIndexOf(NEWLINE);
      if (at >= 0) return start + at;
    }
    return -1;
  }

  /** A line that fits no window is measured first, so that one past the limit costs no memory. */
  private *longLine(start: number, end: number): Generator<Line> {
    if (end - start > SIZE_LIMIT) return;
    const content = this.fill(Buffer.allocUnsafe(end - start), start, end);
    yield new Line(content, 0, content.length, start);
  }
}

// A listing reads thousands of files, and a fresh buffer for each would outrun the garbage collector.
const spareWindows: Buffer[] = [];
const borrowWindow = (): Buffer => spareWindows.pop() ?? Buffer.allocUnsafe(STEP);

export function withLines<T>(path: string, read: (file: LineFile) => T): T {
  const bytes = openBytes(path);
  try {
    return read(new LineFile(bytes));
  } finally {
    bytes.close();
  }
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
