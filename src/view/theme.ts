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
