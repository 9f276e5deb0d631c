// Applies a move or a compaction: save, draft, swap, and check that each conversation is still the same.

import { type Instance, strictStoreOf } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import { eventsOf, transcriptsOf } from '../inventory/conversation.ts';
import { labelFor } from '../inventory/owned.ts';
import type { Row } from '../inventory/row.ts';
import { readSessions } from '../inventory/sessions.ts';
import { newHash } from '../kit/hash.ts';
import { closeReaders } from '../kit/sqlite.ts';
import { sum } from '../model/collections.ts';
import { Refusal } from '../model/plan.ts';
import type { Session } from '../model/session.ts';
import { isMessage } from '../model/steps.ts';
import type { PlannedChanges } from '../storage/rewrite/changes.ts';
import { writeDrafts } from '../storage/rewrite/draft.ts';
import { swapWatched, watchFiles } from '../storage/rewrite/late-writes.ts';
import type { Entry } from '../storage/trash/entry.ts';
import { expire } from '../storage/trash/expiry.ts';
import { isSameMoment } from '../storage/trash/revision.ts';
import { Trash } from '../storage/trash/trash.ts';
import { readUpdates } from '../storage/trash/updates.ts';
import { Batch, explainFullDisk, type Prepare, planBatch, type SessionStep } from './batch.ts';
import type { Action } from './runner.ts';
import type { Chosen } from './targets.ts';

/** Reading sessions back means listing their store, so that is done about this often, however many they are. */
const ROUNDS = 10;

export interface Rewriting {
  choose(): Promise<Chosen>;
  prepare: Prepare<RewriteStep>;
  /** True of the trash entries that the plan has told the user to restore, which must not expire now. */
  isRecommended?(entry: Entry): boolean;
}

export function rewriteAction(
  workspace: Workspace,
  { choose, prepare, isRecommended }: Rewriting,
): Action<RewriteStep> {
  const [batch, trash] = [new Batch(workspace), new Trash(workspace.places)];
  return {
    recovers: true,
    trash,
    async plan(progress) {
      const chosen = await choose();
      let prepared = 0;
      return planBatch(chosen, (step, warn) => {
        progress?.(prepared++, chosen.rows.length);
        return prepare(step, warn);
      });
    },
    before: async ({ planned }) => (planned.length > 0 ? expire(workspace, isRecommended ?? (() => false)) : []),
    planAgain: async (confirmed) => planBatch(await batch.chooseAgain(confirmed), prepare),
    async apply(steps, outcome, progress) {
      let started = 0;
      for (const round of roundsOf(steps)) {
        const swapped: Swapped[] = [];
        for (const step of round) {
          progress?.(started++, steps.length);
          await batch.attempt(outcome, step, async () => void swapped.push(await swap(workspace, trash, step, batch)));
        }
        const sessions = await readBack(workspace, round[0].row.instance, swapped);
        for (const one of swapped) {
          await batch.attempt(outcome, one.step, async () => {
            await verify(trash, one, sessions.get(one.entry.session));
            outcome.done.push({ ...one.step, trashId: one.entry.id });
          });
        }
      }
    },
  };
}

type Round = [RewriteStep, ...RewriteStep[]];

/** A round is of one instance. A session waits for a later round than those that depend on it. */
function roundsOf(steps: readonly RewriteStep[]): Round[] {
  const rounds: Round[] = [];
  const needed = new Set<string | null>();
  for (const step of steps) {
    const round = rounds.at(-1);
    if (round?.[0].agent === step.agent && round.length < steps.length / ROUNDS && !needed.has(step.session))
      round.push(step);
    else {
      rounds.push([step]);
      needed.clear();
    }
    for (const base of step.needs) needed.add(base);
  }
  return rounds;
}

export interface RewriteStep extends SessionStep {
  reason: 'move' | 'compact';
  changes: PlannedChanges;
  /** The directory that the session is to have afterwards. */
  newCwd: string | null;
}

/** A change that is in place, and still marked as unfinished. */
interface Swapped {
  step: RewriteStep;
  entry: Entry;
  conversation: string;
  checkLateWrites(): void;
}

async function swap({ config }: Workspace, trash: Trash, step: RewriteStep, batch: Batch): Promise<Swapped> {
  const { row, changes, reason, needs } = step;
  const files = changes.files.map(({ file }) => file);
  const checkOriginals = watchFiles(files);
  const conversation = digestOf(row, row.session);
  const label = { ...labelFor(row), batch: batch.id, reason, needs, days: config.trashDays };
  const [{ lastUsed }, { staleMarks }] = [row.session, changes];

  try {
    const entry = await trash.save(
      label,
      { files, rows: [], lines: [], bytes: sum(files, ({ size }) => size) },
      async (dir) => ({
        made: await writeDrafts(changes, dir),
        updates: readUpdates(changes.rows),
        staleMarks,
        lastUsed,
      }),
    );
    const checkLateWrites = await trash.attempt(entry, async () => {
      // Drafting a large file takes long enough for someone to open the session.
      await batch.checkClosed(step);
      closeReaders();
      return swapWatched(entry, checkOriginals);
    });
    return { step, entry, conversation, checkLateWrites };
  } catch (error) {
    throw explainFullDisk(error, 'needs room for a second copy: free some space, or run "agentps trash empty"');
  }
}

/** The sessions of one instance as they read now, by id. */
async function readBack(
  { places }: Workspace,
  instance: Instance,
  swapped: readonly Swapped[],
): Promise<Map<string, Session>> {
  const members = swapped.flatMap(({ step }) => [step.row.session, ...step.row.session.subagents]);
  const ids = new Set(members.flatMap(({ id, source }) => [id, source.id]));
  const found = await readSessions(instance, places.cache, [], { id: (id) => ids.has(id) });
  return new Map(found.map((session) => [session.id, session]));
}

/** Finishes a change, unless the session reads differently `after` it. Then it is taken back. */
async function verify(trash: Trash, swapped: Swapped, after: Session | undefined): Promise<void> {
  const { step, entry, conversation, checkLateWrites } = swapped;
  await trash.attempt(entry, () => {
    const { row, newCwd } = step;
    const isRight =
      after?.cwd === newCwd &&
      isSameMoment(after.lastUsed, row.session.lastUsed) &&
      digestOf(row, after) === conversation;
    closeReaders();
    checkLateWrites();
    if (!isRight) throw new Refusal('error', 'did not read the same afterwards, and was put back as it was');
  });
  trash.finish(entry);
}

/** A hash of all that must not change: what was said, which tools were called, and what was billed. */
function digestOf(row: Row, session: Session): string {
  const hashes = transcriptsOf(row.instance, session, strictStoreOf(row.instance)).map((transcript) => {
    const hash = newHash();
    for (const event of eventsOf(row, [transcript], false)) {
      if (isMessage(event) || event.type === 'usage' || event.type === 'tool') hash.update(JSON.stringify(event));
    }
    return hash.digest('hex');
  });
  return hashes.sort().join();
}
