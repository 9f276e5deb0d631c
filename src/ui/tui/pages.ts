// Reading pages for the viewer.
import { setImmediate as turn } from 'node:timers/promises';
import { TranscriptPages } from '../../queries/pages.ts';
import { styledLines } from '../../view/transcript.ts';
import type { Page, PageRequest } from './state.ts';
import { mentions } from './viewer.ts';

/** Keys get their turn between stretches. A search goes on from the other end, and gives up where it began. */
export async function readPage(
  request: PageRequest,
  dateFormat: string,
  isWanted: () => boolean,
): Promise<Page | null> {
  const { row, direction, sought, joins } = request;
  const stretches = new TranscriptPages(row);
  const { total } = stretches;
  const isLater = direction === 'later';
  const origin = Math.min(request.edge, total);
  let [edge, hasWrapped] = [origin, false];
  for (await turn(); isWanted(); await turn()) {
    if (hasWrapped && (isLater ? edge >= origin : edge <= origin)) break;
    const stretch = stretches.beside(edge, direction);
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
