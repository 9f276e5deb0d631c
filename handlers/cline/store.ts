// Finds Cline's sessions: a folder for each, with a manifest and a file of messages, and a row that repeats the manifest.
import { dirname } from 'node:path';
import type { Source, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';

const sessionsDir = ({ dir, env }: Store): string => env('CLINE_SESSION_DATA_DIR') ?? `${dir}/sessions`;
export const databasesDir = ({ dir, env }: Store): string => env('CLINE_DB_DATA_DIR') ?? `${dir}/db`;
export const databaseOf = (store: Store): string => `${databasesDir(store)}/sessions.db`;

export const otherDirs = ({ env }: Store): string[] =>
  ['CLINE_SESSION_DATA_DIR', 'CLINE_DB_DATA_DIR'].flatMap((name) => env(name) ?? []);

/** The files of the session that any of them belongs to. */
export function filesOf(path: string): Record<'messages' | 'manifest' | 'compaction', string> {
  const base = path.replace(/(\.messages)?\.json$/, '');
  return { messages: `${base}.messages.json`, manifest: `${base}.json`, compaction: `${base}.compaction.json` };
}

export function discover(store: Store, wanted: kit.Wanted): Source[] {
  return kit.findPaths(store, sessionsDir(store), '{id}', { wanted }).flatMap((folder) => {
    const files = filesOf(`${folder.path}/${folder.id}.json`);
    return kit.filesSource(store, folder, Object.values(files)) ?? [];
  });
}

export function transcripts({ path, stamp }: Source, store: Store): kit.Transcript[] {
  const delegated = kit
    .findPaths(store, dirname(path), '{id}.messages.json', { id: /.+/ })
    .filter((file) => file.path !== filesOf(path).messages)
    .flatMap((file) => kit.fileTranscript(store, file.path, { key: file.id, subagent: file.id }));
  return [{ key: '', path, stamp }, ...delegated];
}

export function owns({ id, source }: kit.Session, store: Store): kit.Belongings {
  const database = databaseOf(store);
  const roots = ['session_id', 'parent_session_id'].map((column) => ({ table: 'sessions', column, values: [id] }));
  return {
    paths: [dirname(source.path)],
    // Cline lists a session by its folder alone.
    rows: kit.statFile(store, database) ? [{ database, roots, expendable: true }] : [],
  };
}

export const lookalikes = (store: Store): kit.Lookalike[] => [
  ...kit.findPaths(store, sessionsDir(store), '*/{id}.messages.json', { id: /.+/ }),
  ...kit
    .findPaths(store, store.dir, 'tasks/*/{id}.json', { id: /api_conversation_history/ })
    .map(({ path }) => ({ path, why: 'is in the format of Cline 1 and 2' })),
];
