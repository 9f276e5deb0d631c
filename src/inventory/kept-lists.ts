// The lists that are kept for the user. Each is a file with a format version.
import { readText } from '../kit/files.ts';
import { asNumber, asObject, asText, parseObject } from '../kit/json.ts';
import { errorMessage, Failure, isAbsent } from '../model/errors.ts';
import { writeAtomically } from '../system/writing.ts';

const FORMAT = 1;
const DAMAGED = 'it is damaged: mend it, or move it away';

export type ListName = 'names' | 'pins' | 'restored' | 'directories';

/** Throws for a file that is damaged or from a newer version, so that it is never written over. */
export function readList<Key extends string>(
  dataDir: string,
  list: ListName,
  keys: readonly Key[],
): Record<Key, string>[] {
  const path = `${dataDir}/${list}.json`;
  try {
    const { format, [list]: entries } = parseObject(readText(path));
    if ((asNumber(format) ?? 0) > FORMAT) throw new Error('it is from a newer agentps: upgrade to use it');
    const isWhole = (entry: unknown): entry is Record<Key, string> => keys.every((key) => asText(asObject(entry)[key]));
    if (format !== FORMAT || !Array.isArray(entries) || !entries.every(isWhole)) throw new Error(DAMAGED);
    return entries;
  } catch (error) {
    if (isAbsent(error)) return [];
    throw new Failure(`cannot use ${path}: ${errorMessage(error)}`);
  }
}

export function writeList(dataDir: string, list: ListName, entries: readonly object[]): void {
  const text = JSON.stringify({ format: FORMAT, [list]: entries }, null, 1);
  writeAtomically(`${dataDir}/${list}.json`, `${text}\n`, { durable: true });
}
