// Finds pi's sessions. They are in a folder for each project, unless a setting names another.
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import type { FileSource, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asText } from '../../src/kit/index.ts';
import { headerOf } from './decoder.ts';

/** A time, which an imported file may lack, and the id. */
const FILE_NAME = /^(?:(\d{4}-\d\d-\d\dT[\d-]+Z)_)?([^.].*)\.jsonl$/;

export const idOfFile = (path: string): string | undefined => FILE_NAME.exec(basename(path))?.[2];

interface SessionFile {
  path: string;
  id: string;
  time: string;
}

function filesIn(folder: string, store: Store): SessionFile[] {
  return kit.listNames(store, folder).flatMap((name) => {
    const [, time = '', id] = FILE_NAME.exec(name) ?? [];
    return id ? { path: `${folder}/${name}`, id, time } : [];
  });
}

const settingIn = (folder: string): unknown => kit.readOptionalObject(`${folder}/settings.json`).sessionDir;

const expanded = ({ env }: Store, ...settings: unknown[]): string[] =>
  kit.asTexts(settings).map((setting) => kit.expandHome(setting, env('HOME') ?? ''));

/** The variable overrides the setting, but only in the shells that have it. */
const chosenDirs = (store: Store): string[] =>
  expanded(store, store.env('PI_CODING_AGENT_SESSION_DIR'), settingIn(store.dir));

/** The folders that the user has chosen for all projects together. */
export function flatDirs(store: Store): string[] {
  return kit.unique(chosenDirs(store).flatMap((path) => (isAbsolute(path) ? resolve(path) : [])));
}

function cwdOf({ path }: SessionFile): string | undefined {
  try {
    return asText(kit.withLines(path, headerOf)?.cwd);
  } catch {
    // Its summary reports a file that cannot be read.
    return undefined;
  }
}

async function answering(paths: readonly string[]): Promise<string[]> {
  const hung = await kit.findHung(paths);
  return paths.filter((path) => !hung.has(path));
}

const relativeDirs = (store: Store): string[] => chosenDirs(store).filter((path) => !isAbsolute(path));

/** The folders that a relative setting, or a project's own, gives to the present directory and to these projects. */
async function projectDirs(store: Store, others: readonly string[]): Promise<string[]> {
  const projects = [kit.realPath('.'), ...(await answering(kit.unique(others)))].filter((path) => isAbsolute(path));
  const relative = relativeDirs(store);
  const dirs = projects.flatMap((project) =>
    [...relative, ...expanded(store, settingIn(`${project}/.pi`))].map((path) => resolve(project, path)),
  );
  return answering(dirs);
}

const usualFolders = (store: Store): string[] =>
  kit.listNames(store, `${store.dir}/sessions`).map((name) => `${store.dir}/sessions/${name}`);

/** pi keeps no list of projects. Each usual folder tells of one. */
const recordedProjects = (store: Store): string[] =>
  kit.asTexts(usualFolders(store).flatMap((folder) => filesIn(folder, store).slice(0, 1).map(cwdOf)));

/** To look into every project is slow. pi asks whether to trust one that has settings, so most are in that list. */
async function furtherFolders(store: Store): Promise<string[]> {
  const trusted = Object.keys(kit.readOptionalObject(`${store.dir}/trust.json`));
  const projects = relativeDirs(store).length > 0 ? [...trusted, ...recordedProjects(store)] : trusted;
  return [...flatDirs(store), ...(await projectDirs(store, projects))];
}

/** An id from --session-id is unique only in its project. Sessions that share one are told apart by their times. */
export async function discover(store: Store, wanted: (id: string) => boolean): Promise<FileSource[]> {
  const folders = usualFolders(store);
  const further = kit.groupBy(await furtherFolders(store), kit.realPath);
  if (further.size > 0) for (const folder of folders) further.delete(kit.realPath(folder));
  const files = [
    ...folders.flatMap((folder) => filesIn(folder, store)),
    // A chosen folder may hold other programs' files too.
    ...[...further.values()].flatMap(([folder]) => filesIn(folder, store)).filter(({ time }) => time),
  ];

  const byId = kit.groupBy(files, ({ id }) => id);
  const sources = files.flatMap(({ path, id: given, time }) => {
    const id = byId.get(given)?.some((other) => other.time !== time) ? `${given}@${time}` : given;
    return (wanted(id) && kit.fileSource(store, id, path)) || [];
  });
  // The others are older copies, in other folders.
  return kit.combineById(sources, (a, b) => b.modified - a.modified);
}

/** Files above or below the usual folders, where extensions put their sub-agents, and those that a setting hides. */
export async function lookalikes(store: Store): Promise<kit.Lookalike[]> {
  const read = await furtherFolders(store);
  const stray = [
    ...kit.filesUnder(store, `${store.dir}/sessions`, /^([^/]+|[^/]+\/.+\/.+)\.jsonl$/),
    ...filesIn(store.dir, store).flatMap(({ path, time }) => (time ? { path } : [])),
  ];
  const hidden = (await projectDirs(store, recordedProjects(store)))
    .flatMap((folder) => filesIn(folder, store).filter(({ time }) => time))
    .map(({ path }) => ({ path, why: "is in its project's own sessionDir, and is found only from that directory" }));
  const settings = relativeDirs(store).map((dir) => ({
    path: `${store.dir}/settings.json`,
    why: `gives each project its own sessionDir, ${dir}: some may be found only from their project's directory`,
  }));
  return [...[...stray, ...hidden].filter(({ path }) => !read.includes(dirname(path))), ...settings];
}
