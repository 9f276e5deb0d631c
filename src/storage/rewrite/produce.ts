// The new content of a file, as a stream of pieces. Each piece is good only until the next is taken.
import { type Bytes, openBytes, openPlainBytes } from '../../kit/bytes.ts';
import { readWhole, SIZE_LIMIT } from '../../kit/files.ts';
import { isObject, parseJson } from '../../kit/json.ts';
import { LineFile } from '../../kit/lines.ts';
import type { FileChange, RecordEdit } from '../../kit/rewrite.ts';
import { Refusal } from '../../model/plan.ts';
import { editRecord } from './splice.ts';

const PIECE = 1024 * 1024;
/** Each is packed by itself, which bounds memory. Any zstd reader goes on from one frame into the next. */
const FRAME = 8 * PIECE;
const NEWLINE = 0x0a;

export async function* contentAfter(change: FileChange): AsyncGenerator<Uint8Array> {
  const { path, to = path, edit, append = [], compress } = change;
  const isPacked = to.endsWith('.zst');
  if (isPacked && (edit || append.length > 0)) throw new Error(`${to} is compressed, and cannot be edited`);
  const bytes = isPacked ? openPlainBytes(path) : openBytes(path);
  try {
    if (compress) yield* packed(bytes);
    else if (!edit) yield* range(bytes, 0, bytes.size, Buffer.allocUnsafe(Math.min(PIECE, bytes.size)));
    else yield* path.endsWith('.json') ? editedDocument(path, edit) : editedLines(bytes, edit);
    const separator = append.length > 0 && !endsInNewline(bytes) ? '\n' : '';
    yield Buffer.from(separator + append.map((record) => `${JSON.stringify(record)}\n`).join(''));
  } finally {
    bytes.close();
  }
}

function endsInNewline(bytes: Bytes): boolean {
  const last = Buffer.alloc(1, NEWLINE);
  if (bytes.size > 0) bytes.read(last, bytes.size - 1);
  return last[0] === NEWLINE;
}

function* range(bytes: Bytes, start: number, end: number, buffer: Buffer): Generator<Buffer> {
  for (let at = start; at < end; at += buffer.length) {
    const piece = buffer.subarray(0, Math.min(buffer.length, end - at));
    if (bytes.read(piece, at) < piece.length) throw new Refusal('changed', `was cut short just now (${bytes.path})`);
    yield piece;
  }
}

function editedDocument(path: string, edit: RecordEdit): Buffer[] {
  const json = readWhole(path);
  const record = parseJson(new TextDecoder().decode(json));
  const edited = isObject(record) ? editRecord(() => json, record, edit) : undefined;
  return [Buffer.isBuffer(edited) ? edited : json];
}

/** Lines that are torn, or too large to parse, are copied with the rest. */
function* editedLines(bytes: Bytes, edit: RecordEdit): Generator<Buffer> {
  const buffer = Buffer.allocUnsafe(Math.min(PIECE, bytes.size));
  let copied = 0;
  for (const line of new LineFile(bytes).head(Infinity)) {
    const record = (edit.concerns?.(line) ?? true) ? line.wholeRecord() : undefined;
    const edited = record && editRecord(() => line.content(), record, edit);
    if (!edited) continue;
    yield* range(bytes, copied, line.offset, buffer);
    if (edited !== 'drop') yield edited;
    copied = edited === 'drop' ? line.end + 1 : line.end;
  }
  yield* range(bytes, copied, bytes.size, buffer);
}

async function* packed(bytes: Bytes): AsyncGenerator<Uint8Array> {
  if (bytes.size > SIZE_LIMIT) {
    throw new Refusal('unsupported', 'has a file over 128 MiB, which agentps could not read once it was compressed');
  }
  const { init, compress } = await import('@bokuweb/zstd-wasm');
  ready ??= init();
  await ready;
  for (const frame of range(bytes, 0, bytes.size, Buffer.allocUnsafe(Math.min(FRAME, bytes.size))))
    yield compress(frame, 3);
}

let ready: Promise<void> | undefined;

export async function sizeAfter(change: FileChange): Promise<number> {
  let size = 0;
  for await (const { length } of contentAfter(change)) size += length;
  return size;
}
