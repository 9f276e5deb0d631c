// What the terminal interface gives away: its title, and in 2.x its tabs.
import { type Agent, asObject, asObjects, readOptionalObject } from '../../src/kit/index.ts';
import type { OpencodeSource } from './database.ts';
import { isHeadless } from './processes.ts';
import type { Product } from './product.ts';

/** An agent, with what its terminal's title says. */
export interface Client extends Agent {
  /** The title of the session on its screen, perhaps cut short. */
  shownTitle: string | undefined;
  /** It is on its home screen, or in a session that has no title yet. */
  showsUntitled: boolean;
}

export function toClient({ titlePrefix, untitled }: Product, agent: Agent): Client {
  // A headless run sets no title, so that its terminal's may be left from an earlier program.
  const title = isHeadless(agent) ? '' : (agent.title ?? '');
  const shownTitle = title.startsWith(titlePrefix) ? title.slice(titlePrefix.length) : undefined;
  return { ...agent, shownTitle, showsUntitled: title === untitled };
}

/** opencode shows the first 37 characters of a title that is longer than 40. A title not its own rules nothing out. */
export function fitsTitle({ known }: OpencodeSource, { shownTitle: shown, showsUntitled }: Client): boolean {
  if (showsUntitled) return known?.title === undefined;
  if (!shown) return true;
  const title = known?.title ?? '';
  return title.length > 40 ? shown.replace(/(…|\.\.\.)$/, '') === title.slice(0, 37) : shown === title;
}

/** The sessions that have a tab in any 2.x terminal of this user. Those of headless runs get none. */
export function sessionsInTabs({ process }: Agent): unknown[] {
  const state = process.env('XDG_STATE_HOME') ?? `${process.env('HOME')}/.local/state`;
  const { global, cwd } = readOptionalObject(`${state}/opencode/latest/tui/tabs.json`);
  const strips = [global, ...Object.values(asObject(cwd))];
  return strips.flatMap((strip) => asObjects(asObject(strip).tabs)).map(({ sessionID }) => sessionID);
}
