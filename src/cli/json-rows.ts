// A listing's JSON can be megabytes long. It is made and written a piece at a time, which spares the garbage collector.
import { fstatSync, writeSync } from 'node:fs';
import { type Json, jsonText } from '../view/json.ts';
import { printJson, write } from './output.ts';

const ROWS_AT_ONCE = 128;
const STDOUT = 1;

export function printJsonRows<T>(rows: readonly T[], toJson: (row: T) => Json): void {
  if (rows.length === 0 || fstatSync(STDOUT).isCharacterDevice()) {
    printJson(rows.map(toJson));
    return;
  }
  let isDirect = true;
  for (let at = 0; at < rows.length; at += ROWS_AT_ONCE) {
    const piece = Buffer.from(`${jsonText(rows.slice(at, at + ROWS_AT_ONCE).map(toJson))}\n`);
    const isLast = at + ROWS_AT_ONCE >= rows.length;
    if (!isLast) piece.write(',', piece.length - 2);
    let rest: Buffer = piece.subarray(at === 0 ? 0 : 1, isLast ? piece.length : -1);
    if (isDirect) rest = writeDirectly(rest);
    isDirect = rest.length === 0;
    if (!isDirect) write(rest);
  }
}

/** Setting up process.stdout takes as long as a thousand rows. Gives what is left for it, to wait on or complain of. */
function writeDirectly(piece: Buffer): Buffer {
  try {
    return piece.subarray(writeSync(STDOUT, piece));
  } catch {
    return piece;
  }
}
