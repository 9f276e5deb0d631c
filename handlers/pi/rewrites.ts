import { basename, dirname } from 'node:path';
import {
  asObject,
  asText,
  cutImages,
  cutOutput,
  isLong,
  type MoveOptions,
  type RecordEdit,
  type Rewrite,
  type Session,
  type Store,
} from '../../src/kit/index.ts';
import { messageOf } from './records.ts';
import { flatDirs, type PiSource } from './store.ts';

/** The header has the directory. So has the folder's name, unless all projects share one folder. */
export function move({ source }: Session<PiSource>, { cwd }: MoveOptions, store: Store): Rewrite {
  const from = dirname(source.path);
  const own = `${store.dir}/sessions/--${cwd.slice(1).replace(/[/\\:]/g, '-')}--`;
  const to = flatDirs(store).includes(from) ? from : own;
  const edit: RecordEdit = {
    concerns: ({ opening }) => opening.includes('"session"'),
    apply(record, replace) {
      if (record.type !== 'session') return;
      replace(record, 'cwd', cwd);
      // The picker puts a fork under the file that it came from, which moves too.
      const parent = asText(record.parentSession);
      if (parent && dirname(parent) === from) replace(record, 'parentSession', `${to}/${basename(parent)}`);
    },
  };
  return { files: [{ path: source.path, to: `${to}/${basename(source.path)}`, edit }] };
}

const CUTTING: RecordEdit = {
  concerns: isLong,
  apply(record, replace) {
    const message = messageOf(record);
    if (message.role === 'user') cutImages(message.content, replace);
    else if (message.role === 'bashExecution') cutOutput(message, 'output', replace);
    else if (message.role === 'toolResult') {
      cutOutput(message, 'content', replace);
      // The other details stay, since extensions keep their state there.
      cutOutput(asObject(asObject(message.details).truncation), 'content', replace);
    }
  },
};

export const compact = ({ source }: Session<PiSource>): Rewrite => ({ files: [{ path: source.path, edit: CUTTING }] });
