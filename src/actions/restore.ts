import { idFinder, isInAny } from '../inventory/select.ts';
import { readSessions } from '../inventory/sessions.ts';
import type { Workspace } from '../inventory/workspace.ts';
import type { Awaitable } from '../kit/handler.ts';
import { groupBy } from '../model/collections.ts';
import type { Problem } from '../model/errors.ts';
import type { Selector } from '../model/selection.ts';
import { NO_COPIES } from './pins/copies.ts';
import { emptyPlan, missing, type Outcome, outcomeOf, type Plan, Refusal, setAside, type Target } from './plan.ts';
import { changedSince, revisionCheck } from './recover.ts';
import type { Entry } from './trash/entry.ts';
import { compareEntry, putBack, type Trash } from './trash/trash.ts';

export interface EntryStep extends Target {
  entry: Entry;
}

export function stepOf(entry: Entry, named: boolean): EntryStep {
  const { agent, session, title, cwd, bytes, id } = entry;
  return { agent, session, pids: [], title, cwd, bytes, trashId: id, named, entry };
}

/** `wanted` is selectors, or the last batch that was deleted, moved or compacted. */
export function planRestore(trash: Trash, wanted: readonly Selector[] | 'last', copies = NO_COPIES): Plan<EntryStep> {
  const problems: Problem[] = [];
  const entries = trash.entries(problems);
  // A pin's copy is the whole of a lost session. For one that is there, it is the last resort.
  const versions = [...copies.ofLost, ...entries, ...copies.ofPresent];
  const newest = Array.from(
    groupBy(versions, ({ store, session }) => `${store}\0${session}`).values(),
    ([entry]) => entry,
  );
  const chosen = new Map<Entry, boolean>();
  const unmatched: Selector[] = [];

  const lastBatch = entries.find(({ reason }) => reason !== 'backup')?.batch;
  if (wanted === 'last')
    for (const entry of entries.filter(({ batch }) => batch === lastBatch)) chosen.set(entry, false);
  for (const selector of wanted === 'last' ? [] : wanted) {
    const found = entriesFor(selector, versions, newest);
    if (found.length === 0 && selector.kind !== 'path') unmatched.push(selector);
    for (const entry of found) chosen.set(entry, chosen.get(entry) === true || selector.kind !== 'path');
  }

  // An entry that cannot be read matters only if it may be the one that was asked for.
  const plan = emptyPlan<EntryStep>(unmatched.length > 0 || wanted === 'last' ? problems : []);
  plan.failed = unmatched.map(({ typed }) =>
    missing(`nothing in the trash matches "${typed}": "agentps trash" shows what is there`),
  );
  const basesOf = ({ needs, store, revision, batch }: Entry): Entry[] =>
    newest.filter(
      (base) =>
        base.store === store && needs.includes(base.session) && (revision ? base.batch === batch : !base.revision),
    );
  const withBases = new Set(chosen.keys());
  for (const entry of withBases) for (const base of basesOf(entry)) withBases.add(base);

  // The first session to be moved made the new place, so it is the last to be taken back.
  const inOrder = [...withBases].reverse().sort((a, b) => (b.revision ? b.created : 0) - (a.revision ? a.created : 0));
  for (const entry of inOrder) {
    const step = stepOf(entry, chosen.get(entry) === true);
    try {
      checkRestorable(entry);
      plan.planned.push(step);
    } catch (error) {
      // A base that is back already, even if it has grown since, is all that its fork needs.
      if (chosen.has(entry)) setAside(plan, step, error);
    }
  }
  return plan;
}

function entriesFor(selector: Selector, entries: readonly Entry[], newest: readonly Entry[]): Entry[] {
  if (selector.kind === 'path') return newest.filter(({ cwd }) => isInAny(cwd, selector.paths));
  if (selector.kind === 'pid') return [];
  const exact = entries.filter(({ id }) => id === selector.id);
  return exact.length > 0
    ? exact
    : idFinder(newest, ({ agent, session, title }) => ({ agent, id: session, title }))(selector);
}

function checkRestorable(entry: Entry): void {
  const state = compareEntry(entry);
  if (state === 'same') throw new Refusal('already_there', 'is in its store already');
  if (state === 'differs') throw changedSince(entry);
}

/** The entry stays in the trash, in case the agent sweeps the session away again. */
export async function applyRestore(workspace: Workspace, trash: Trash, plan: Plan<EntryStep>): Promise<Outcome> {
  const checkRevision = revisionCheck(workspace);
  const outcome = await applyToEntries(trash, plan, async (entry) => {
    await checkRevision(entry);
    checkRestorable(entry);
    putBack(entry);
  });
  const restored = plan.planned.filter((step) => outcome.done.includes(step));
  const unseen = new Set<Target>(await findUnseen(workspace, restored));
  const reason = 'was put back, but its agent no longer looks there: its store has changed format since';
  for (const step of unseen) setAside(outcome, step, new Refusal('conflict', reason));
  return { ...outcome, done: outcome.done.filter((step) => !unseen.has(step)) };
}

/** An upgrade may have left behind the place that a session came from. */
async function findUnseen({ instances, places }: Workspace, restored: readonly EntryStep[]): Promise<EntryStep[]> {
  const unseen: EntryStep[] = [];
  for (const instance of instances) {
    const own = restored.filter(({ entry }) => entry.agent === instance.name && entry.store === instance.dir);
    if (own.length === 0) continue;
    const ids = new Set((await readSessions(instance, places.cache, [])).map(({ id }) => id));
    unseen.push(...own.filter(({ entry }) => !ids.has(entry.session)));
  }
  return unseen;
}

export function planEmptying(trash: Trash): Plan<EntryStep> {
  const problems: Problem[] = [];
  const planned = trash.entries(problems).map((entry) => stepOf(entry, false));
  return { ...emptyPlan(problems), planned };
}

export function applyEmptying(trash: Trash, plan: Plan<EntryStep>): Promise<Outcome> {
  return applyToEntries(trash, plan, (entry) => trash.destroy(entry));
}

async function applyToEntries(
  trash: Trash,
  plan: Plan<EntryStep>,
  apply: (entry: Entry) => Awaitable<void>,
): Promise<Outcome> {
  const outcome = outcomeOf(plan);
  if (plan.planned.length === 0) return outcome;
  await trash.locked(async () => {
    for (const step of plan.planned) {
      try {
        await apply(step.entry);
        outcome.done.push(step);
      } catch (error) {
        setAside(outcome, step, error);
      }
    }
  });
  return outcome;
}
