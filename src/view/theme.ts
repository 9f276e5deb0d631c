// Colours and symbols, and the small charts that are drawn with them.
import type { ChalkInstance } from 'chalk';

export interface Theme {
  /** Only the sixteen colours that a terminal's own scheme chooses, so that light and dark both read well. */
  paint: ChalkInstance;
  unicode: boolean;
  ellipsis: string;
  rule: string;
}

export function themeFor(isTerminal: boolean): Theme {
  // Loading chalk sets up the terminal's streams, which a command that prints JSON can do without.
  const { Chalk }: typeof import('chalk') = require('chalk');
  const { NO_COLOR, TERM, LC_ALL, LC_CTYPE, LANG } = process.env;
  const unicode = /utf-?8/i.test(LC_ALL || LC_CTYPE || LANG || '');
  return {
    paint: new Chalk({ level: isTerminal && !NO_COLOR && TERM !== 'dumb' ? 1 : 0 }),
    unicode,
    ellipsis: unicode ? '…' : '..',
    rule: unicode ? '─' : '-',
  };
}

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
