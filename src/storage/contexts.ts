// What agents have told `statusline` of their sessions' context. A note that is lost comes again with the next line.

import { existsSync } from 'node:fs';
import type { Places } from '../config/places.ts';
import { readOptionalObject } from '../kit/files.ts';
import { asNumber, asObjects, asText } from '../kit/json.ts';
import { writeAtomically } from '../platform/writing.ts';

export interface ContextNote {
  session: string;
  time: number;
  model: string | null;
  tokens: number | null;
  window: number | null;
}

const MOST_NOTES = 200;

const fileIn = ({ state }: Places): string => `${state}/contexts.json`;

/** By session, oldest first. */
export function notedContexts(places: Places): Map<string, ContextNote> {
  const stored = existsSync(fileIn(places)) ? asObjects(readOptionalObject(fileIn(places)).notes) : [];
  const notes = stored.map(({ session, time, model, tokens, window }) => ({
    session: asText(session) ?? '',
    time: asNumber(time) ?? 0,
    model: asText(model) ?? null,
    tokens: asNumber(tokens) ?? null,
    window: asNumber(window) ?? null,
  }));
  return new Map(notes.map((note) => [note.session, note]));
}

export function noteContext(places: Places, note: ContextNote): void {
  const others = [...notedContexts(places).values()].filter(({ session }) => session !== note.session);
  writeAtomically(fileIn(places), JSON.stringify({ notes: [...others, note].slice(-MOST_NOTES) }), { durable: false });
}
