// Does ahead of time what the next search would. On request it first copies conversations from an agent's server into
// our own cache.

import { utimesSync } from 'node:fs';
import { basename } from 'node:path';
import { invocationOf, requireLaunch } from '../config/commands.ts';
import { type Instance, storeOf } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import { takeInventory } from '../inventory/inventory.ts';
import { isObject, parseJson } from '../kit/json.ts';
import { errorMessage, Failure, type Problem } from '../model/errors.ts';
import type { Progress } from '../model/plan.ts';
import { redact } from '../model/redact.ts';
import { cleanText } from '../model/text.ts';
import { MINUTE } from '../model/time.ts';
import { platform } from '../platform/index.ts';
import { writeAtomically } from '../platform/writing.ts';
import { withIndex } from '../queries/indexed.ts';
import type { Answer } from '../queries/reader.ts';
import { refreshCopies } from './pin-copies.ts';

const PATIENCE = MINUTE;

export interface IndexUpdate {
  sessions: number;
  transcripts: number;
  read: number;
  fetched: number | null;
}

export async function updateIndex(
  workspace: Workspace,
  { rebuild, fetchFrom, progress }: { rebuild: boolean; fetchFrom?: Instance; progress?: Progress },
): Promise<Answer<IndexUpdate>> {
  const problems: Problem[] = [];
  const fetched = fetchFrom ? await fetchChanged(fetchFrom, problems) : null;
  const inventory = await takeInventory(workspace, { listing: true });
  problems.push(...(await refreshCopies(workspace, inventory)));
  const onUnusable = (error: unknown): never => {
    throw new Failure(`cannot write the index in ${workspace.places.cache}: ${errorMessage(error)}`);
  };
  const value = await withIndex(workspace, inventory, { progress, onUnusable, rebuild }, ({ owners, read }) => ({
    sessions: new Set(owners.values()).size,
    transcripts: owners.size,
    read,
    fetched,
  }));
  return { value, problems: [...problems, ...inventory.problems], unmatched: [] };
}

/** Resolves to how many conversations were fetched. One that fails is added to `problems`, and keeps its old copy. */
async function fetchChanged(instance: Instance, problems: Problem[]): Promise<number> {
  const { handler, name: agent } = instance;
  if (!handler.fetches)
    throw new Failure(
      `${agent} keeps its conversations on this machine, so there is nothing to fetch: leave out --fetch`,
    );
  const store = storeOf(instance, problems);
  let fetched = 0;
  // One at a time, to go easy on the server.
  for (const { command, name } of handler.fetches(await handler.discover(store, () => true), store)) {
    const launch = requireLaunch(invocationOf(instance, command));
    try {
      const began = new Date();
      const { ok, stdout, complaint } = await platform.run(launch, { timeout: PATIENCE, filesIn: store.fetchDir });
      if (!ok) throw new Error(complaint);
      const document = parseJson(stdout);
      if (!isObject(document)) throw new Error('what it printed is not a JSON object');
      const path = `${store.fetchDir}/${basename(name)}`;
      writeAtomically(path, JSON.stringify(withoutSecrets(document)), { durable: false });
      // What changed while it was being fetched must count as newer than this copy.
      utimesSync(path, began, began);
      fetched++;
    } catch (error) {
      const message = `${[command.program, ...command.args].join(' ')} failed: ${cleanText(errorMessage(error))}`;
      problems.push({ agent, message, incomplete: true });
    }
  }
  return fetched;
}

/** Goes string by string, since a pattern that ran over the document's text could take its quotes and brackets too. */
function withoutSecrets(value: unknown, key = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutSecrets(item, key));
  if (isObject(value))
    return Object.fromEntries(
      Object.entries(value).map(([name, item]) => [cleanText(name), withoutSecrets(item, name)]),
    );
  if (typeof value !== 'string') return value;
  return namesSecret(key) ? '[redacted]' : cleanText(value);
}

/** Some secrets are known only by the name that they stand under, as in {"password": "…"}. */
function namesSecret(key: string): boolean {
  return [`${key}=anything`, `${key}: Basic anything`].some((setting) => redact(setting) !== setting);
}
