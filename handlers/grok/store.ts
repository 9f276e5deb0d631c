// Finds Grok's sessions. Each is a folder, and a sub-agent has one of its own.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Fields, Session, Source, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asText } from '../../src/kit/index.ts';

export interface GrokSource extends Source {
  folder: string;
  /** For a sub-agent, the folder of the session that started it. */
  parentFolder?: string;
}

const USUAL_RETENTION_DAYS = 30;

export const summaryFile = (folder: string): Fields => kit.readOptionalObject(`${folder}/summary.json`);

/** Each session's folder, by id. They are grouped by their percent-encoded directory. */
function sessionFolders(store: Store): Map<string, string> {
  const folders = new Map<string, string>();
  for (const group of kit.listNames(store, `${store.dir}/sessions`)) {
    const directory = `${store.dir}/sessions/${group}`;
    for (const entry of kit.listDirectory(store, directory)) {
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
  const fileOf = (name: string): Source | null => kit.fileSource(store, id, `${folder}/${name}`);
  const summary = fileOf('summary.json');
  if (!summary) return null;
  const history = fileOf('updates.jsonl') ?? fileOf('chat_history.jsonl');
  return { ...kit.combineSources(history ? [history, summary] : [summary]), folder };
}

/** Only the parent records the tie. A record that was copied along with a session names the original. */
function childrenOf({ id, folder }: GrokSource, store: Store): string[] {
  const directory = `${folder}/subagents`;
  return (existsSync(directory) ? kit.listNames(store, directory) : []).flatMap((name) => {
    const { child_session_id, parent_session_id = id } = kit.readOptionalObject(`${directory}/${name}/meta.json`);
    return (parent_session_id === id && asText(child_session_id)) || [];
  });
}

export function owns(session: Session<GrokSource>, store: Store): kit.Belongings {
  const isLoggedIn = existsSync(`${store.dir}/auth.json`);
  return {
    // A folder is a session once it has its summary, so that is the file to restore last.
    paths: kit.family(session).flatMap(({ source }) => [`${source.folder}/summary.json`, source.folder]),
    caveat: isLoggedIn ? "goes only from this machine: any copy on xAI's server stays" : undefined,
  };
}

/** No value turns the sweep off. The file may hold API keys, so only this one setting is taken from it. */
export function retention({ dir }: Store): kit.Retention {
  const path = `${dir}/config.toml`;
  const days = /^\s*(?:storage\.)?cleanup_ttl_days\s*=\s*([\d_]+)/m.exec(kit.readOptional(path))?.[1];
  return {
    days: Number(days?.replaceAll('_', '')) || USUAL_RETENTION_DAYS,
    remedy: `set cleanup_ttl_days = 36500 under [storage] in ${path}`,
  };
}

export const isSubagent = ({ session_kind }: Fields): boolean => asText(session_kind)?.startsWith('subagent') === true;

/** Histories in a folder that has no summary, or that is not where a session's is. */
export function lookalikes(store: Store): kit.Lookalike[] {
  const root = `${store.dir}/sessions`;
  const sessionFolderOf = (path: string): string => root + path.slice(root.length).split('/', 3).join('/');
  return kit
    .filesUnder(store, root, /(^|\/)(updates|chat_history)\.jsonl$/)
    .filter(({ path }) => !existsSync(`${sessionFolderOf(path)}/summary.json`) && kit.statFile(store, path)?.size)
    .map(({ path }) => ({
      path,
      why: existsSync(`${dirname(path)}/summary.json`) ? undefined : 'has no summary.json beside it',
    }));
}
