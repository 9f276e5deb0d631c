// Writes what opening a session needs first: a backup before a resume, a fork's copy, or the document of a handoff.

import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { quote } from 'shlex';
import { type Invocation, invocationOf, requireLaunch } from '../config/commands.ts';
import type { Instance } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import { labelFor, ownedDataOf } from '../inventory/owned.ts';
import { labelOf } from '../inventory/row.ts';
import { unique } from '../model/collections.ts';
import { Failure } from '../model/errors.ts';
import { DAY, MINUTE } from '../model/time.ts';
import { platform } from '../platform/index.ts';
import { makePrivateDirectory, PRIVATE_FILE, randomHex } from '../platform/writing.ts';
import { directReader, type Found, findOne } from '../queries/reader.ts';
import { planResume, pruningNotice, resumeThroughAgentps, startingDirectory } from '../queries/resume.ts';
import { planFork, restricted, type Starting } from '../queries/start.ts';
import { writeStart } from '../storage/starts.ts';
import { compareEntry, newId, Trash } from '../storage/trash/trash.ts';
import { withoutOwnSession } from './start.ts';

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

export interface Prepared extends Starting {
  /** Of the backup, where one was kept. */
  trashId: string | null;
}

interface Manner {
  /** In the place of the recorded one. */
  directory?: string;
  /** For a resume: arguments that narrow what the agent may do. */
  restrictions?: readonly string[];
  /** For a fork. */
  name?: string;
  /** True where the command is only to be shown. */
  isPrinted?: boolean;
}

async function withBackup(
  workspace: Workspace,
  found: Found,
  isNeeded: boolean | undefined,
  starting: Starting,
): Promise<Prepared> {
  if (!isNeeded) return { ...starting, trashId: null };
  const warnings = [...(starting.warnings ?? []), pruningNotice(found)];
  return { ...starting, warnings, trashId: await backUp(workspace, found) };
}

export async function prepareResume(
  workspace: Workspace,
  found: Found,
  { directory, restrictions = [] }: Manner = {},
): Promise<Prepared> {
  const { row, invocation, warnings, needsBackup, isCopy } = await planResume(found, directory);
  return withBackup(workspace, found, needsBackup, {
    instance: row.instance,
    // A command that joins a running session cannot change what that may do.
    invocation: row.live ? invocation : restricted(invocation, restrictions),
    warnings,
    resumes: { row, restrictions },
    ...(isCopy && { parent: row.id ?? undefined }),
  });
}

export async function prepareFork(workspace: Workspace, found: Found, manner: Manner = {}): Promise<Prepared> {
  const { instance, id } = found.row;
  const { how, cwd, restrictions } = await planFork(workspace, found, manner);
  const given = { instance, name: manner.name, parent: id ?? undefined };
  if (!('copy' in how)) {
    const invocation = invocationOf(instance, restricted(how, restrictions), cwd);
    const warnings = how.warning ? [how.warning] : [];
    return withBackup(workspace, found, how.mayPrune, { ...given, invocation, warnings, session: how.session });
  }
  if (manner.isPrinted) {
    const { args, ...own } = resumeThroughAgentps(workspace, found);
    const invocation = { ...own, args: [...args, '--fork', ...(manner.directory ? ['--in', cwd] : [])] };
    return { instance, invocation, trashId: null };
  }

  const copy = invocationOf(instance, how.copy, cwd);
  const launch = requireLaunch({ ...copy, env: { ...withoutOwnSession(workspace), ...copy.env } });
  // A service that the command starts would keep a pipe open.
  const output = await platform.run(launch, { timeout: MINUTE, filesIn: workspace.places.cache });
  const session = output.ok ? how.idIn(output.stdout) : undefined;
  if (!session || session === id)
    throw new Failure(
      `${instance.name} did not fork ${labelOf(found.row)}: ${output.ok ? 'it named no new session' : output.complaint}`,
    );
  const reader = directReader({ ...workspace, instances: unique([...workspace.instances, instance]) });
  const fork = await findOne(reader, { kind: 'id', typed: session, id: session, instance: instance.name });
  return { ...(await prepareResume(workspace, fork, { directory: cwd, restrictions })), ...given, session };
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
  const key = randomHex(12);
  const folder = `${root}/${key}`;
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
  // The first prompt names the folder, and so tells which session this became, however and whenever it is started.
  const [handler, store, parent] = [target.handler.name, target.dir, row.id ?? undefined];
  writeStart(workspace.places.state, { key, handler, store, cwd, time: Date.now(), parent, mark: key, others: [] });
  return invocationOf(target, command, cwd);
}
