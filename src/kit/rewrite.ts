// Describes the changes that `move` and `compact` make to a stored session, with the edits that agents share.
// A handler only describes them, so that the core can make them, check them and take them back.
import { firstCharacters } from '../model/text.ts';
import { listDirectory, listNames, readText } from './files.ts';
import type { Store } from './handler.ts';
import { asList, asObject, asObjects, type Fields, IMAGE_MARK, isObject } from './json.ts';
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

/** Tool output and images are kept whole up to this many bytes. */
const OUTPUT_LIMIT = 4096;
/** A character takes up to four bytes, and a preview must never be cut again. */
const PREVIEW_LENGTH = 1000;
const SEALED = /signature|encrypted/i;

/** For `RecordEdit.concerns`: whether a line can hold anything that is worth cutting. */
export const isLong = (line: Line): boolean => line.end - line.offset > OUTPUT_LIMIT;

export const isBulky = (value: unknown): boolean => JSON.stringify(value).length > OUTPUT_LIMIT;

/** Cuts the tool output at `holder[key]`, which is text or a list of blocks, to a marked preview. */
export function cutOutput(holder: object, key: string | number, replace: Replace): void {
  const output: unknown = Reflect.get(holder, key);
  cutImages(output, replace);
  for (const block of asObjects(output)) if (block.type === 'text') cutOutput(block, 'text', replace);
  const bytes = typeof output === 'string' ? Buffer.byteLength(output) : 0;
  if (typeof output !== 'string' || bytes <= OUTPUT_LIMIT) return;
  replace(holder, key, `${firstCharacters(output, PREVIEW_LENGTH)}\n[cut by agentps compact: it had ${bytes} bytes]`);
}

/** Puts a text block in the place of each image in a list of blocks. */
export function cutImages(content: unknown, replace: Replace): void {
  const blocks = asList(content);
  for (const [at, block] of blocks.entries()) {
    const { type } = asObject(block);
    const isImage = type === 'image' || type === 'image_url';
    if (isImage && isBulky(block)) replace(blocks, at, { type: 'text', text: IMAGE_MARK });
  }
}

/** Cuts every long text at or under `holder[key]`. Only for a copy that is drawn: a model would refuse cut base64. */
export function cutCopy(holder: object, key: string | number, replace: Replace): void {
  const value: unknown = Reflect.get(holder, key);
  if (Array.isArray(value)) for (const at of value.keys()) cutCopy(value, at, replace);
  else if (!isObject(value)) cutOutput(holder, key, replace);
  else for (const name of Object.keys(value)) if (!SEALED.test(name)) cutCopy(value, name, replace);
}

/** Changes one field of each record that has text there. */
export function editField(key: string, change: (text: string) => string): RecordEdit {
  return {
    concerns: (line) => line.includes(`"${key}"`),
    apply(record, replace) {
      if (typeof record[key] === 'string') replace(record, key, change(record[key]));
    },
  };
}

/** Copies of the Markdown notes in a folder that a project's sessions share. Two sets of notes are never mixed. */
export function copiesOf(from: string, to: string, store: Store): Marker[] {
  if (listNames(store, to).length > 0) return [];
  return listDirectory(store, from).flatMap((entry) => {
    const [original, path] = [`${from}/${entry.name}`, `${to}/${entry.name}`];
    if (entry.isDirectory()) return copiesOf(original, path, store);
    return entry.isFile() && entry.name.endsWith('.md') ? [{ path, content: readText(original) }] : [];
  });
}
