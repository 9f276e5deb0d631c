// Re-homes the sessions of a directory that the user has moved. The directory itself is never touched.

import { installedVersion } from '../config/commands.ts';
import { strictStoreOf } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import { choose } from '../inventory/choose.ts';
import type { Row } from '../inventory/row.ts';
import { sum } from '../model/collections.ts';
import { isWithin } from '../model/paths.ts';
import { Refusal } from '../model/plan.ts';
import type { Filters } from '../model/selection.ts';
import { plural } from '../model/text.ts';
import { changesOf } from '../storage/rewrite/changes.ts';
import type { Entry } from '../storage/trash/entry.ts';
import { Trash } from '../storage/trash/trash.ts';
import type { Prepare } from './batch.ts';
import { type RewriteStep, rewriteAction } from './rewrite.ts';
import type { Action } from './runner.ts';
import { type Chosen, chosenOf } from './targets.ts';

export interface Move {
  /** The spellings of the old directory. */
  from: readonly string[];
  to: string;
}

/** Null for a path that the move does not concern. */
function destinationOf(path: string | null, { from, to }: Move): string | null {
  const old = from.find((directory) => path !== null && isWithin(path, directory));
  // Where a project has moved into a folder of its own, what is there has arrived already.
  if (path === null || old === undefined || (isWithin(to, old) && isWithin(path, to))) return null;
  return to + path.slice(old.length);
}

export function moveAction(workspace: Workspace, move: Move, filters: Filters): Action<RewriteStep> {
  const relocate = (path: string): string => destinationOf(path, move) ?? path;
  const prepare: Prepare<RewriteStep> = async (step) => {
    const { instance, session, cwd } = step.row;
    if (!instance.handler.move) throw new Refusal('unsupported', `stays: ${instance.name} sessions cannot be moved`);
    const newCwd = relocate(cwd ?? '');
    const options = { cwd: newCwd, relocate, installedVersion: () => installedVersion(instance) };
    const changes = changesOf(step.row, await instance.handler.move(session, options, strictStoreOf(instance)));
    return { ...step, reason: 'move', changes, newCwd, bytes: sum(changes.files, ({ file }) => file.size) };
  };

  let recommended = new Set<string>();
  const chooseMoved = async (): Promise<Chosen> => {
    const choice = await choose(workspace, { selectors: [], filters }, { unlisted: true });
    const rows = choice.rows.filter((row) => row.session?.parent === null && destinationOf(row.cwd, move) !== null);
    const chosen = chosenOf({ ...choice, rows });
    const trashed = findTrashed(workspace, move, choice.inventory.rows).filter(
      ({ agent }) => filters.agents?.includes(agent) ?? true,
    );
    recommended = new Set(trashed.map(({ id }) => id));
    const count = new Set(trashed.map(({ session }) => session)).size;
    const message = `the trash holds ${plural(count, 'session')} from there: run "agentps restore ${move.from[0]}", then mv again`;
    if (count > 0) chosen.start.problems.push({ agent: null, message, incomplete: false });
    return chosen;
  };
  return rewriteAction(workspace, { choose: chooseMoved, prepare, isRecommended: ({ id }) => recommended.has(id) });
}

/** Cron may have taken them for orphans before the user got here. */
function findTrashed({ places }: Workspace, move: Move, rows: readonly Row[]): Entry[] {
  const present = new Set(rows.map(({ id }) => id));
  return new Trash(places)
    .entries()
    .filter(({ reason, session, cwd }) => reason === 'delete' && !present.has(session) && destinationOf(cwd, move));
}
