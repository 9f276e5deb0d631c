import { isAbsolute, resolve } from 'node:path';
import {
  asText,
  combineSources,
  type Environment,
  fileSource,
  groupBy,
  listNames,
  readOptionalObject,
  realPath,
  type Source,
  type Store,
} from '../../src/kit/index.ts';

export interface PiSource extends Source {
  /** The transcript, then any older copies of it in other folders. */
  files: string[];
}

interface SessionFile {
  path: string;
  id: string;
  /** The time in its name. An imported file may have none. */
  time: string;
}

const FILE_NAME = /^(?:(\d{4}-\d\d-\d\dT[\d-]+Z)_)?([^.].*)\.jsonl$/;

const withHome = (path: string, env: Environment): string => path.replace(/^~(?=\/|$)/, () => env('HOME') ?? '');

export function locate(env: Environment): string {
  return withHome(env('PI_CODING_AGENT_DIR') ?? '~/.pi/agent', env);
}

/** The one folder for all projects, if the user has set one. A relative one differs by project, and cannot be found. */
export function flatDirs({ dir, env }: Store): string[] {
  const setting = env('PI_CODING_AGENT_SESSION_DIR') ?? asText(readOptionalObject(`${dir}/settings.json`).sessionDir);
  const path = withHome(setting ?? '', env);
  return isAbsolute(path) ? [resolve(path)] : [];
}

function filesIn(folder: string, store: Store): SessionFile[] {
  return listNames(store, folder).flatMap((name) => {
    const [, time = '', id] = FILE_NAME.exec(name) ?? [];
    return id ? [{ path: `${folder}/${name}`, id, time }] : [];
  });
}

function sessionFiles(store: Store): SessionFile[] {
  const root = `${store.dir}/sessions`;
  const folders = listNames(store, root).map((name) => `${root}/${name}`);
  const flat = flatDirs(store).filter((dir) => !folders.some((folder) => realPath(folder) === realPath(dir)));
  return [
    ...folders.flatMap((folder) => filesIn(folder, store)),
    // That folder may hold other programs' files too.
    ...flat.flatMap((folder) => filesIn(folder, store)).filter(({ time }) => time),
  ];
}

/** An id from --session-id is unique only in its project. Sessions that share one are told apart by their times. */
export function discover(store: Store, wanted: (id: string) => boolean): PiSource[] {
  return [...groupBy(sessionFiles(store), ({ id }) => id)].flatMap(([given, files]) => {
    const sessions = groupBy(files, ({ time }) => time);
    return [...sessions].flatMap(([time, copies]) => {
      const id = sessions.size > 1 ? `${given}@${time}` : given;
      const sources = wanted(id) ? copies.flatMap(({ path }) => fileSource(store, id, path) ?? []) : [];
      const [newest, ...older] = sources.sort((a, b) => b.modified - a.modified);
      return newest ? [combineSources([newest, ...older])] : [];
    });
  });
}
