// How a handler describes a change to a stored session. The core makes it, checks it, and can take it back.
import { firstCharacters } from '../model/text.ts';
import type { Fields } from './json.ts';
import type { Line } from './lines.ts';

export interface Rewrite {
  /** The main file first. A later change to a file that lies in an earlier directory replaces that one's. */
  files?: FileChange[];
  rows?: RowChange[];
  /** Files that the new place needs and that sessions share. Each is written only if it is missing. */
  markers?: { path: string; content: string }[];
}

/** One that does not exist is passed over. Every byte that no edit touches stays as it is. */
export interface FileChange {
  /** A file, or a directory that only moves. */
  path: string;
  to?: string;
  /** A `.json` file is one record, and any other has one on each line. */
  edit?: RecordEdit;
  /** Records to add at the end. */
  append?: readonly Fields[];
  /** Packs the result with zstd. */
  compress?: boolean;
  /** Where a symlink that moves is to point. */
  relink?(target: string): string;
}

export interface RecordEdit {
  /** Other lines are not parsed. */
  concerns?(line: Line): boolean;
  /** Calls `replace` for each value to change, or returns 'drop' to leave the line out. */
  apply(record: Fields, replace: Replace): 'drop' | undefined;
}

/** `holder` is the record, or an object or array inside it, and has that key. */
export type Replace = (holder: object, key: string | number, value: unknown) => void;

/** Sets columns in the one row that `where` picks, if there is one. */
export interface RowChange {
  database: string;
  table: string;
  where: Readonly<Record<string, string>>;
  set: Readonly<Record<string, string | number | null>>;
}

/** Tool output is kept whole up to this many bytes. */
export const OUTPUT_LIMIT = 4096;
/** A character takes up to four bytes, and a preview must never be cut again. */
const PREVIEW_LENGTH = 1000;

/** For `RecordEdit.concerns`: whether a line can hold anything that is worth cutting. */
export const isLong = (line: Line): boolean => line.end - line.offset > OUTPUT_LIMIT;

/** Cuts the tool output at `holder[key]` to a marked preview, if it is text over the limit. */
export function cutOutput(holder: object, key: string | number, replace: Replace): void {
  const text: unknown = Reflect.get(holder, key);
  const bytes = typeof text === 'string' ? Buffer.byteLength(text) : 0;
  if (typeof text !== 'string' || bytes <= OUTPUT_LIMIT) return;
  replace(holder, key, `${firstCharacters(text, PREVIEW_LENGTH)}\n[cut by agentps compact: it had ${bytes} bytes]`);
}
