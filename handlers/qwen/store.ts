// Finds Qwen's sessions, and moves them.
import { dirname, isAbsolute, resolve } from 'node:path';
import type { Session, Source, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asText } from '../../src/kit/index.ts';

/** Several directories can share one name. */
export const folderNameOf = (cwd: string): string => cwd.replace(/[^a-zA-Z0-9]/g, '-');
export const projectOf = ({ path }: Source): string => path.slice(0, path.lastIndexOf('/chats/'));
export const sideFile = ({ path }: Source, suffix: string): string => path.replace(/jsonl$/, suffix);

const settingsOf = ({ dir }: Store): string => `${dir}/settings.json`;

/** Where the user has moved the projects to, away from the settings. A relative path is another in each directory. */
function chosenDirs(store: Store): string[] {
  const { env } = store;
  const setting = asText(asObject(kit.readSettings(settingsOf(store)).advanced).runtimeOutputDir);
  const expanded = setting?.replace(/\$(?:(\w+)|\{(\w+)\})/g, (found, bare, braced) => env(bare ?? braced) ?? found);
  return [env('QWEN_RUNTIME_DIR'), expanded].flatMap((dir) => (dir ? kit.expandHome(dir, env('HOME') ?? '') : []));
}

export function runtimeDirs(store: Store): string[] {
  return chosenDirs(store).flatMap((dir) => (isAbsolute(dir) ? resolve(dir) : []));
}

export function lookalikes(store: Store): kit.Lookalike[] {
  const found = (pattern: string, why?: string): kit.Lookalike[] =>
    kit
      .unique([store.dir, ...runtimeDirs(store)])
      .flatMap((root) => kit.findPaths(store, root, pattern))
      .map(({ path }) => ({ path, why }));
  const relative = chosenDirs(store).filter((dir) => !isAbsolute(dir));
  return [
    ...found('projects/*/chats/{id}.jsonl'),
    ...found('projects/*/subagents/*/agent-{id}.jsonl', 'is the work of a sub-agent whose session is gone'),
    ...found('tmp/*/chats/session-{id}.json', "is from an early Qwen, which wrote Gemini CLI's format"),
    ...relative.map((path) => ({ path, why: 'holds sessions in each directory that Qwen is started in' })),
  ];
}

export const files = kit.fileStore({
  sessions: 'projects/*/chats/{id}.jsonl',
  archived: 'projects/*/chats/archive/{id}.jsonl',
  id: /\w[\w-]*/,
  otherDirs: runtimeDirs,
  subagents: (source) => [`${projectOf(source)}/subagents/${source.id}`, 'agent-{id}.jsonl'],
  // What was typed stays in the project's `logs.json`, which running agents rewrite.
  sideFiles: (source, store) => [
    ...['runtime.json', 'worktree.json', 'pr.json', 'ledger.jsonl'].map((suffix) => sideFile(source, suffix)),
    `${projectOf(source)}/subagents/${source.id}`,
    `${store.dir}/file-history/${source.id}`,
  ],
});

/** Directories can share a folder, so Qwen goes by the records' `cwd` as well. */
export function move(session: Session, { cwd, relocate }: kit.MoveOptions, store: Store): kit.Rewrite {
  const { source } = session;
  const from = projectOf(source);
  const to = `${dirname(from)}/${folderNameOf(cwd)}`;
  const moved = files.owns(session, store).paths.filter((path) => kit.isWithin(path, from));
  return {
    files: [
      ...moved.map((path) => ({ path, to: to + path.slice(from.length) })),
      ...files.transcripts(source, store).map(({ path }) => ({ path, edit: kit.editField('cwd', relocate) })),
      { path: sideFile(source, 'runtime.json'), edit: kit.editField('work_dir', relocate) },
    ],
    markers: kit.copiesOf(`${from}/memory`, `${to}/memory`, store),
  };
}
