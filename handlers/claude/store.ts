// Finds Claude's sessions, and the files that belong to each.

import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type {
  Belongings,
  Dependency,
  FileSource,
  Lookalike,
  Session,
  Store,
  Transcript,
  Wanted,
} from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asText } from '../../src/kit/index.ts';

/** Its files are the transcript, then any stale copies of it that a moved project left in other folders. */
export interface ClaudeSource extends FileSource {
  /** Whether a folder of side files stands beside the transcript. */
  hasFolder?: true;
}

const SUFFIX = '.jsonl';

export const folderOf = (transcript: string): string => transcript.slice(0, -SUFFIX.length);

/** 2.0 kept sub-agents beside their parents. */
export const isFlatSubagent = (id: string): boolean => id.startsWith('agent-');

/** Notes that stand beside a transcript, such as Claude Desktop's that it has let the session go. */
const NOTES = ['desktop-released', 'ccr-tip', 'precompact', 'dir-sync', 'dir-sync-empty', 'cloud-worktrees'];

export const notesOf = (transcript: string): string[] => NOTES.map((note) => `${folderOf(transcript)}.${note}.json`);

const LONGEST_FOLDER = 200;

/** The name of a directory's folder under `projects`. A long one is cut, and gets Java's hash of the whole path. */
export function projectFolderOf(cwd: string): string {
  const name = cwd.replace(/[^a-zA-Z0-9]/g, '-');
  if (name.length <= LONGEST_FOLDER) return name;
  const hash = cwd.split('').reduce((sum, unit) => (Math.imul(sum, 31) + unit.charCodeAt(0)) | 0, 0);
  return `${name.slice(0, LONGEST_FOLDER)}-${Math.abs(hash).toString(36)}`;
}

/** Asking each folder for this many names is still faster than listing it. */
const MOST_LOOKED_UP = 16;

function namesIn(directory: string, store: Store, { only }: Wanted): string[] {
  if (!only || only.length > MOST_LOOKED_UP) return kit.listNames(store, directory);
  const isThere = (name: string): boolean => !name.includes('/') && existsSync(`${directory}/${name}`);
  return only.flatMap((id) => (isThere(id + SUFFIX) ? [id + SUFFIX, ...[id].filter(isThere)] : []));
}

export function discover(store: Store, wanted: Wanted): ClaudeSource[] {
  const transcripts: FileSource[] = [];
  const [folders, subagents] = [new Set<string>(), new Set<string>()];
  for (const project of kit.listNames(store, `${store.dir}/projects`)) {
    const directory = `${store.dir}/projects/${project}`;
    for (const name of namesIn(directory, store, wanted)) {
      if (!name.endsWith(SUFFIX)) {
        folders.add(name);
        continue;
      }
      // A sub-agent's name is so short that another project can have it too.
      const id = subagents.has(name) ? `${folderOf(name)}@${project}` : folderOf(name);
      if (isFlatSubagent(name)) subagents.add(name);
      if (id === '' || id.startsWith('.') || !wanted(id)) continue;
      const source = kit.fileSource(store, id, `${directory}/${name}`);
      if (source) transcripts.push(source);
    }
  }
  const sources: ClaudeSource[] = kit.combineById(transcripts, (a, b) => b.modified - a.modified);
  for (const source of sources.filter(({ id }) => folders.has(id))) source.hasFolder = true;
  return sources;
}

/** A transcript at any depth and with any ending, such as a copy that was set aside. */
const LIKE_A_TRANSCRIPT = /(^|\/)\.?[0-9a-f-]{36}[^/]*\.jsonl[^/]*$/;

/** Claude's own sweep can take a transcript and leave its folder. */
export function lookalikes(store: Store): Lookalike[] {
  const projects = `${store.dir}/projects`;
  const files = kit.filesUnder(store, projects, LIKE_A_TRANSCRIPT);
  const swept = kit
    .findPaths(store, projects, '*/{id}')
    .filter(({ path }) => !existsSync(path + SUFFIX) && existsSync(`${path}/subagents`));
  const why = 'holds the sub-agents of a session whose transcript is not there';
  return [...files, ...swept.map(({ path }) => ({ path, why }))];
}

/** Each name begins with its session's UUID. */
const todosIn = kit.cachedById(
  (path, store) => kit.listNames(store, path),
  (name) => name.slice(0, 36),
);

/** The session's prompts stay in `history.jsonl`: running agents append to it, so a rewrite could lose theirs. */
export function owns({ id, source, subagents }: Session<ClaudeSource>, store: Store): Belongings {
  const todos = todosIn(`${store.dir}/todos`, store, [id]);
  const sideFiles = [
    ...['file-history', 'image-cache', 'session-env', 'tasks', 'uploads'].map((folder) => `${folder}/${id}`),
    ...[`debug/${id}.txt`, `dump-prompts/${id}.jsonl`],
  ];
  return {
    paths: [
      ...source.files,
      ...source.files.map(folderOf),
      ...source.files.flatMap(notesOf),
      ...subagents.flatMap((subagent) => subagent.source.files),
      ...[...sideFiles, ...todos.map((name) => `todos/${name}`)].map((path) => `${store.dir}/${path}`),
      ...removableJob(id, store),
    ],
  };
}

/** A job record that owns a worktree is the only handle that `claude rm` has on it. */
function removableJob(id: string, store: Store): string[] {
  const job = `${store.dir}/jobs/${id.slice(0, 8)}`;
  const state = kit.readOptionalObject(`${job}/state.json`);
  return state.sessionId === id && !asText(state.worktreePath) && !state.worktree ? [job] : [];
}

/** /background continues under a new id, with symlinks to the old session's sub-agent files. */
export function dependencies(sessions: readonly Session<ClaudeSource>[], store: Store): Dependency[] {
  const withFolders = sessions.filter(({ source }) => source.hasFolder);
  const owners = new Map(withFolders.map(({ id, source }) => [kit.realPath(folderOf(source.path)), id]));
  const ownerOf = (path: string): string | undefined =>
    path === dirname(path) ? undefined : (owners.get(path) ?? ownerOf(dirname(path)));

  return withFolders.flatMap(({ id, source }) =>
    symlinksUnder(folderOf(source.path), store).flatMap((link) => {
      const needs = existsSync(link) ? ownerOf(kit.realPath(link)) : undefined;
      return needs && needs !== id ? [{ session: id, needs }] : [];
    }),
  );
}

function symlinksUnder(directory: string, store: Store): string[] {
  return kit.listDirectory(store, directory).flatMap((entry) => {
    const path = `${directory}/${entry.name}`;
    if (entry.isDirectory()) return symlinksUnder(path, store);
    return entry.isSymbolicLink() ? [path] : [];
  });
}

/** Requests that are no part of the conversation, such as those of /compact. */
const SIDE_REQUESTS = 'calls.jsonl.record';

export function transcripts(source: ClaudeSource, store: Store): Transcript[] {
  const { id, path, stamp, hasFolder } = source;
  const main = { key: '', path, stamp, appendOnly: true, subagent: isFlatSubagent(id) ? id : undefined };
  return hasFolder ? [main, ...subagentTranscripts(`${folderOf(path)}/subagents`, store)] : [main];
}

/** A symlink among them leads to another session's sub-agent, which that session accounts for. */
function subagentTranscripts(directory: string, store: Store): Transcript[] {
  return kit.listDirectory(store, directory).flatMap((entry) => {
    const path = `${directory}/${entry.name}`;
    if (entry.isDirectory()) return subagentTranscripts(path, store);
    const subagent = /^agent-(.+)\.jsonl$/.exec(entry.name)?.[1];
    if (!entry.isFile() || (!subagent && entry.name !== SIDE_REQUESTS)) return [];
    return kit.fileTranscript(store, path, subagent ? { subagent } : { aside: true });
  });
}
