// After /clear, an older Claude's registry goes on naming the session that it has left.
import {
  asObject,
  asTime,
  fileSource,
  type Hold,
  listNames,
  type Process,
  SECOND,
  type Store,
  textOf,
  unique,
  withLines,
} from '../../src/kit/index.ts';
import { typedPrompt } from './records.ts';
import { type ClaudeSource, projectFolderOf } from './store.ts';
import { lastRecordTime } from './summary.ts';

/** A process, and what its entry in the registry says. */
export interface Registered {
  process: Process;
  session: string;
  cwd: string | undefined;
}

/** The last record of the old session and the first of the new one are written together, in either order. */
const OVERLAP = SECOND;

/** The sessions that /clear began in a running agent's directory, after that agent's own session fell silent. */
export function clearedHolds(registered: readonly Registered[], store: Store): Hold[] {
  const since = Math.min(...registered.map(({ process }) => process.started)) - OVERLAP;
  const taken = new Set(registered.map(({ session }) => session));
  const written = new Map(
    unique(registered.flatMap(foldersOf)).map((folder) => [folder, writtenIn(folder, since, store)]),
  );
  const unclaimed = [...written.values()].flat().filter(({ id }) => !taken.has(id));
  const clearedAt = new Map(unclaimed.map((source) => [source, timeOfClear(source)]));

  return registered.flatMap((agent) => {
    const { process, session } = agent;
    const here = foldersOf(agent).flatMap((folder) => written.get(folder) ?? []);
    const clearedAfter = (time: number): ClaudeSource[] =>
      here.filter((source) => (clearedAt.get(source) ?? 0) >= time - OVERLAP);
    if (clearedAfter(process.started).length === 0) return [];
    const own = here.find(({ id }) => id === session);
    const silentSince = Math.max(process.started, (own && lastRecordTime(own)) ?? 0);
    const held = `was begun by /clear, and may be open in PID ${process.pid}`;
    return clearedAfter(silentSince).map(({ id }) => ({ session: id, held, certain: true }));
  });
}

function foldersOf({ process, cwd }: Registered): string[] {
  return unique([cwd, process.cwd()].flatMap((directory) => (directory ? projectFolderOf(directory) : [])));
}

function writtenIn(folder: string, since: number, store: Store): ClaudeSource[] {
  const directory = `${store.dir}/projects/${folder}`;
  return listNames(store, directory).flatMap((name) => {
    const source =
      name.endsWith('.jsonl') && fileSource(store, name.slice(0, -'.jsonl'.length), `${directory}/${name}`);
    return source && source.modified >= since ? source : [];
  });
}

/** When /clear began this session, if it did. The command is then recorded before any prompt or reply. */
function timeOfClear({ path, modified }: ClaudeSource): number | undefined {
  try {
    return withLines(path, (file) => {
      for (const line of file.head()) {
        const record = line.record() ?? {};
        const text = textOf(asObject(record.message).content ?? record.content);
        if (record.type === 'assistant' || typedPrompt(record)) break;
        if (text?.includes('<command-name>/clear</command-name>')) return asTime(record.timestamp) ?? modified;
      }
      return undefined;
    });
  } catch {
    // Listing the store reports the file, and it is then no session that could be changed.
    return undefined;
  }
}
