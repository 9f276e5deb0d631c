// Keeps the copies of pinned sessions up to date, and says which of them can be restored.

import { strictStoreOf } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import { eventsOf, transcriptsOf } from '../inventory/conversation.ts';
import { type Inventory, takeInventory } from '../inventory/inventory.ts';
import { labelFor, ownedDataOf } from '../inventory/owned.ts';
import { isStored, labelOf, type Row, type StoredRow } from '../inventory/row.ts';
import { readOptionalObject } from '../kit/files.ts';
import { newHash } from '../kit/hash.ts';
import { asTexts } from '../kit/json.ts';
import { closeReaders } from '../kit/sqlite.ts';
import { groupBy } from '../model/collections.ts';
import { errorMessage, type Problem } from '../model/errors.ts';
import type { Progress } from '../model/plan.ts';
import { lastingId } from '../model/session.ts';
import { writeAtomically } from '../platform/writing.ts';
import { type Entry, type OwnedData, sessionKey } from '../storage/trash/entry.ts';
import { newId, pinnedCopies, type Trash } from '../storage/trash/trash.ts';
import { pathsOf } from './recover.ts';

/** A copy is of one conversation, and not of another that has got its id since. */
const keyOfCopy = ({ store, session, birth }: Pick<Entry, 'store' | 'session' | 'birth'>): string =>
  sessionKey({ store, session: lastingId(session, birth) });
const keyOfRow = (row: Row): string => keyOfCopy(labelFor(row));

/** Says which state of the session a copy is of, and which prompts that had. */
const notePath = (entryDir: string): string => `${entryDir}/pin.json`;
const digest = (value: unknown): string => newHash().update(JSON.stringify(value)).digest('base64url');

function stateOf({ session }: StoredRow, { files, bytes }: OwnedData): string {
  const stamps = [session, ...session.subagents].map(({ source }) => source.stamp);
  return digest([stamps, files.map(({ path }) => path), bytes]);
}

function promptsOf(row: StoredRow): Set<string> {
  const prompts = new Set<string>();
  for (const event of eventsOf(row, transcriptsOf(row.instance, row.session, strictStoreOf(row.instance)), false)) {
    if (event.type === 'prompt') prompts.add(digest([event.time, event.text]).slice(0, 12));
  }
  return prompts;
}

/** An agent can make a removed transcript anew, with only the later turns. Such a copy is kept beside the old one. */
function holdsAllOf(old: Entry, copy: Entry): boolean {
  const [before, now] = [old, copy].map(({ dir }) => readOptionalObject(notePath(dir)).prompts);
  const present = new Set(asTexts(now));
  return copy.bytes >= old.bytes && Array.isArray(before) && asTexts(before).every((prompt) => present.has(prompt));
}

interface Copying {
  row: StoredRow;
  needs: string[];
}

/** The pinned sessions, and those whose history they continue. */
async function wantedCopies(rows: readonly StoredRow[], fail: (row: Row, error: unknown) => void): Promise<Copying[]> {
  const wanted: Copying[] = [];
  for (const [instance, neighbours] of groupBy(rows, (row) => row.instance)) {
    const own = new Set(neighbours.filter(({ pinned }) => pinned));
    if (own.size === 0) continue;
    try {
      const sessions = neighbours.map(({ session }) => session);
      const dependencies = (await instance.handler.dependencies?.(sessions, strictStoreOf(instance))) ?? [];
      const basesOf = groupBy(dependencies, ({ session }) => session);
      const byId = groupBy(neighbours, ({ session }) => session.id);
      for (const row of own) {
        const needs = (basesOf.get(row.session.id) ?? []).map((dependency) => dependency.needs);
        for (const base of needs.flatMap((id) => byId.get(id) ?? [])) own.add(base);
        wanted.push({ row, needs });
      }
    } catch (error) {
      for (const row of own) fail(row, error);
    }
  }
  return wanted;
}

const isOfState = (state: string, copies: readonly Entry[] = []): boolean =>
  copies.some(({ dir }) => readOptionalObject(notePath(dir)).state === state);

async function refreshCopy(copies: Trash, { row, needs }: Copying, earlier: readonly Entry[] = []): Promise<void> {
  const owned = await ownedDataOf(row);
  const state = stateOf(row, owned);
  if (isOfState(state, earlier)) return;
  closeReaders();
  const copy = await copies.save(
    { ...labelFor(row), batch: newId(), reason: 'backup', needs },
    owned,
    (dir): undefined => {
      writeAtomically(notePath(dir), JSON.stringify({ state, prompts: [...promptsOf(row)] }), { durable: true });
    },
  );
  for (const old of earlier) if (holdsAllOf(old, copy)) copies.destroy(old);
}

/** Copies each pinned session that has changed, and those whose history it continues. Returns what went wrong. */
export async function refreshCopies(
  { places }: Workspace,
  { rows }: Inventory,
  progress?: Progress,
): Promise<Problem[]> {
  const problems: Problem[] = [];
  if (!rows.some(({ pinned }) => pinned)) return problems;
  const fail = (row: Row, error: unknown): void => {
    const message = `cannot keep a copy of the pinned session ${labelOf(row)}: ${errorMessage(error)}`;
    problems.push({ agent: row.instance.name, message, incomplete: true });
  };
  const copies = pinnedCopies(places.data);
  const known = groupBy(copies.entries(problems), keyOfCopy);
  const stale: Copying[] = [];
  for (const copying of await wantedCopies(rows.filter(isStored), fail)) {
    const { row } = copying;
    try {
      if (!isOfState(stateOf(row, await ownedDataOf(row)), known.get(keyOfRow(row)))) stale.push(copying);
    } catch (error) {
      fail(row, error);
    }
  }
  if (stale.length === 0) return problems;
  try {
    await copies.locked(async () => {
      copies.removeHalfMade();
      const current = groupBy(copies.entries(), keyOfCopy);
      for (const [at, copying] of stale.entries()) {
        progress?.(at, stale.length);
        await refreshCopy(copies, copying, current.get(keyOfRow(copying.row))).catch((error) =>
          fail(copying.row, error),
        );
      }
    });
  } catch (error) {
    for (const { row } of stale) fail(row, error);
  }
  return problems;
}

export interface Copies {
  /** Of sessions that have gone from their stores, the fullest first. */
  ofLost: Entry[];
  /** Of sessions that are still where they were copied from. */
  ofPresent: Entry[];
}

export const NO_COPIES: Copies = { ofLost: [], ofPresent: [] };

/** The copy of a session that has moved since is left out, since it would come back as a double. */
export async function restorableCopies(workspace: Workspace): Promise<Copies> {
  const entries = pinnedCopies(workspace.places.data).entries();
  if (entries.length === 0) return NO_COPIES;
  const { rows } = await takeInventory(workspace);
  const byKey = groupBy(rows, keyOfRow);
  const placeOf = (entry: Entry): string | undefined => byKey.get(keyOfCopy(entry))?.[0].session?.source.path;
  entries.sort((a, b) => b.bytes - a.bytes);
  return {
    ofLost: entries.filter((entry) => placeOf(entry) === undefined),
    ofPresent: entries.filter((entry) => pathsOf(entry).includes(placeOf(entry) ?? '')),
  };
}
