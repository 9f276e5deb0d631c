import { existsSync } from 'node:fs';
import {
  asText,
  type Belongings,
  combineSources,
  fileSource,
  listDirectory,
  listNames,
  type Retention,
  readOptional,
  readOptionalObject,
  type Session,
  type Source,
  type Store,
} from '../../src/kit/index.ts';

export interface GrokSource extends Source {
  folder: string;
  /** For a sub-agent, the folder of the session that started it. */
  parentFolder?: string;
}

const USUAL_RETENTION_DAYS = 30;

/** Each session's folder, by id. They are grouped by their percent-encoded directory. */
function sessionFolders(store: Store): Map<string, string> {
  const folders = new Map<string, string>();
  for (const group of listNames(store, `${store.dir}/sessions`)) {
    const directory = `${store.dir}/sessions/${group}`;
    for (const entry of listDirectory(store, directory)) {
      if (!entry.isFile()) folders.set(entry.name, `${directory}/${entry.name}`);
    }
  }
  return folders;
}

export function discover(store: Store, wanted: (id: string) => boolean): GrokSource[] {
  const folders = sessionFolders(store);
  const ids = new Set([...folders.keys()].filter(wanted));
  const parents = new Map<string, string>();
  const sources: GrokSource[] = [];
  for (const id of ids) {
    const folder = folders.get(id);
    const source = folder && sourceIn(folder, id, store);
    if (!source) continue;
    sources.push(source);
    for (const child of childrenOf(source, store)) {
      ids.add(child);
      parents.set(child, id);
    }
  }
  return sources.map((source) => {
    const parent = parents.get(source.id);
    return parent ? { ...source, parentFolder: folders.get(parent), known: { parent } } : source;
  });
}

function sourceIn(folder: string, id: string, store: Store): GrokSource | null {
  const fileOf = (name: string): Source | null => fileSource(store, id, `${folder}/${name}`);
  const summary = fileOf('summary.json');
  if (!summary) return null;
  const history = fileOf('updates.jsonl') ?? fileOf('chat_history.jsonl');
  return { ...combineSources(history ? [history, summary] : [summary]), folder };
}

/** Only the parent records the tie. A record that was copied along with a session names the original. */
function childrenOf({ id, folder }: GrokSource, store: Store): string[] {
  const directory = `${folder}/subagents`;
  return (existsSync(directory) ? listNames(store, directory) : []).flatMap((name) => {
    const { child_session_id, parent_session_id = id } = readOptionalObject(`${directory}/${name}/meta.json`);
    return (parent_session_id === id && asText(child_session_id)) || [];
  });
}

export function owns(session: Session<GrokSource>, store: Store): Belongings {
  const isLoggedIn = existsSync(`${store.dir}/auth.json`);
  return {
    // A folder is a session once it has its summary, so that is the file to restore last.
    paths: [session, ...session.subagents].flatMap(({ source }) => [`${source.folder}/summary.json`, source.folder]),
    caveat: isLoggedIn ? "goes only from this machine: any copy on xAI's server stays" : undefined,
  };
}

/** No value turns the sweep off. The file may hold API keys, so only this one setting is taken from it. */
export function retention({ dir }: Store): Retention {
  const path = `${dir}/config.toml`;
  const days = /^\s*(?:storage\.)?cleanup_ttl_days\s*=\s*([\d_]+)/m.exec(readOptional(path))?.[1];
  return {
    days: Number(days?.replaceAll('_', '')) || USUAL_RETENTION_DAYS,
    remedy: `set cleanup_ttl_days = 36500 under [storage] in ${path}`,
  };
}
