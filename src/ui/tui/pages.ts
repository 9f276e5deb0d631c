// Reading pages for the viewer.

import { setImmediate as turn } from 'node:timers/promises';
import type { Monitor } from '../../queries/monitor.ts';
import { styledLines } from '../../view/transcript.ts';
import type { Page, PageRequest } from './state.ts';
import { mentions } from './viewer.ts';

/** Keys get their turn between stretches. A search goes on from the other end, and gives up where it began. */
export async function readPage(
  request: PageRequest,
  monitor: Pick<Monitor, 'pagesOf'>,
  dateFormat: string,
  isWanted: () => boolean,
): Promise<Page | null> {
  const { row, direction, sought, joins } = request;
  const pages = monitor.pagesOf(row);
  const { total } = pages;
  const isLater = direction === 'later';
  const origin = Math.min(request.edge, total);
  let [edge, hasWrapped] = [origin, false];
  for (await turn(); isWanted(); await turn()) {
    if (hasWrapped && (isLater ? edge >= origin : edge <= origin)) break;
    const stretch = pages.beside(edge, direction);
    if (!stretch) {
      if (!sought || hasWrapped) break;
      [edge, hasWrapped] = [isLater ? 0 : total, true];
      continue;
    }
    const { from, to, steps } = stretch;
    const lines = steps.flatMap((step) => styledLines(step, dateFormat));
    if (sought && lines.some(({ text }) => mentions(text, sought))) return { from, to, total, lines };
    if (!sought && lines.length > 0) return { from: Math.min(from, origin), to: Math.max(to, origin), total, lines };
    edge = isLater ? to : from;
  }
  // A page without lines tells the viewer that it has all that there is on that side.
  return joins ? { from: Math.min(edge, origin), to: Math.max(edge, origin), total, lines: [] } : null;
}
