// What the terminal interface gives away: its title, and in 2.x its tabs.
import { type Agent, asObject, asObjects, readOptionalObject } from '../../src/kit/index.ts';
import type { OpencodeSource } from './database.ts';
import { isHeadless } from './processes.ts';

const TITLE_PREFIX = 'OC | ';
const UNTITLED = 'OpenCode';

/** A headless run sets no title, so that its terminal's may be left from an earlier program. */
const titleOf = (agent: Agent): string => (isHeadless(agent) ? '' : (agent.title ?? ''));

export const showsTitle = (agent: Agent): boolean => titleOf(agent).startsWith(TITLE_PREFIX);

/** It is on its home screen, or in a session that has no title yet. */
export const showsUntitled = (agent: Agent): boolean => titleOf(agent) === UNTITLED;

/** opencode shows the first 37 characters of a title that is longer than 40. A title not its own rules nothing out. */
export function fitsTitle({ known }: OpencodeSource, agent: Agent): boolean {
  if (showsUntitled(agent)) return known?.title === undefined;
  if (!showsTitle(agent)) return true;
  const shown = titleOf(agent).slice(TITLE_PREFIX.length);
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
