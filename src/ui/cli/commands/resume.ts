import { backUpIfNeeded } from '../../../actions/open.ts';
import { planResume, pruningNotice } from '../../../queries/resume.ts';
import type { Run } from '../definitions/index.ts';
import { launchOrPrint } from '../launch.ts';
import { findOne } from '../one-session.ts';
import { warn } from '../output.ts';
import { absolutePath } from '../selection.ts';

export const run: Run = async (args, workspace) => {
  const directory = args.text('in');
  const { row, inventory } = await findOne(args.words, workspace);
  const opening = await planResume(row, inventory, directory && absolutePath(directory, workspace));
  for (const warning of opening.warnings) warn(warning);
  const trashId = await backUpIfNeeded(workspace, opening);
  if (trashId) warn(pruningNotice(opening));
  return launchOrPrint(opening.invocation, args, { agent: row.instance.name, session: row.id, trash_id: trashId });
};
