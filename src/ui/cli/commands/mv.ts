// `mv`: re-homes the sessions of a directory that has moved.

import { basename, dirname, join } from 'node:path';
import { moveAction } from '../../../actions/move.ts';
import { realPath } from '../../../kit/files.ts';
import { unique } from '../../../model/collections.ts';
import { Failure, UsageError } from '../../../model/errors.ts';
import { isWithin } from '../../../model/paths.ts';
import { printable } from '../../../model/text.ts';
import { reachableDirectory } from '../../../platform/drives.ts';
import { absolutePath, FILTERS, parseFilters, spellingsOf } from '../../selection.ts';
import { CONFIRMATION, defineCommand } from '../command.ts';
import { carryOut } from '../confirm.ts';

export default defineCommand({
  words: '<old> <new>',
  describe: 'Move sessions along with a directory that you have moved',
  options: { ...CONFIRMATION, ...FILTERS },
  examples: [['agentps mv ~/src/shop ~/work/shop', 'After moving the directory itself']],
  async run(call) {
    const { words, workspace } = call;
    const [old, target] = words.filter((word) => word.trim() !== '').map((word) => absolutePath(word, workspace));
    if (!old || !target || words.length > 2) throw new UsageError('give the old directory and the new one');
    // The old name may by now be a symlink to the new, so only its parent is resolved.
    const move = { from: unique([old, join(realPath(dirname(old)), basename(old))]), to: realPath(target) };
    if (move.from.includes(move.to)) throw new UsageError('the old directory and the new one are the same');
    if (spellingsOf(workspace.places.home).some((home) => isWithin(home, old))) {
      throw new UsageError('that would be every session: give a directory below your home');
    }
    if (!(await reachableDirectory(move.to)))
      throw new Failure(`${target} is not a directory: move the project first, then its sessions`);

    return carryOut(moveAction(workspace, move, parseFilters(call)), call, {
      doing: 'Moving',
      nothing: `no session is at or under ${old}`,
      question: (count) => printable(`Move ${count} to ${move.to}?`),
      result: (count) => printable(`Moved ${count} to ${move.to}. "agentps restore --last" undoes this.`),
    });
  },
});
