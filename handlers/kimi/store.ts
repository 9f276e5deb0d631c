// A session is a folder, `sessions/<workspace>/<id>`, with a state file and a wire file for each of its agents.
import { basename, dirname } from 'node:path';
import {
  asObject,
  asText,
  combineSources,
  type Fields,
  fileSource,
  listNames,
  readOptionalObject,
  type Source,
  type Store,
} from '../../src/kit/index.ts';

export interface KimiSource extends Source {
  folder: string;
}

export const MAIN_AGENT = 'main';
const SESSION_ID = /^ses(sion)?_/;

export const wireOf = (folder: string, agent = MAIN_AGENT): string => `${folder}/agents/${agent}/wire.jsonl`;
export const stateOf = (folder: string): Fields => readOptionalObject(`${folder}/state.json`);
export const agentsOf = (folder: string, store: Store): string[] => listNames(store, `${folder}/agents`);

/** The folders are scanned, since the paths in Kimi's index break when a home moves. */
function workspaces(store: Store): string[] {
  const names = listNames(store, `${store.dir}/sessions`).filter((name) => !name.startsWith('.'));
  return names.map((name) => `${store.dir}/sessions/${name}`);
}

function sessionsIn(workspace: string, store: Store, wanted: (id: string) => boolean): KimiSource[] {
  return listNames(store, workspace).flatMap((id) => {
    if (!SESSION_ID.test(id) || !wanted(id)) return [];
    const folder = `${workspace}/${id}`;
    const [main, ...rest] = [wireOf(folder), `${folder}/state.json`].flatMap(
      (path) => fileSource(store, id, path) ?? [],
    );
    return main ? [{ ...combineSources([main, ...rest]), folder }] : [];
  });
}

export function discover(store: Store, wanted: (id: string) => boolean): KimiSource[] {
  return workspaces(store).flatMap((workspace) => sessionsIn(workspace, store, wanted));
}

/** The directory of a session whose state does not say. */
export function workspaceRootOf(folder: string, store: Store): string | undefined {
  const { workspaces } = readOptionalObject(`${store.dir}/workspaces.json`);
  return asText(asObject(asObject(workspaces)[basename(dirname(folder))]).root);
}
