import { planAttach } from '../../../queries/resume.ts';
import type { Run } from '../definitions/index.ts';
import { launchOrPrint } from '../launch.ts';
import { findOne } from '../one-session.ts';

export const run: Run = async (args, workspace) => {
  const { row } = await findOne(args.words, workspace, { live: true });
  const { invocation } = await planAttach(row);
  return launchOrPrint(invocation, args, { agent: row.instance.name, session: row.id });
};
