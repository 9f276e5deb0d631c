import { basename, dirname } from 'node:path';
import {
  asList,
  asObject,
  cutOutput,
  type Fields,
  IMAGE_MARK,
  isLong,
  isObject,
  type MoveOptions,
  type RecordEdit,
  type Replace,
  type Rewrite,
  type Session,
  type Store,
} from '../../src/kit/index.ts';
import { transcripts } from './events.ts';
import { type ClaudeSource, folderOf, projectFolderOf } from './store.ts';

/** As /cd does: the files go to the new directory's folder, and one more record names that directory. */
export function move({ id, source }: Session<ClaudeSource>, { cwd }: MoveOptions, store: Store): Rewrite {
  const [from, to] = [dirname(source.path), `${store.dir}/projects/${projectFolderOf(cwd)}`];
  const transcript = `${to}/${basename(source.path)}`;
  // /background leaves symlinks to the sub-agents of a neighbouring session, which moves too.
  const relink = (target: string): string => (target.startsWith(`${from}/`) ? to + target.slice(from.length) : target);
  return {
    files: [
      { path: source.path, to: transcript, append: [{ type: 'relocated', relocatedCwd: cwd, sessionId: id }] },
      { path: folderOf(source.path), to: folderOf(transcript), relink },
    ],
  };
}

const CUTTING: RecordEdit = {
  concerns: (line) => isLong(line) || line.opening.includes('"type":"api-request'),
  apply(record, replace) {
    // These are copies of what was sent to the model, and stand outside the chain of parents.
    if (String(record.type).startsWith('api-request') && record.uuid === undefined) return 'drop';
    if (record.type !== 'user') return;
    cutBlocks(asObject(record.message).content, false, replace);
    cutAll(record, 'toolUseResult', replace);
  },
};

function cutBlocks(content: unknown, isOutput: boolean, replace: Replace): void {
  const blocks = asList(content);
  for (const [at, block] of blocks.map(asObject).entries()) {
    if (block.type === 'image') replace(blocks, at, { type: 'text', text: IMAGE_MARK });
    else if (block.type === 'text' && isOutput) cutOutput(block, 'text', replace);
    else if (block.type === 'tool_result') {
      cutOutput(block, 'content', replace);
      cutBlocks(block.content, true, replace);
    }
  }
}

/** Claude's own copy of a result, for its screen. Each tool has its own shape there. */
function cutAll(holder: Fields | readonly unknown[], key: string | number, replace: Replace): void {
  const value: unknown = Reflect.get(holder, key);
  if (Array.isArray(value)) for (const at of value.keys()) cutAll(value, at, replace);
  else if (isObject(value)) for (const name of Object.keys(value)) cutAll(value, name, replace);
  else cutOutput(holder, key, replace);
}

export function compact({ source }: Session<ClaudeSource>, _context: unknown, store: Store): Rewrite {
  const own = transcripts(source, store).filter(({ aside }) => !aside);
  return { files: own.map(({ path }) => ({ path, edit: CUTTING })) };
}
