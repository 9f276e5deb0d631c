// How a handler describes a change to a stored session. The core makes it, checks it, and can take it back.
import type { Fields } from './json.ts';
import type { Line } from './lines.ts';

export interface Rewrite {
  /** The main file first. A later change to a file that lies in an earlier directory replaces that one's. */
  files?: FileChange[];
  rows?: RowChange[];
  /** Files that the new place needs and that sessions share. Each is written only if it is missing. */
  markers?: Marker[];
  /** Empty files that tell the agent that its index of sessions is out of date. An undo writes them too. */
  staleMarks?: string[];
}

export interface Marker {
  path: string;
  content: string;
}

/** One that does not exist is passed over. Every byte that no edit touches stays as it is. */
export interface FileChange {
  /** A file, or a directory that only moves. */
  path: string;
  /** A `.zst` file is unpacked if this name does not end so. */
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

/** Sets columns in the one row that `where` picks, if there is one. An undo is refused once they have changed again. */
export interface RowChange {
  database: string;
  table: string;
  where: Readonly<Record<string, string>>;
  set: Columns;
  /** A shared row that the new values refer to. It is added if its key is missing. */
  needs?: { table: string; row: Columns };
}

export type Columns = Readonly<Record<string, string | number | null>>;
