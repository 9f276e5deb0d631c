// Finds oh-my-pi's sessions: in its own folder, in those of its profiles, and where the XDG variables move them.
import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import type { Environment, FileSource, Source, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { writerOf } from '../pi/decoder.ts';
import { idOfFile } from '../pi/store.ts';
import * as records from './records.ts';

const rootOf = (env: Environment): string => `${env('HOME') ?? ''}/${env('PI_CONFIG_DIR') ?? '.omp'}`;

export const locate = (env: Environment): string => env('PI_CODING_AGENT_DIR') ?? `${rootOf(env)}/agent`;

/** Any other folder was named by the variable that pi reads too. */
const isOwnFolder = ({ dir, env }: Store): boolean => dir === resolve(rootOf(env), 'agent');

/** The folders that hold one kind of data. An XDG variable counts only once its folder is there. */
export function foldersOf(store: Store, variable: 'XDG_DATA_HOME' | 'XDG_STATE_HOME'): string[] {
  if (!isOwnFolder(store)) return [store.dir];
  const profilesIn = (root: string): string[] =>
    kit.listNames(store, `${root}/profiles`).map((name) => `${root}/profiles/${name}`);
  const xdg = store.env(variable) && `${store.env(variable)}/omp`;
  const moved = xdg && existsSync(xdg) ? [xdg, ...profilesIn(xdg)] : [];
  return [store.dir, ...profilesIn(dirname(store.dir)).map((profile) => `${profile}/agent`), ...moved];
}

export const profileOf = ({ path }: Source, store: Store): string | undefined =>
  isOwnFolder(store) ? /\/profiles\/([\w.-]+)\/(?:agent\/)?sessions\/[^/]+\/[^/]+$/.exec(path)?.[1] : undefined;

function flatDirs({ env }: Store): string[] {
  const chosen = env('PI_CODING_AGENT_SESSION_DIR');
  return chosen && isAbsolute(chosen) ? [resolve(chosen)] : [];
}

export const otherDirs = (store: Store): string[] => [
  ...foldersOf(store, 'XDG_DATA_HOME').slice(1),
  ...flatDirs(store),
];

const SESSION_FILE = /^\d{4}-\d\d-\d\dT[\d-]+Z_.+\.jsonl$/;

export const sessionIn = (path: string): string | undefined =>
  SESSION_FILE.test(basename(path)) ? idOfFile(path) : undefined;

export function discover(store: Store, wanted: (id: string) => boolean): FileSource[] {
  const projects = foldersOf(store, 'XDG_DATA_HOME').flatMap((root) => kit.findPaths(store, root, 'sessions/*'));
  const sources = kit.unique([...projects.map(({ path }) => path), ...flatDirs(store)]).flatMap((folder) =>
    kit.listNames(store, folder).flatMap((name) => {
      const id = sessionIn(name);
      return (id && wanted(id) && kit.fileSource(store, id, `${folder}/${name}`)) || [];
    }),
  );
  // The others are older copies, which a change of the folders' names has left.
  return kit.combineById(sources, (a, b) => b.modified - a.modified);
}

export function summarise({ path }: Source, store: Store): kit.Summary {
  // Its first releases wrote just what pi does.
  const isShared = !isOwnFolder(store) || flatDirs(store).includes(dirname(path));
  return kit.withLines(path, (file) => {
    if (isShared && writerOf(file) !== 'omp') return { foreign: true };
    return file.size === 0 ? { hidden: 'empty' } : records.summarise(file);
  });
}

const folderOf = (path: string): string => path.replace(/\.jsonl$/, '');

/** A sub-agent's own sub-agents are a folder further down. An advisor only watches, and is billed. */
export function transcripts({ path, stamp }: Source, store: Store): kit.Transcript[] {
  const folder = folderOf(path);
  const delegated = kit.filesUnder(store, folder, /^(?!local\/).*\.jsonl$/).flatMap((file) => {
    const key = file.path.slice(folder.length + 1);
    const role = basename(key).startsWith('__advisor') ? { aside: true } : { subagent: folderOf(key) };
    return kit.fileTranscript(store, file.path, { key, ...role });
  });
  return [{ key: '', path, stamp, appendOnly: true }, ...delegated];
}

export const pathsOf = ({ files }: FileSource): string[] => [...files, ...files.map(folderOf)];

export function lookalikes(store: Store): kit.Lookalike[] {
  return foldersOf(store, 'XDG_DATA_HOME').flatMap((root) => [
    ...(isOwnFolder(store) ? kit.filesUnder(store, `${root}/sessions`, /^([^/]+\/)?[^/]+\.jsonl$/) : []),
    ...kit
      .filesUnder(store, `${root}/archive/sessions`, /^[^/]+\/[^/]+\.jsonl(\.gz)?$/)
      .map(({ path }) => ({ path, why: 'was archived by "omp gc"' })),
    ...kit.pidFilesIn(store, `${root}/custom-session-files`).flatMap(({ text: path }) => {
      const isUnread = existsSync(path) && !flatDirs(store).includes(dirname(path));
      return isUnread ? { path, why: 'is in a folder that --session-dir named' } : [];
    }),
  ]);
}
