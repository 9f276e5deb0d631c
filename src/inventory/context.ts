// Fills in the context window of a session whose transcript does not have it.

import type { Places } from '../config/places.ts';
import { plainModel } from '../model/models.ts';
import { notedContexts } from '../storage/contexts.ts';
import { listedWindows } from '../storage/prices/windows.ts';
import type { Row } from './row.ts';

/** What the agent told `statusline` comes first, then its transcript, then the price list. */
export async function applyContexts(rows: readonly Row[], places: Places): Promise<void> {
  const models = new Set<string>();
  for (const { session } of rows) if (session?.model && session.contextWindow === null) models.add(session.model);
  const [listed, notes] = [await listedWindows(places, models), notedContexts(places)];
  for (const { session } of rows) {
    if (!session) continue;
    const note = notes.get(session.id);
    const isFresh = note !== undefined && note.time >= session.lastUsed;
    if (isFresh) session.contextTokens = note.tokens ?? session.contextTokens;
    const told =
      note && (isFresh || plainModel(note.model ?? '') === plainModel(session.model ?? '')) ? note.window : null;
    const usual = listed.get(session.model) ?? null;
    // A conversation that is larger than the listed window has a larger one, of which we know nothing.
    session.contextWindow =
      told ?? session.contextWindow ?? ((session.contextTokens ?? 0) > (usual ?? 0) ? null : usual);
  }
}
