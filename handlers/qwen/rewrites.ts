import { dirname } from 'node:path';
import {
  copiesOf,
  editField,
  isWithin,
  type MoveOptions,
  type Rewrite,
  type Session,
  type Store,
} from '../../src/kit/index.ts';
import { transcripts } from './events.ts';
import { folderNameOf, owns, projectFolderOf } from './store.ts';

/** Directories can share a folder, so Qwen goes by the records' `cwd` as well. */
export function move(session: Session, { cwd, relocate }: MoveOptions, store: Store): Rewrite {
  const { source } = session;
  const from = projectFolderOf(source);
  const to = `${dirname(from)}/${folderNameOf(cwd)}`;
  const moved = owns(session, store).paths.filter((path) => isWithin(path, from));
  return {
    files: [
      ...moved.map((path) => ({ path, to: to + path.slice(from.length) })),
      ...transcripts(source, store).map(({ path }) => ({ path, edit: editField('cwd', relocate) })),
      { path: source.path.replace(/jsonl$/, 'runtime.json'), edit: editField('work_dir', relocate) },
    ],
    markers: copiesOf(`${from}/memory`, `${to}/memory`, store),
  };
}
