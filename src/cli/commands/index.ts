import { withIndex } from '../../history/index/index.ts';
import { takeInventory } from '../../inventory/inventory.ts';
import { errorMessage, Failure, UsageError } from '../../model/errors.ts';
import { plural } from '../../model/text.ts';
import type { Run } from '../definitions/index.ts';
import { print, printJson, reportProblems } from '../output.ts';
import { withProgress } from '../progress.ts';

export const run: Run = async (args, workspace) => {
  if (args.words.length > 0) throw new UsageError('index takes no selector: it covers every session');
  const inventory = await takeInventory(workspace);
  const onUnusable = (error: unknown): never => {
    throw new Failure(`cannot write the index in ${workspace.places.cache}: ${errorMessage(error)}`);
  };
  const counts = await withProgress((progress) =>
    withIndex(workspace, inventory, { progress, onUnusable, rebuild: args.flag('rebuild') }, ({ owners, read }) => ({
      sessions: new Set(owners.values()).size,
      transcripts: owners.size,
      read,
    })),
  );
  const status = reportProblems(inventory.problems);
  if (args.flag('json')) printJson({ ...counts, complete: status === 0 });
  else
    print([
      `The index holds ${plural(counts.sessions, 'session')}. Read ${plural(counts.read, 'new or changed transcript')}.`,
    ]);
  return status;
};
