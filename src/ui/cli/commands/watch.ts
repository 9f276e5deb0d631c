import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { LIVE_ONLY } from '../../../inventory/inventory.ts';
import { notFound, scopeOf, select } from '../../../inventory/select.ts';
import { errorMessage, Failure } from '../../../model/errors.ts';
import type { Selection } from '../../../model/selection.ts';
import { platform } from '../../../platform/index.ts';
import { changesBetween, type SessionChange } from '../../../queries/changes.ts';
import { changeJson, changeVariables, type JsonObject, jsonText } from '../../../view/json.ts';
import type { Run } from '../definitions/index.ts';
import { warn } from '../output.ts';
import { stream } from '../pager.ts';
import { createPoller, delayOf, liveOnly } from '../running.ts';
import { parseSelection } from '../selection.ts';

/** An ending has no status to filter by, but belongs to the PID that it had. */
function isSelected({ event, row, previous }: SessionChange, selection: Selection): boolean {
  if (event === 'ended' && selection.filters.statuses) return false;
  return select([event === 'ended' && previous ? previous : row], selection).rows.length > 0;
}

/** The command's output goes to standard error, so that ours stays JSON. */
async function execute(command: string, change: JsonObject): Promise<void> {
  try {
    const launch = { path: '/bin/sh', args: ['-c', command], env: changeVariables(change) };
    const child = await platform.start(launch, { stdio: ['pipe', 2, 2] });
    child.stdin?.on('error', () => {}).end(`${jsonText(change)}\n`);
    const [code, signal] = await once(child, 'exit');
    if (code !== 0) warn(`the --exec command ended with ${signal ?? `status ${code}`}`);
  } catch (error) {
    warn(`cannot run the --exec command: ${errorMessage(error)}`);
  }
}

export const run: Run = async (args, workspace) => {
  const selection = parseSelection(args, workspace);
  const [command, delay] = [args.text('exec'), delayOf(args)];
  const look = createPoller(workspace, selection);
  const first = await look(scopeOf(liveOnly(selection)));
  const [unmatched] = select(first.rows, selection, { hidden: true, copies: true }).unmatched;
  if (unmatched) throw new Failure(notFound(unmatched));

  let { changes, running } = changesBetween(args.flag('initial') ? [] : first.rows, first);
  // Commands run in order, and a slow one does not hold up the next look.
  let commands = Promise.resolve();
  for (;;) {
    const events = changes.filter((change) => isSelected(change, selection)).map((change) => changeJson(change));
    if (!(await stream(events.map((event) => jsonText(event))))) return commands.then(() => 0);
    if (command) for (const event of events) commands = commands.then(() => execute(command, event));
    await sleep(delay);
    ({ changes, running } = changesBetween(running, await look({ past: LIVE_ONLY })));
  }
};
