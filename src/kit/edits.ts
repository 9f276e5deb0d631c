// What a handler's `move` and `compact` are written with.
import { firstCharacters } from '../model/text.ts';
import { listDirectory, listNames, readText } from './files.ts';
import type { Store } from './handler.ts';
import { asList, asObject, asObjects, IMAGE_MARK, isObject } from './json.ts';
import type { Line } from './lines.ts';
import type { Marker, RecordEdit, Replace } from './rewrite.ts';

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
