// Agents sweep their own stores, so a pinned session has a copy in a second trash, where nothing expires.

import { eventsOf } from '../../history/conversation.ts';
import { type Inventory, takeInventory } from '../../inventory/inventory.ts';
import { labelOf, type Row } from '../../inventory/row.ts';
import { strictStoreOf } from '../../inventory/store.ts';
import { transcriptsOf } from '../../inventory/transcripts.ts';
import type { Workspace } from '../../inventory/workspace.ts';
import { readOptionalObject } from '../../kit/files.ts';
import type { Dependency } from '../../kit/handler.ts';
import { newHash } from '../../kit/hash.ts';
import { asTexts } from '../../kit/json.ts';
import { closeReaders } from '../../kit/sqlite.ts';
import { groupBy } from '../../model/collections.ts';
import { errorMessage, type Problem } from '../../model/errors.ts';
import { writeAtomically } from '../../system/writing.ts';
import { isStored, type StoredRow } from '../batch.ts';
import { holdingsOf, labelFor } from '../holdings.ts';
import type { Entry, Holdings } from '../trash/entry.ts';
import { newId, Trash } from '../trash/trash.ts';

export const pinnedCopies = (dataDir: string): Trash => new Trash(dataDir, 'pinned');

export function isCopyOf({ session, store }: Entry, { id, instance }: Row): boolean {
  return session === id && store === instance.dir;
}

/** Says which state of the session a copy is of, and which prompts that had. */
const notePath = (entryDir: string): string => `${entryDir}/pin.json`;
const digest = (value: unknown): string => newHash().update(JSON.stringify(value)).digest('base64url');

function stateOf({ session }: StoredRow, { files, bytes }: Holdings): string {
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

async function refreshCopy(copies: Trash, known: readonly Entry[], row: StoredRow, needs: string[]): Promise<void> {
  const holdings = await holdingsOf(row);
  const state = stateOf(row, holdings);
  const isCurrent = (entry: Entry): boolean =>
    isCopyOf(entry, row) && readOptionalObject(notePath(entry.dir)).state === state;
  if (known.some(isCurrent)) return;
  await copies.locked(async () => {
    copies.clearLitter();
    const earlier = copies.entries().filter((entry) => isCopyOf(entry, row));
    if (earlier.some(isCurrent)) return;
    closeReaders();
    const copy = await copies.save(
      { ...labelFor(row), batch: newId(), reason: 'backup', needs },
      holdings,
      (dir): undefined => {
        writeAtomically(notePath(dir), JSON.stringify({ state, prompts: [...promptsOf(row)] }), { durable: true });
      },
    );
    for (const old of earlier) if (holdsAllOf(old, copy)) copies.destroy(old);
  });
}

/** Copies each pinned session that has changed, and those whose history it continues. Returns what went wrong. */
export async function refreshCopies({ places }: Workspace, { rows }: Inventory): Promise<Problem[]> {
  const problems: Problem[] = [];
  const pinned = rows.filter(isStored).filter((row) => row.pinned);
  const copies = pinnedCopies(places.data);
  const known = pinned.length > 0 ? copies.entries(problems) : [];
  for (const [instance, own] of groupBy(pinned, (row) => row.instance)) {
    const neighbours = rows.filter(isStored).filter((row) => row.instance === instance);
    const sessions = neighbours.map(({ session }) => session);
    let dependencies: readonly Dependency[] | undefined;
    const wanted = new Set(own);
    for (const row of wanted) {
      try {
        dependencies ??= (await instance.handler.dependencies?.(sessions, strictStoreOf(instance))) ?? [];
        const needs = dependencies.filter(({ session }) => session === row.id).map((dependency) => dependency.needs);
        for (const base of neighbours) if (needs.includes(base.session.id)) wanted.add(base);
        await refreshCopy(copies, known, row, needs);
      } catch (error) {
        const message = `cannot keep a copy of the pinned session ${labelOf(row)}: ${errorMessage(error)}`;
        problems.push({ agent: instance.name, message, incomplete: true });
      }
    }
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
  const placeOf = (entry: Entry): string | undefined => rows.find((row) => isCopyOf(entry, row))?.session?.source.path;
  const pathsOf = ({ files, rows }: Entry): (string | undefined)[] => [
    ...files.map(({ path }) => path),
    ...rows.map(({ database }) => database),
  ];
  entries.sort((a, b) => b.bytes - a.bytes);
  return {
    ofLost: entries.filter((entry) => placeOf(entry) === undefined),
    ofPresent: entries.filter((entry) => pathsOf(entry).includes(placeOf(entry))),
  };
}
