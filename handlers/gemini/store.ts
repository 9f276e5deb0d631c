// Finds Gemini's sessions, and the files that belong to each.

import { basename, dirname } from 'node:path';
import type { Belongings, Session, Source, Store, Transcript } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asText } from '../../src/kit/index.ts';
import { readHeader } from './chat.ts';

export interface GeminiSource extends Source {
  /** Upgrades and resumes spread one session over several files, even across project folders. Main file first. */
  files: string[];
  /** Whether a folder of sub-agents may stand beside the main file. */
  hasFolder: boolean;
}

/** The time, a number where that is taken, and up to eight characters of the id. `--session-id` takes any word. */
const CHAT = /^session-(?:(?:[\d-]{10}T\d\d-\d\d|\d{13})(?:-\d+)??-([^.]{1,8})|.*?-([^.]{8}))\.jsonl?$/;
const UUID = /^[0-9a-f-]{36}$/i;
const HASH_FOLDER = /^[0-9a-f]{64}$/;

const projectOf = (chat: string): string => dirname(dirname(chat));

/** The name of a project's folder until 0.22, and a field of every header since. */
export function projectHashOf(cwd: string): string {
  return kit.newHash().update(cwd).digest('hex');
}

/** Each project folder, with the directory that it stands for where that is recorded. */
export function projectsOf(store: Store): Map<string, string | undefined> {
  const names = kit.listNames(store, `${store.dir}/tmp`);
  const slugs =
    names.length > 0 ? Object.entries(asObject(kit.readOptionalObject(`${store.dir}/projects.json`).projects)) : [];
  const cwdByName = new Map<unknown, string>(slugs.map(([cwd, slug]) => [slug, cwd]));
  if (names.some((name) => HASH_FOLDER.test(name))) for (const [cwd] of slugs) cwdByName.set(projectHashOf(cwd), cwd);
  return new Map(
    names.map((name) => {
      const folder = `${store.dir}/tmp/${name}`;
      return [folder, asText(kit.readOptional(`${folder}/.project_root`).replace(/\r?\n$/, '')) ?? cwdByName.get(name)];
    }),
  );
}

/** A project's chat files. Each has as its id the start of it, that its name gives. */
export function chatsIn(store: Store, project: string, names = kit.listNames(store, `${project}/chats`)): Source[] {
  return names.flatMap((name) => {
    const start = CHAT.exec(name)?.findLast(Boolean);
    return (start && kit.fileSource(store, start, `${project}/chats/${name}`)) || [];
  });
}

export function discover(store: Store): GeminiSource[] {
  const projects = projectsOf(store);
  const listings = Array.from(projects.keys(), (project) => ({
    project,
    names: kit.listNames(store, `${project}/chats`),
  }));
  const chats = listings.flatMap(({ project, names }) => chatsIn(store, project, names));
  const folders = new Set(listings.flatMap(({ names }) => names.map((name) => name.slice(0, 8))));
  return [...kit.groupBy(chats, ({ id }) => id).values()].flatMap(splitBySession).map((files) => {
    const source = kit.combineSources(files);
    const cwd = source.files.map((path) => projects.get(projectOf(path))).find(Boolean);
    return { ...source, hasFolder: folders.has(ownId(source.id).slice(0, 8)), known: { cwd } };
  });
}

export function lookalikes(store: Store): kit.Lookalike[] {
  return [...projectsOf(store).keys()].flatMap((project) => kit.filesUnder(store, `${project}/chats`, /\.jsonl?$/));
}

type Files = [Source, ...Source[]];

/** Eight characters can be shared by chance, so files that share them are told apart by their headers. */
function splitBySession(files: Files): Files[] {
  if (files.length === 1) return [files];
  const headers = new Map(files.map(({ path }) => [path, readHeader(path)]));
  const idOf = ({ path }: Source): string | undefined => asText(headers.get(path)?.sessionId);
  const neighbourId = (file: Source): string | undefined =>
    files
      .filter(({ path }) => dirname(path) === dirname(file.path))
      .map(idOf)
      .find(Boolean);
  // The main file is the one that Gemini goes on writing: it has a header, the current layout and the oldest name.
  const rank = (file: Source): number =>
    (idOf(file) ? 0 : 4) +
    (HASH_FOLDER.test(basename(projectOf(file.path))) ? 2 : 0) +
    (file.path.endsWith('.json') ? 1 : 0);
  const named = files
    .toSorted((a, b) => rank(a) - rank(b) || a.path.localeCompare(b.path))
    .map((file) => ({ ...file, id: idOf(file) ?? neighbourId(file) ?? file.id }));
  const projectHash = ({ path }: Source): unknown => headers.get(path)?.projectHash;
  return [...kit.groupBy(named, ({ id }) => id).values()].flatMap((group) =>
    UUID.test(group[0].id) ? [group] : splitByProject(group, projectHash),
  );
}

/** An id that the user chose can be used in several projects. All but its first session are named `ID@FOLDER`. */
function splitByProject(files: Files, hashOf: (file: Source) => unknown): Files[] {
  const folderOf = ({ path }: Source): string => basename(projectOf(path));
  // An upgrade copies a project's folder, and the copies have one hash.
  const projects = kit.groupBy(
    files,
    (file) =>
      files
        .filter((it) => folderOf(it) === folderOf(file))
        .map(hashOf)
        .find(Boolean) ?? folderOf(file),
  );
  return [...projects.values()]
    .sort(([a], [b]) => kit.compareText(basename(a.path), basename(b.path)))
    .map(([main, ...others], at) => [at === 0 ? main : { ...main, id: `${main.id}@${folderOf(main)}` }, ...others]);
}

/** The id by which Gemini knows a session. */
export const ownId = (id: string): string => id.split('@')[0] ?? id;

/** The session that Gemini knows by this id in this directory. */
export function sessionIn(cwd: string | null, id: string, store: Store): string {
  if (UUID.test(id)) return id;
  return discover(store).find((source) => ownId(source.id) === id && source.known?.cwd === cwd)?.id ?? id;
}

/** The session's prompts stay in the project's `logs.json`, as they do after Gemini's own delete. */
export function owns({ source, ...session }: Session<GeminiSource>, store: Store): Belongings {
  const id = ownId(session.id);
  // The id comes from inside a file and is about to become a folder's name, beside `chats` and `logs`.
  if (!/^[\w-]+$/.test(id)) return { paths: source.files };
  const sideFiles = [...new Set(source.files.map(projectOf))].flatMap((project) => {
    const subagents = kit
      .listNames(store, `${project}/chats/${id}`)
      .flatMap((name) => /^([0-9a-f-]{36})\./.exec(name)?.[1] ?? []);
    const paths = [id, ...subagents].flatMap((own) => [
      `chats/${own}`,
      `logs/session-${own}.jsonl`,
      `tool-outputs/session-${own}`,
      ...(UUID.test(own) ? [own] : []),
    ]);
    return paths.map((path) => `${project}/${path}`);
  });
  return { paths: [...source.files, ...sideFiles] };
}

export interface GeminiTranscript extends Transcript {
  /** Further files of the same conversation. Messages that are in several count once. */
  others?: string[];
}

export function transcripts({ files, path, stamp, hasFolder }: GeminiSource, store: Store): GeminiTranscript[] {
  const others = files.slice(1);
  const main = { key: '', path, stamp, others, appendOnly: others.length === 0 && path.endsWith('.jsonl') };
  if (!hasFolder) return [main];
  const folder = `${dirname(path)}/${asText(readHeader(path)?.sessionId)}`;
  const subagents = kit.listNames(store, folder).filter((name) => /\.jsonl?$/.test(name));
  return [
    main,
    ...subagents.flatMap((name) =>
      kit.fileTranscript(store, `${folder}/${name}`, { subagent: basename(name).split('.')[0] }),
    ),
  ];
}
