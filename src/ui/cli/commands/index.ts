import { fetchChanged } from '../../../actions/fetch.ts';
import { refreshCopies } from '../../../actions/pin-copies.ts';
import type { Instance } from '../../../config/instances.ts';
import type { Workspace } from '../../../config/workspace.ts';
import { takeInventory } from '../../../inventory/inventory.ts';
import { errorMessage, Failure, type Problem, UsageError } from '../../../model/errors.ts';
import { plural } from '../../../model/text.ts';
import { withIndex } from '../../../queries/indexed.ts';
import type { Run } from '../definitions/index.ts';
import { print, printJson, reportProblems } from '../output.ts';
import { withProgress } from '../progress.ts';

function instanceNamed(name: string, { instances, config }: Workspace): Instance {
  const instance = instances.find((known) => known.name === name);
  const fetching = instances.filter(({ handler }) => handler.fetches).map((known) => known.name);
  if (!instance) throw new UsageError(`--fetch does not know "${name}": use ${fetching.join(', ')}`);
  if (!instance.enabled) throw new UsageError(`${name} is turned off: remove it from [agents] in ${config.path}`);
  return instance;
}

export const run: Run = async (args, workspace) => {
  if (args.words.length > 0) throw new UsageError('index takes no selector: it covers every session');
  const problems: Problem[] = [];
  const agent = args.text('fetch');
  const fetched = agent === undefined ? null : await fetchChanged(instanceNamed(agent, workspace), problems);
  const inventory = await takeInventory(workspace);
  problems.push(...(await refreshCopies(workspace, inventory)));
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
  const status = reportProblems([...problems, ...inventory.problems]);
  if (args.flag('json')) printJson({ ...counts, fetched, complete: status === 0 });
  else
    print([
      ...(fetched === null ? [] : [`Fetched ${plural(fetched, 'new or changed conversation')}.`]),
      `The index holds ${plural(counts.sessions, 'session')}. Read ${plural(counts.read, 'new or changed transcript')}.`,
    ]);
  return status;
};
