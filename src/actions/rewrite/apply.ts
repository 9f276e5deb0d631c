// Makes one session's changes: save, draft, swap, and check that the conversation is still the same.

import { eventsOf, isMessage } from '../../history/conversation.ts';
import type { Instance } from '../../inventory/instances.ts';
import type { Row } from '../../inventory/row.ts';
import { readSessions } from '../../inventory/sessions.ts';
import { strictStoreOf } from '../../inventory/store.ts';
import { transcriptsOf } from '../../inventory/transcripts.ts';
import type { Workspace } from '../../inventory/workspace.ts';
import { newHash } from '../../kit/hash.ts';
import { closeReaders } from '../../kit/sqlite.ts';
import { sum } from '../../model/collections.ts';
import type { Session } from '../../model/session.ts';
import { type Batch, explainFullDisk, type SessionStep } from '../batch.ts';
import { labelFor } from '../holdings.ts';
import { Refusal } from '../plan.ts';
import type { Entry } from '../trash/entry.ts';
import { isSameMoment } from '../trash/revision.ts';
import type { Trash } from '../trash/trash.ts';
import { readUpdates } from '../trash/updates.ts';
import type { Changes } from './changes.ts';
import { writeDrafts } from './draft.ts';
import { swapWatched, watchFiles } from './late-writes.ts';

export interface RewriteStep extends SessionStep {
  reason: 'move' | 'compact';
  changes: Changes;
  /** The directory that the session is to have afterwards. */
  newCwd: string | null;
}

/** A change that is in place, and still marked as unfinished. */
export interface Swapped {
  step: RewriteStep;
  entry: Entry;
  conversation: string;
  checkLateWrites(): void;
}

export async function swap({ config }: Workspace, trash: Trash, step: RewriteStep, batch: Batch): Promise<Swapped> {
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
export async function readBack(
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
export async function verify(trash: Trash, swapped: Swapped, after: Session | undefined): Promise<void> {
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
