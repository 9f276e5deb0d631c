// Small notes on running agents, a file for each: when the user last saw a session, what was last answered in a
// pane, and which requests to send a prompt have been taken up. Losing one costs no conversation.
import { readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import type { Places } from '../config/places.ts';
import { readOptionalObject } from '../kit/files.ts';
import { asNumber, asText } from '../kit/json.ts';
import { errorCode } from '../model/errors.ts';
import { quickHash } from '../model/text.ts';
import { DAY } from '../model/time.ts';
import type { Pane } from '../platform/tmux.ts';
import { makePrivateDirectory, PRIVATE_FILE, writeAtomically } from '../platform/writing.ts';

const SEEN_KEPT_FOR = 90 * DAY;
const REQUESTS_KEPT_FOR = 30 * DAY;

function dropOld(folder: string, keptFor: number): void {
  for (const path of readdirSync(folder).map((name) => `${folder}/${name}`)) {
    if (Date.now() - statSync(path).mtimeMs > keptFor) rmSync(path);
  }
}

const seenFile = ({ state }: Places, key: string): string => `${state}/seen/${quickHash(key).toString(16)}.json`;

export function lastSeen(places: Places, key: string): number {
  const note = readOptionalObject(seenFile(places, key));
  return (note.key === key && asNumber(note.time)) || 0;
}

export function noteSeen(places: Places, key: string): void {
  try {
    writeAtomically(seenFile(places, key), JSON.stringify({ key, time: Date.now() }), { durable: false });
    dropOld(`${places.state}/seen`, SEEN_KEPT_FOR);
  } catch {
    // It then stays unseen, which is no reason for a listing to fail.
  }
}

/** False if a request with this name has been noted before, by any agentps. */
export function noteRequest({ state }: Places, name: string): boolean {
  const folder = `${state}/requests`;
  makePrivateDirectory(folder);
  dropOld(folder, REQUESTS_KEPT_FOR);
  try {
    writeFileSync(`${folder}/${name}`, '', { flag: 'wx', mode: PRIVATE_FILE });
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return false;
    throw error;
  }
}

/** Also holds the pane's lock. A new server counts its panes from 0 again, so these folders stay few. */
export function paneFolder({ state }: Places, { id, server }: Pane): string {
  return `${state}/panes/${quickHash(server.socket).toString(16)}-${id.slice(1)}`;
}

/** The last question that a key was pressed for. */
export interface LastAnswer {
  /** What its id was made from. */
  question: string;
  /** How many like it have been answered in a row. */
  count: number;
  /** True from just before the key until its effect has been looked for. */
  isOpen: boolean;
}

export function lastAnswered(places: Places, pane: Pane): LastAnswer {
  const { question, count, isOpen } = readOptionalObject(`${paneFolder(places, pane)}/answered.json`);
  return { question: asText(question) ?? '', count: asNumber(count) ?? 0, isOpen: isOpen === true };
}

export function noteAnswered(places: Places, pane: Pane, answered: LastAnswer): void {
  writeAtomically(`${paneFolder(places, pane)}/answered.json`, JSON.stringify(answered), { durable: false });
}
