// A session is a snapshot, and a journal of what has changed since.
import { existsSync } from 'node:fs';
import {
  asObject,
  asObjects,
  asText,
  type Fields,
  isObject,
  type LineFile,
  NotUnderstood,
  parseJson,
  readText,
  textOf,
  withLines,
} from '../../src/kit/index.ts';
import { journalOf } from './store.ts';

export interface Document {
  meta: Fields;
  messages: Fields[];
  environments: Fields[];
}

const NOT_TYPED = /^\s*(<system-reminder>|\[Scheduled task\])/;

export function readDocument(path: string): Document {
  // The journal comes first: if it is folded in meanwhile, its messages are seen twice and not missed.
  const entries = existsSync(journalOf(path)) ? withLines(journalOf(path), readJournal) : [];
  const snapshot = parseJson(readText(path));
  if (!isObject(snapshot)) throw new NotUnderstood('not a JSON object');
  const appended = (key: string): Fields[] => [
    ...asObjects(snapshot[key]),
    ...entries.flatMap((entry) => asObjects(entry[`append_${key}`])),
  ];
  return {
    meta: entries.reduce((all, { meta }) => Object.assign(all, asObject(meta)), snapshot),
    messages: [...new Map(appended('messages').map((item) => [item.id ?? item, item])).values()],
    environments: appended('env_snapshots'),
  };
}

function readJournal(file: LineFile): Fields[] {
  return Array.from(file.head(Infinity), (line) => line.record() ?? afterTornEntry(line.text()));
}

/** A crash can leave half an entry, with the next on the same line. */
function afterTornEntry(text: string): Fields {
  for (const { index } of text.matchAll(/\{"meta":/g)) {
    const entry = parseJson(text.slice(index));
    if (isObject(entry)) return entry;
  }
  return {};
}

export function typedPrompt({ role, display_role, content }: Fields): string | undefined {
  if (role !== 'user' || display_role) return undefined;
  return textOf(asObjects(content).filter(({ type, text }) => type === 'text' && !NOT_TYPED.test(asText(text) ?? '')));
}
