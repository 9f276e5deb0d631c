// Shows what `revive` would open.

import type { Revival } from '../actions/revive.ts';
import { abbreviateHome } from '../model/paths.ts';
import { shortId } from '../model/session.ts';
import { type Heading, type TableOptions, tableLines } from './table.ts';

const HEADINGS: Heading[] = [
  { name: 'AGENT' },
  { name: 'SESSION' },
  { name: 'WINDOW' },
  { name: 'NOTE' },
  { name: 'CWD', keep: 'end' },
  { name: 'TITLE', keep: 'start' },
];

export function revivalLines(revivals: readonly Revival[], home: string, options: TableOptions): string[] {
  const rows = revivals.map(({ agent, session, sighting, isCut, cwd, title }) => [
    agent,
    session && shortId(session),
    sighting?.tmux ? `${sighting.tmux.session}:${sighting.tmux.window}` : null,
    [!sighting && 'inferred', isCut && 'turn cut'].filter(Boolean).join(', ') || null,
    cwd && abbreviateHome(cwd, home),
    title,
  ]);
  return tableLines(HEADINGS, rows, options);
}
