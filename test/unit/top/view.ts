// The view without a terminal: made-up rows go in, and lines and effects come out.
import { stripVTControlCharacters } from 'node:util';
import { Chalk } from 'chalk';
import { liveAndPast } from '../../../src/queries/monitor.ts';
import { draw } from '../../../src/ui/tui/draw.ts';
import { blankState } from '../../../src/ui/tui/state.ts';
import { update } from '../../../src/ui/tui/update.ts';

export const NOW = Date.UTC(2026, 0, 15, 12);

export function row(
  title,
  {
    status,
    minutes = 5,
    cwd = '/home/dev/app',
    gone = false,
    pid = 4242,
    question = null,
    isUnseen = false,
    ...rest
  } = {},
) {
  const id = `id-${title.replace(/\W/g, '').padEnd(8, '0')}`;
  const process = { pids: [pid], state: 'S', started: NOW - 3_600_000, rssBytes: 100 * 2 ** 20 };
  return {
    key: id,
    agent: 'claude',
    id,
    lastUsed: NOW - minutes * 60_000,
    stamp: '1',
    title,
    cwd,
    cwdMissing: gone,
    repo: null,
    user: null,
    live: status
      ? { status, ...process, question, isUnseen, where: 'tmux:work:1.0', pane: 'work:1.0', canJoin: false }
      : null,
    ...rest,
  };
}

const AGENTS = [
  { name: 'claude', handler: { begin: () => {} } },
  { name: 'codex', handler: {} },
];

export class View {
  /** The view's clock. A test moves it on. */
  now = NOW;

  constructor(rows, { columns = 80, height = 24, unicode = true, level = 1, hasWindows = false, ...snapshot } = {}) {
    const theme = { paint: new Chalk({ level }), unicode, ellipsis: unicode ? '…' : '..', rule: unicode ? '─' : '-' };
    const settings = {
      theme,
      home: '/home/dev',
      dateFormat: '%F %R',
      successors: AGENTS,
      installed: AGENTS,
      cwd: '/home/dev',
      hasWindows,
    };
    this.state = blankState(settings, { columns, rows: height }, 'date');
    this.refresh(rows, snapshot);
  }

  /** Returns the effects. */
  send(message) {
    const { state, effects } = update(this.state, message, this.now);
    this.state = state;
    return effects;
  }

  refresh(rows, snapshot) {
    return this.send({
      kind: 'snapshot',
      snapshot: { time: NOW, ...liveAndPast(rows), recent: new Map(), problems: [], ...snapshot },
    });
  }

  /** One key at a time, as a person types. */
  press(...keys) {
    return keys.flatMap((key) => this.send({ kind: 'keys', keys: [key] }));
  }

  get painted() {
    return draw(this.state);
  }

  get lines() {
    return this.painted.map((line) => stripVTControlCharacters(line).trimEnd());
  }

  get text() {
    return this.lines.join('\n');
  }

  get focused() {
    return this.lines.find((line) => line.startsWith('>'));
  }

  get status() {
    return this.lines.at(-2);
  }
}
