// Makes one session's changes: save, draft, swap, and check that the conversation is still the same.
import { lstatSync } from 'node:fs';
import { eventsOf, isMessage } from '../../history/conversation.ts';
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
import { isSameMoment, putInPlace } from '../trash/revision.ts';
import type { Trash } from '../trash/trash.ts';
import { readUpdates } from '../trash/updates.ts';
import type { Changes } from './changes.ts';
import { writeDrafts } from './draft.ts';

export interface RewriteStep extends SessionStep {
  reason: 'move' | 'compact';
  changes: Changes;
  /** The directory that the session is to have afterwards. */
  newCwd: string | null;
}

/** Resolves to the id of the trash entry that undoes it. */
export async function rewrite(workspace: Workspace, trash: Trash, step: RewriteStep, batch: Batch): Promise<string> {
  const { row, session, changes, reason, needs } = step;
  const files = changes.files.map(({ file }) => file);
  const stampsNow = (): string =>
    files
      .map(({ path }) => lstatSync(path))
      .map(({ size, mtimeMs }) => `${size} ${mtimeMs}`)
      .join();
  const stamps = stampsNow();
  const conversation = digestOf(row, row.session);
  const label = { ...labelFor(row), batch: batch.id, reason, needs };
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
    await trash.settle(entry, async () => {
      // Drafting a large file takes long enough for someone to open the session.
      await batch.checkClosed(step);
      if (stampsNow() !== stamps) throw new Refusal('changed', 'was written to just now');
      closeReaders();
      putInPlace(entry);
      const ids = new Set([row.session, ...row.session.subagents].flatMap(({ id, source }) => [id, source.id]));
      const found = await readSessions(row.instance, workspace.places.cache, [], { id: (id) => ids.has(id) });
      const after = found.find(({ id }) => id === session);
      const isRight =
        after?.cwd === step.newCwd && isSameMoment(after.lastUsed, lastUsed) && digestOf(row, after) === conversation;
      closeReaders();
      if (!isRight) throw new Refusal('error', 'did not read the same afterwards, and was put back as it was');
    });
    return entry.id;
  } catch (error) {
    throw explainFullDisk(error, 'needs room for a second copy: free some space, or run "agentps trash empty"');
  }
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
