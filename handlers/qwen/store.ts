import { isAbsolute, resolve } from 'node:path';
import {
  type Belongings,
  fileSource,
  groupBy,
  listNames,
  type Session,
  type Source,
  type Store,
  unique,
} from '../../src/kit/index.ts';

/** Side files, such as `<id>.ledger.jsonl`, stand in the same folder. */
const CHAT = /^(\w[\w-]*)\.jsonl$/;
const SIDE_FILES = ['runtime.json', 'worktree.json', 'pr.json', 'ledger.jsonl'];
const ARCHIVE = 'archive';

/** Where the user has moved the projects to, away from the settings. */
export function runtimeDirs({ env }: Store): string[] {
  const dir = env('QWEN_RUNTIME_DIR')?.replace(/^~(?=\/|$)/, () => env('HOME') ?? '');
  return dir && isAbsolute(dir) ? [resolve(dir)] : [];
}

/** Several directories can share one name. */
export const folderNameOf = (cwd: string): string => cwd.replace(/[^a-zA-Z0-9]/g, '-');
export const projectFolderOf = ({ path }: Source): string => path.slice(0, path.lastIndexOf('/chats/'));

export function subagentsFolderOf(source: Source): string {
  return `${projectFolderOf(source)}/subagents/${source.id}`;
}

function chatsIn(folder: string, store: Store, wanted: (id: string) => boolean): Source[] {
  const names = listNames(store, folder);
  const chats = names.flatMap((name) => {
    const id = CHAT.exec(name)?.[1];
    return (id && wanted(id) && fileSource(store, id, `${folder}/${name}`)) || [];
  });
  const archived = names.includes(ARCHIVE) ? chatsIn(`${folder}/${ARCHIVE}`, store, wanted) : [];
  return [...chats, ...archived.map((source): Source => ({ ...source, known: { hidden: 'archived' } }))];
}

export function discover(store: Store, wanted: (id: string) => boolean): Source[] {
  const chats = unique([store.dir, ...runtimeDirs(store)]).flatMap((root) =>
    listNames(store, `${root}/projects`).flatMap((name) => chatsIn(`${root}/projects/${name}/chats`, store, wanted)),
  );
  // Of the copies that a moved project leaves, the one that was written last is the session.
  return Array.from(groupBy(chats, ({ id }) => id).values(), (copies) =>
    copies.reduce((a, b) => (b.modified > a.modified ? b : a)),
  );
}

/** What was typed stays in the project's `logs.json`, which running agents rewrite. */
export function owns({ id, source }: Session, store: Store): Belongings {
  return {
    paths: [
      source.path,
      ...SIDE_FILES.map((suffix) => source.path.replace(/jsonl$/, suffix)),
      subagentsFolderOf(source),
      `${store.dir}/file-history/${id}`,
    ],
  };
}
