import { LIVE_ONLY, takeInventory } from '../../inventory/inventory.ts';
import { sortRows } from '../../inventory/order.ts';
import { isListed } from '../../inventory/row.ts';
import { type Candidate, candidateOf } from '../../inventory/select.ts';
import type { Workspace } from '../../inventory/workspace.ts';
import { groupBy } from '../../model/collections.ts';
import { idMatches, shortId } from '../../model/ids.ts';

/** More would scroll the newest off the screen. Typing a character or two finds the older ones. */
const MOST_OFFERED = 40;
const FOR_RUNNING = ['attach', 'kill', 'status', 'wait', 'watch'];

async function sessionsFor(command: string, typed: string, workspace: Workspace): Promise<Candidate[]> {
  if (command === 'restore') {
    const { Trash } = await import('../../actions/trash/trash.ts');
    return new Trash(workspace.places).entries([]).map(({ agent, session, title }) => ({ agent, id: session, title }));
  }
  const past = FOR_RUNNING.includes(command) ? LIVE_ONLY : (id: string): boolean => idMatches(id, typed);
  const { rows } = await takeInventory(workspace, { past });
  return sortRows(rows.filter(isListed), 'date').map(candidateOf);
}

export async function sessionCandidates(
  command: string,
  typed: string,
  workspace: Workspace,
): Promise<{ word: string; about: string }[]> {
  const sessions = (await sessionsFor(command, typed, workspace)).filter(({ id }) => id && idMatches(id, typed));
  const byWord = groupBy(sessions, ({ id }) => (shortId(id).startsWith(typed) ? shortId(id) : id));
  return [...byWord]
    .filter(([word]) => !word.startsWith('-'))
    .slice(0, MOST_OFFERED)
    .map(([word, [{ agent, title }]]) => ({ word, about: `${agent}: ${title ?? '-'}` }));
}
