// A listing's JSON can be megabytes long. It is made and written a piece at a time, which spares the garbage collector.

import { fstatSync, writeSync } from 'node:fs';
import type { Json } from '../../model/view.ts';
import { escapeControls } from '../../view/json.ts';
import { printJson, write } from './output.ts';

const ROWS_AT_ONCE = 128;
const STDOUT = 1;
const DELETE = 0x7f;

/** Asks the stream, which is slow to set up, only where the answer can be yes. */
const isTerminal = (): boolean => fstatSync(STDOUT).isCharacterDevice() && process.stdout.isTTY;

export function printJsonRows<T>(rows: readonly T[], toJson: (row: T) => Json): void {
  if (rows.length === 0 || isTerminal()) {
    printJson(rows.map(toJson));
    return;
  }
  let isDirect = true;
  const send = (piece: Buffer): void => {
    const rest = isDirect ? writeDirectly(piece) : piece;
    isDirect = rest.length === 0;
    if (!isDirect) write(rest);
  };
  for (let at = 0; at < rows.length; at += ROWS_AT_ONCE) {
    const piece = jsonBytes(rows.slice(at, at + ROWS_AT_ONCE).map(toJson));
    // Each piece is an array of its own, whose brackets give way to a comma where two meet.
    if (at > 0) piece.write(',');
    send(piece.subarray(0, -1));
  }
  send(Buffer.from(']\n'));
}

/** Plain ASCII has nothing to escape, and is told far faster than it is searched. */
function jsonBytes(value: Json): Buffer {
  const json = JSON.stringify(value);
  const bytes = Buffer.from(json);
  return bytes.length === json.length && !bytes.includes(DELETE) ? bytes : Buffer.from(escapeControls(json));
}

/** Setting up process.stdout takes as long as a thousand rows. Gives what is left for it, to wait on or complain of. */
function writeDirectly(piece: Buffer): Buffer {
  try {
    return piece.subarray(writeSync(STDOUT, piece));
  } catch {
    return piece;
  }
}
