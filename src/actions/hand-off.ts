import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { quote } from 'shlex';
import type { Instance } from '../inventory/instances.ts';
import type { Row } from '../inventory/row.ts';
import type { Workspace } from '../inventory/workspace.ts';
import { Failure } from '../model/errors.ts';
import { DAY } from '../model/time.ts';
import { makePrivateDirectory, PRIVATE_FILE, randomHex } from '../system/writing.ts';
import { type Invocation, invocationOf } from './agent-programs.ts';
import { startingDirectory } from './open.ts';

/** The new session may read its document again for as long as it runs. */
const KEPT_FOR = 7 * DAY;

/** Saves the document where only the user can read it, and says how to start `target` on it. */
export async function planHandoff(
  workspace: Workspace,
  row: Row,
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
