// Brings sessions back from the trash, and empties it.

import type { Workspace } from '../config/workspace.ts';
import { idFinder, isInAny } from '../inventory/select.ts';
import { groupBy } from '../model/collections.ts';
import type { Problem } from '../model/errors.ts';
import { emptyPlan, notFoundTarget, type Outcome, type Plan, Refusal, setAside, type Target } from '../model/plan.ts';
import type { Selector } from '../model/selection.ts';
import { shortId } from '../model/session.ts';
import { platform } from '../platform/index.ts';
import { type Entry, firstOfEach, keysOfBases, newestWholes, sessionKey } from '../storage/trash/entry.ts';
import { noteRestored } from '../storage/trash/restored.ts';
import { compareEntry, putBack, Trash } from '../storage/trash/trash.ts';
import { NO_COPIES, restorableCopies } from './pin-copies.ts';
import { changedSince, checkNotElsewhere, locationsOf, pathsOf, revisionCheck } from './recover.ts';
import { type Action, applyInTurn, UNSAFE_HERE } from './runner.ts';

export interface EntryStep extends Target {
  entry: Entry;
}

interface RestorePlan extends Plan<EntryStep> {
  /** Those that are in the plan only because a fork needs them. */
  bases: ReadonlySet<Entry>;
  /** Those that were asked for, and are in their stores already. */
  present: Entry[];
}

function stepOf(entry: Entry, named: boolean): EntryStep {
  const { agent, session, title, cwd, bytes, id } = entry;
  return { agent, session, pids: [], title, cwd, bytes, trashId: id, named, entry };
}

function planRestore(trash: Trash, wanted: readonly Selector[] | 'last', copies = NO_COPIES): RestorePlan {
  const problems: Problem[] = [];
  const entries = trash.entries(problems);
  // A pin's copy is the whole of a lost session. For one that is there, it is the last resort.
  const versions = [...copies.ofLost, ...entries, ...copies.ofPresent];
  const newest = firstOfEach(versions);
  const entriesFor = entryFinder(versions, [...newest.values()]);
  const chosen = new Map<Entry, boolean>();
  const unmatched: Selector[] = [];

  const lastBatch = entries.find(({ reason }) => reason !== 'backup')?.batch;
  if (wanted === 'last')
    for (const entry of entries.filter(({ batch }) => batch === lastBatch)) chosen.set(entry, false);
  for (const selector of wanted === 'last' ? [] : wanted) {
    const found = entriesFor(selector);
    if (found.length === 0 && selector.kind !== 'path') unmatched.push(selector);
    for (const entry of found) chosen.set(entry, chosen.get(entry) === true || selector.kind !== 'path');
  }

  // An entry that cannot be read matters only if it may be the one that was asked for.
  const plan = emptyPlan<EntryStep>(unmatched.length > 0 || wanted === 'last' ? problems : []);
  plan.failed = unmatched.map(({ typed }) =>
    notFoundTarget(`nothing in the trash matches "${typed}": "agentps trash" shows what is there`),
  );
  const wholes = newestWholes(versions);
  const basesOf = (entry: Entry): Entry[] =>
    keysOfBases(entry)
      .flatMap((key) => (entry.revision ? newest : wholes).get(key) ?? [])
      .filter(({ batch }) => !entry.revision || batch === entry.batch);
  const withBases = new Set(chosen.keys());
  for (const entry of withBases) for (const base of basesOf(entry)) withBases.add(base);

  // A session comes back before a change to it is undone. The first to be moved made the new place, so it is last.
  const rankOf = ({ revision, order }: Entry): number => (revision ? order : Number.MAX_SAFE_INTEGER);
  const present: Entry[] = [];
  for (const entry of [...withBases].reverse().sort((a, b) => rankOf(b) - rankOf(a))) {
    const step = stepOf(entry, chosen.get(entry) === true);
    try {
      // A later check tells an id that is another's from a session that has changed.
      if (!entry.birth || compareEntry(entry) !== 'differs') checkRestorable(entry);
      plan.planned.push(step);
    } catch (error) {
      // A base that is back already, even if it has grown since, is all that its fork needs.
      if (!chosen.has(entry)) continue;
      setAside(plan, step, error);
      if (error instanceof Refusal && error.code === 'already_there') present.push(entry);
    }
  }
  return { ...plan, present, bases: new Set([...withBases].filter((entry) => !chosen.has(entry))) };
}

function entryFinder(entries: readonly Entry[], newest: readonly Entry[]): (selector: Selector) => Entry[] {
  const byId = groupBy(entries, ({ id }) => id);
  const bySession = idFinder(newest, ({ agent, session, title }) => ({ agent, id: session, title }));
  return (selector) => {
    if (selector.kind === 'path') return newest.filter(({ cwd }) => isInAny(cwd, selector.paths));
    return selector.kind === 'pid' ? [] : (byId.get(selector.id) ?? bySession(selector));
  };
}

/** Takes out of a plan the entries whose sessions are now elsewhere in their stores. */
async function withoutDoubles(workspace: Workspace, plan: RestorePlan): Promise<RestorePlan> {
  const locations = await locationsOf(
    workspace,
    plan.planned.map(({ entry }) => entry),
  );
  const checked: RestorePlan = { ...plan, planned: [], failed: [...plan.failed] };
  const undone = new Set<string>();
  for (const step of plan.planned) {
    try {
      // Undoing a later change may bring the session back to where this entry left it.
      if (!undone.has(sessionKey(step.entry))) checkNotElsewhere(step.entry, locations);
      if (step.entry.birth) checkRestorable(step.entry);
      undone.add(sessionKey(step.entry));
      checked.planned.push(step);
    } catch (error) {
      if (!plan.bases.has(step.entry)) setAside(checked, step, error);
    }
  }
  return checked;
}

function checkRestorable(entry: Entry): void {
  const state = compareEntry(entry);
  if (state === 'same') throw new Refusal('already_there', 'is in its store already');
  if (state === 'differs') throw changedSince(entry);
  if (entry.revision && platform.name === 'portable')
    throw new Refusal('unsupported', `would be replaced: ${UNSAFE_HERE}`);
}

/**
 * `wanted` is selectors, or the last batch that was deleted, moved or compacted. An entry stays in the trash, in case
 * the agent sweeps the session away again.
 */
export function restoreAction(workspace: Workspace, wanted: readonly Selector[] | 'last'): Action<EntryStep> {
  const trash = new Trash(workspace.places);
  let present: Entry[] = [];
  return {
    trash,
    isHarmless: true,
    async plan() {
      const plan = planRestore(trash, wanted, wanted === 'last' ? NO_COPIES : await restorableCopies(workspace));
      present = plan.present;
      return withoutDoubles(workspace, plan);
    },
    // A restore that was cut short may have left only this to do.
    before: async () => (present.length > 0 ? trash.locked(() => noteRestored(workspace.places, present)) : []),
    async apply(steps, outcome, progress) {
      const checkRevision = revisionCheck(workspace);
      const before = await locationsOf(
        workspace,
        steps.map(({ entry }) => entry),
      );
      const restore = async ({ entry }: EntryStep): Promise<void> => {
        await checkRevision(entry);
        checkNotElsewhere(entry, before);
        checkRestorable(entry);
        putBack(entry);
        const [main] = entry.revision ? [] : pathsOf(entry);
        if (main) before.paths.set(sessionKey(entry), main);
        before.births.set(sessionKey(entry), entry.birth);
      };
      const restored = await confirmRestored(workspace, await applyInTurn(steps, outcome, restore, progress), outcome);
      outcome.done = restored;
      outcome.problems.push(
        ...noteRestored(
          workspace.places,
          restored.map(({ entry }) => entry),
        ),
      );
    },
  };
}

/** Gives the steps whose sessions the agent can find, and reports those that are back without their bases. */
async function confirmRestored(
  workspace: Workspace,
  steps: readonly EntryStep[],
  outcome: Outcome,
): Promise<EntryStep[]> {
  const { paths, stores } = await locationsOf(
    workspace,
    steps.map(({ entry }) => entry),
  );
  return steps.filter((step) => {
    const { store, agent, session, needs, revision } = step.entry;
    const unread = stores.get(store);
    if (!unread) return true;
    const isMissing = (id: string): boolean => !paths.has(sessionKey({ store, session: id }));
    const cause = unread[0]?.message;
    if (isMissing(session)) {
      // An upgrade may have left behind the place that a session came from.
      const upgraded = 'was put back, but its agent no longer looks there: its store has changed format since';
      setAside(
        outcome,
        step,
        cause ? new Refusal('error', `was put back, but is not listed: ${cause}`) : new Refusal('conflict', upgraded),
      );
      return false;
    }
    for (const base of revision ? [] : needs.filter(isMissing)) {
      const message = `${shortId(session)} is back without its earlier turns: its base ${shortId(base)} is missing`;
      outcome.problems.push({ agent, message: cause ? `${message}, or unread: ${cause}` : message, incomplete: true });
    }
    return true;
  });
}

export function emptyTrashAction({ places }: Workspace): Action<EntryStep> {
  const trash = new Trash(places);
  return {
    // An entry left by a crash may hold the only copy of a part of a session that is still listed.
    recovers: true,
    trash,
    async plan() {
      const problems: Problem[] = [];
      const planned = trash.entries(problems).map((entry) => stepOf(entry, false));
      return { ...emptyPlan(problems), planned };
    },
    async apply(steps, outcome, progress) {
      outcome.done = await applyInTurn(steps, outcome, ({ entry }) => trash.destroy(entry), progress);
    },
    async after(done) {
      const { forgetSessions } = await import('../queries/bookkeeping.ts');
      // The session that a rewrite's original belongs to is still there.
      return forgetSessions(
        places,
        done.map(({ entry }) => entry).filter(({ revision }) => !revision),
      );
    },
  };
}
