import type { Theme } from './theme.ts';

const LEVELS = { unicode: ' ▁▂▃▄▅▆▇█', ascii: ' .:-=+*#@' };
const EIGHTHS = ' ▏▎▍▌▋▊▉';

/** Any count above none shows. */
export function sparkline(counts: readonly number[], { unicode }: Theme): string {
  const levels = unicode ? LEVELS.unicode : LEVELS.ascii;
  const most = Math.max(1, ...counts);
  return counts.map((count) => levels[Math.ceil((count / most) * (levels.length - 1))]).join('');
}

/** `share` is from 0 to 1. */
export function bar(share: number, width: number, { unicode }: Theme): string {
  if (!unicode) return '#'.repeat(Math.ceil(share * width));
  const eighths = Math.ceil(share * width * 8);
  return ('█'.repeat(Math.floor(eighths / 8)) + EIGHTHS[eighths % 8]).trimEnd();
}
