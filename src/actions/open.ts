// Writes what opening a session needs first: a backup before a resume, or the document of a handoff.

import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { quote } from 'shlex';
import { type Invocation, invocationOf } from '../config/commands.ts';
import type { Instance } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import { labelFor, ownedDataOf } from '../inventory/owned.ts';
import { Failure } from '../model/errors.ts';
import { DAY } from '../model/time.ts';
import { makePrivateDirectory, PRIVATE_FILE, randomHex } from '../platform/writing.ts';
import type { Found } from '../queries/reader.ts';
import { startingDirectory } from '../queries/resume.ts';
import { compareEntry, newId, Trash } from '../storage/trash/trash.ts';

/** Keeps a copy of a session in the trash, unless today's copy of it is there already. Returns the entry's id. */
export async function backUp({ places, config }: Workspace, { row }: Found): Promise<string> {
  const trash = new Trash(places);
  const owned = await ownedDataOf(row);
  return trash.locked(async () => {
    const last = trash.entries().find(({ session, store }) => session === row.id && store === row.instance.dir);
    const isCurrent =
      last && Math.abs(Date.now() - last.created) < DAY && last.bytes === owned.bytes && compareEntry(last) === 'same';
    return isCurrent
      ? last.id
      : (
          await trash.save(
            { ...labelFor(row), batch: newId(), reason: 'backup', needs: [], days: config.trashDays },
            owned,
          )
        ).id;
  });
}

/** The new session may read its document again for as long as it runs. */
const KEPT_FOR = 7 * DAY;

/** Saves the document where only the user can read it, and says how to start `target` on it. */
export async function planHandoff(
  workspace: Workspace,
  { row }: Found,
  document: string,
  target: Instance,
  chosenDirectory?: string,
): Promise<Invocation> {
  const cwd = await startingDirectory(row, chosenDirectory);
  const root = `${workspace.places.cache}/handoffs`;
  // A folder of its own, since an agent may be given leave to read the whole of it.
  const folder = `${root}/${randomHex(12)}`;
  const file = `${folder}/handoff.md`;
  const prompt = (reference?: string): string =>
    `This session continues one from ${row.instance.name}. Read its record, say briefly where the work stands, and wait for me. ` +
    (reference ? `The record is ${reference}` : `To read the record, run: cat ${quote(file)}`);
  const command = target.handler.start?.({ file, prompt });
  if (!command)
    throw new Failure(`${target.name} takes no first prompt: save the document to a file, and mention that there`);

  for (const old of existsSync(root) ? readdirSync(root).map((name) => `${root}/${name}`) : []) {
    if (Date.now() - statSync(old).mtimeMs > KEPT_FOR) rmSync(old, { recursive: true, force: true });
  }
  makePrivateDirectory(folder);
  writeFileSync(file, document, { mode: PRIVATE_FILE });
  return invocationOf(target, command, cwd);
}
