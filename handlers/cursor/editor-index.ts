// Which chats the editor has. Its databases also hold login tokens, so every query names the keys that it wants.
import { existsSync } from 'node:fs';
import {
  asObject,
  asObjects,
  asText,
  asTime,
  columnsOf,
  type Fields,
  listNames,
  parseObject,
  query,
  readOptionalObject,
  type Source,
  type Store,
  selectList,
  statFile,
} from '../../src/kit/index.ts';
import { localPath } from './messages.ts';

export interface EditorSource extends Source {
  /** The editor's id for the workspace, where the global index has the chat. */
  workspace?: string;
}

export function editorDirOf({ env }: Store): string {
  return `${env('XDG_CONFIG_HOME') ?? `${env('HOME')}/.config`}/Cursor/User`;
}

/** A value is JSON, stored as text or as a blob. */
export function readValue(database: string, table: 'ItemTable' | 'cursorDiskKV', key: string): Fields {
  return parseObject(query(database, `SELECT CAST(value AS TEXT) AS json FROM ${table} WHERE key = ?`, key)[0]?.json);
}

/** The index moved from each workspace's database to a key of the global one, and then to a table of its own. */
function globalIndex(database: string): Map<unknown, Fields> {
  const inKey = asObjects(readValue(database, 'ItemTable', 'composer.composerHeaders').allComposers);
  const columns = selectList(database, 'composerHeaders', ['composerId', 'workspaceId', 'isArchived', 'lastUpdatedAt']);
  const hasTable = columnsOf(database, 'composerHeaders').length > 0;
  const inTable = hasTable ? query(database, `SELECT ${columns} FROM composerHeaders`) : [];
  return new Map([...inKey, ...inTable].map((header) => [header.composerId, header]));
}

// No value is read here: the database can be huge. A row that is written again gets a new rowid.
const CHATS = `SELECT substr(key, length('composerData:') + 1) AS id, rowid, octet_length(value) AS size
  FROM cursorDiskKV WHERE key >= 'composerData:' AND key < 'composerData;' AND size > 0`;

export function editorSources(store: Store, wanted: (id: string) => boolean): EditorSource[] {
  const path = `${editorDirOf(store)}/globalStorage/state.vscdb`;
  const stats = statFile(store, path);
  try {
    if (!stats || columnsOf(path, 'cursorDiskKV').length === 0) return [];
    const index = globalIndex(path);
    return query(path, CHATS).flatMap((row): EditorSource | [] => {
      const id = asText(row.id);
      if (!id || !wanted(id)) return [];
      const { workspaceId, workspaceIdentifier, isArchived, lastUpdatedAt } = index.get(id) ?? {};
      return {
        id,
        path,
        uid: stats.uid,
        modified: asTime(lastUpdatedAt) ?? stats.mtimeMs,
        stamp: `${row.rowid}:${row.size}:${asTime(lastUpdatedAt)}`,
        workspace: asText(workspaceId) ?? asText(asObject(workspaceIdentifier).id),
        known: { hidden: isArchived ? 'archived' : undefined },
      };
    });
  } catch (error) {
    store.unreadable(path, error);
    return [];
  }
}

export interface Placement {
  cwd?: string;
  isArchived?: boolean;
}

const workspaceIndexes = new WeakMap<Store, Map<unknown, Placement>>();

export function placementOf({ id, workspace }: EditorSource, store: Store): Placement {
  const storage = `${editorDirOf(store)}/workspaceStorage`;
  if (workspace) return { cwd: folderOf(`${storage}/${workspace}`) };
  const index =
    workspaceIndexes.get(store) ??
    new Map(listNames(store, storage).flatMap((name) => listedIn(`${storage}/${name}`, store)));
  workspaceIndexes.set(store, index);
  return index.get(id) ?? {};
}

function folderOf(workspace: string): string | undefined {
  return localPath(readOptionalObject(`${workspace}/workspace.json`).folder);
}

function listedIn(workspace: string, store: Store): [unknown, Placement][] {
  const database = `${workspace}/state.vscdb`;
  if (!existsSync(database)) return [];
  try {
    const headers = asObjects(readValue(database, 'ItemTable', 'composer.composerData').allComposers);
    const cwd = folderOf(workspace);
    return headers.map(({ composerId, isArchived }) => [composerId, { cwd, isArchived: isArchived === true }]);
  } catch (error) {
    store.unreadable(database, error);
    return [];
  }
}
