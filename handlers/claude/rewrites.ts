// Describes how a session is moved to another directory, and how it is made smaller.

import { basename, dirname } from 'node:path';
import type { MoveOptions, RecordEdit, Rewrite, Session, Store } from '../../src/kit/index.ts';
import { asObject, asObjects, copiesOf, cutCopy, cutImages, cutOutput, family, isLong } from '../../src/kit/index.ts';
import { wordsAtApproval } from './prompts.ts';
import { type ClaudeSource, folderOf, notesOf, projectFolderOf, transcripts } from './store.ts';

/** As /cd does: the files go to the new directory's folder, and one more record names that directory. */
export function move({ id, source, subagents }: Session<ClaudeSource>, { cwd }: MoveOptions, store: Store): Rewrite {
  const beside = [...notesOf(source.path), ...subagents.map((subagent) => subagent.source.path)];
  const [from, to] = [dirname(source.path), `${store.dir}/projects/${projectFolderOf(cwd)}`];
  const transcript = `${to}/${basename(source.path)}`;
  // /background leaves symlinks to the sub-agents of a neighbouring session, which moves too.
  const relink = (target: string): string => (target.startsWith(`${from}/`) ? to + target.slice(from.length) : target);
  return {
    files: [
      { path: source.path, to: transcript, append: [{ type: 'relocated', relocatedCwd: cwd, sessionId: id }] },
      { path: folderOf(source.path), to: folderOf(transcript), relink },
      ...beside.map((path) => ({ path, to: `${to}/${basename(path)}` })),
    ],
    markers: copiesOf(`${from}/memory`, `${to}/memory`, store),
  };
}

const CUTTING: RecordEdit = {
  concerns: (line) => isLong(line) || line.opening.includes('"type":"api-request'),
  apply(record, replace) {
    // These are copies of what was sent to the model, and stand outside the chain of parents.
    if (String(record.type).startsWith('api-request') && record.uuid === undefined) return 'drop';
    if (record.type !== 'user') return;
    const { content } = asObject(record.message);
    cutImages(content, replace);
    for (const block of asObjects(content)) {
      const holdsWords = block.is_error && wordsAtApproval(record);
      if (block.type === 'tool_result' && !holdsWords) cutOutput(block, 'content', replace);
    }
    cutCopy(record, 'toolUseResult', replace);
  },
};

export function compact(session: Session<ClaudeSource>, _context: unknown, store: Store): Rewrite {
  const own = family(session)
    .flatMap(({ source }) => transcripts(source, store))
    .filter(({ aside }) => !aside);
  return { files: own.map(({ path }) => ({ path, edit: CUTTING })) };
}
