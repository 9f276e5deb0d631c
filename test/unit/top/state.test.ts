import { stripVTControlCharacters } from 'node:util';
import { describe, expect, test } from 'vitest';
import { targetOfView } from '../../../src/actions/targets.ts';
import { KEYS } from '../../../src/ui/tui/keys.ts';
import { widthOf, wrap } from '../../../src/view/width.ts';
import { row, View } from './view.ts';

const blocked = row('Migrate', { status: 'blocked', minutes: 9, pid: 11 });
const working = row('Refactor', { status: 'working', minutes: 0, pid: 12, cwd: '/home/dev/web' });
const past = row('Changelog', { minutes: 60 });
const older = row('Benchmark', { minutes: 90, cwd: '/home/dev/api' });
const orphan = row('Spike', { cwd: '/home/dev/old', gone: true });
const ROWS = [past, orphan, working, older, blocked];
const wide = [row(`請求書の生成 ${'🎉'.repeat(50)}`, { cwd: '/home/dev/顧客/👨‍👩‍👧' }), row('Evil\x1b[2J\u202e^r%s')];
const planOf = (rows) => ({
  planned: rows.map((one) => targetOfView(one, true)),
  skipped: [],
  failed: [],
  problems: [],
});

describe('drawing', () => {
  test('the header counts, the rows come in the order of list, and the footer has the keys that apply', () => {
    const recent = new Map([[working.key, { counts: [0, 1, 8], doing: 'writing' }]]);
    const problems = [{ agent: 'codex', message: 'cannot read /x', incomplete: true }];
    const view = new View(ROWS, { columns: 160, recent, problems });
    expect(view.lines.slice(0, 9)).toEqual([
      '1 blocked  1 working  0 idle  200M memory  5 sessions',
      'codex failed (press !): cannot read /x',
      expect.stringMatching(/^ {2}AGENT .* RECENT .* TITLE$/),
      expect.stringMatching(/^> claude +11 .* blocked .* Migrate$/),
      expect.stringMatching(/ writing .* ·▁█ .* Refactor$/),
      expect.stringMatching(/^── not running ─+$/),
      expect.stringMatching(/ Changelog$/),
      expect.stringMatching(/ Benchmark$/),
      expect.stringMatching(/ ~\/old \(gone\) .* Spike$/),
    ]);
    expect(view.painted[8]).toContain('\x1b[2m');
    expect(view.lines.at(-1)).toMatch(/^Enter attach {2}\+ new {2}K stop {2}\/ filter .* \? help {2}q quit$/);
    view.press('END');
    expect(view.lines.at(-1)).toMatch(/^Enter resume {2}\+ new {2}d delete /);
  });

  test('every screen fills any size exactly, and holds no control but colours', () => {
    for (const keys of [[], ['TAB'], ['g', 'ENTER'], ['?'], ['H'], ['/', '請'], ['v'], ['u'], ['+'], ['y']]) {
      const question = {
        id: '1',
        tool: 'Evil\x1b[2J',
        text: wide[0].title.repeat(9),
        options: [{ key: '1', label: '\x1b[2J', means: 'yes' }],
      };
      const view = new View([row('Asks', { status: 'blocked', question }), ...ROWS, ...wide]);
      view.now += 1000;
      view.press(...keys);
      for (const [columns, rows] of [
        [1, 1],
        [2, 3],
        [20, 5],
        [79, 24],
        [80, 24],
        [141, 4],
        [200, 60],
      ]) {
        view.send({ kind: 'size', size: { columns, rows } });
        // biome-ignore lint/suspicious/noControlCharactersInRegex: colours are the one control allowed
        const lines = view.painted.map((line) => line.replace(/\x1b\[\d+m/g, ''));
        expect(lines.map(widthOf)).toEqual(Array(rows).fill(columns));
        expect(lines.join('')).not.toMatch(/[\p{Cc}\u202e]/u);
      }
    }
  });

  test('wide characters keep the columns in line', () => {
    const [, header, ...lines] = new View([past, ...wide]).lines;
    for (const line of lines.slice(0, 3))
      expect(widthOf(line.split(/ \w{8} {2}/)[0]) + 1).toBe(header.indexOf('SESSION'));
  });

  test('without colour or UTF-8 the cursor and the marks still show', () => {
    const recent = new Map([[working, { counts: [0, 1, 8], doing: null }]]);
    const view = new View(ROWS, { columns: 160, unicode: false, level: 0, recent });
    view.press('SPACE', 'g', 'j', 'ENTER', 'TAB');
    expect(view.painted.join('')).toMatch(/^[ -~]+$/);
    expect(view.lines[2]).toMatch(/^ \.\+ ~\/app {2}2 sessions, 1 blocked/);
    expect(view.focused).toMatch(/^> - ~\/web/);
  });

  test('help has every key of the table and the viewer', () => {
    const view = new View(ROWS, { height: 60 });
    view.press('?');
    for (const { help } of KEYS.filter(({ contexts }) => contexts.includes('table') || contexts.includes('viewer')))
      expect(view.text).toContain(help);
  });

  test('wrapping loses nothing', () => {
    const text = `Some words, ${'x'.repeat(45)} 請求書の生成を直してください 👨‍👩‍👧`;
    const lines = wrap(text, 11);
    expect(Math.max(...lines.map(widthOf))).toBe(11);
    expect(lines.join('').replaceAll(' ', '')).toBe(stripVTControlCharacters(text).replaceAll(' ', ''));
  });
});

describe('keys', () => {
  test('the cursor and the marks follow sessions through a refresh and a sort', () => {
    const view = new View(ROWS);
    view.press('j', 'j', 'SPACE', 'j');
    view.refresh([row('Newcomer', { status: 'blocked' }), ...ROWS.map((one) => ({ ...one }))]);
    view.press('s');
    expect(view.focused).toMatch(/Benchmark$/);
    expect(view.lines.filter((line) => line[1] === '*')).toEqual([expect.stringMatching(/Changelog$/)]);
  });

  test('the cursor stays with an agent that begins its session', () => {
    const view = new View([blocked, { ...working, id: null, session: null, title: null }].reverse());
    view.press('j');
    view.refresh([row('Newcomer', { status: 'blocked' }), blocked, working]);
    expect(view.focused).toMatch(/Refactor$/);
  });

  test('a plan takes the marked rows that a filter hides, and no refresh changes it', () => {
    const view = new View(ROWS);
    view.press('END', 'SPACE', '/', ...'bench', 'ENTER', 'SPACE');
    expect(view.text).not.toContain('Spike');
    expect(view.press('d')).toEqual([
      { kind: 'task', task: { kind: 'plan', action: 'delete', rows: [older, orphan] } },
    ]);
    expect(view.press('y')).toEqual([]);
    const proposal = { action: 'delete', plan: planOf([older, orphan]) };
    view.send({ kind: 'planned', proposal });
    view.refresh([past]);
    expect(view.text).toMatch(/Benchmark\n.*Spike/);
    expect(view.press('y')).toEqual([{ kind: 'task', task: { kind: 'apply', proposal } }]);
  });

  test.for([
    [['p'], 'is asking something'],
    [['END', 'y'], 'is not asking anything'],
    [['d'], 'is running: stop it first'],
    [['END', 'a'], 'is not running: press Enter'],
    [['END', 'K'], 'is not running'],
    [['u'], 'no delete to undo'],
    [['g', 'v'], 'that is a group'],
    [['/', '(', '.', '\\', 'ENTER', 'c'], 'there is no session here'],
  ])('%j says why it cannot act', ([keys, reason]) => {
    const view = new View(ROWS);
    expect(view.press(...keys)).toEqual([]);
    expect(view.status).toContain(reason);
  });

  test('Esc clears the filter, the search and the marks before it quits', () => {
    const view = new View(ROWS);
    view.press('SPACE', 'f', 'x', 'ENTER', '/', 'y', 'ENTER');
    expect(view.press('ESCAPE', 'ESCAPE', 'ESCAPE')).toEqual([{ kind: 'cancel', job: 'search' }]);
    expect(view.press('ESCAPE')).toEqual([{ kind: 'quit' }]);
  });

  test('text that arrives at once sets nothing off, and fast typing still works', () => {
    const view = new View([past, older]);
    for (const keys of [[...'dy'], [...'ok'], [...'ls', 'ENTER'], [...'echo'], [...'quit']])
      expect(view.send({ kind: 'keys', keys })).toEqual([]);
    view.press('l', 's', 'HOME');
    expect(view.send({ kind: 'keys', keys: ['j', 'd'] })).toMatchObject([{ task: { rows: [older] } }]);
  });

  test('an answer for another row, or an earlier search, is not shown', () => {
    const view = new View(ROWS);
    const [[first], [second]] = [view.press('TAB'), view.press('j')];
    view.send({ kind: 'detail', key: second.job.row.key, lines: ['About the second'] });
    view.send({ kind: 'detail', key: first.job.row.key, lines: ['About the first'] });
    view.press('f', 'a', 'ENTER', 'f', 'b', 'ENTER');
    view.send({ kind: 'hits', query: 'a', hits: [] });
    expect(view.text).toMatch(/Migrate.*About the second.*searching for ab/s);
    expect(view.refresh(ROWS)).toEqual([]);
  });
});

test('Ctrl-D and Ctrl-U move half a page, and G goes to the end', () => {
  const rows = Array.from({ length: 60 }, (_, at) => row(`Task ${at}`, { minutes: at }));
  const view = new View(rows, { columns: 120, height: 24 });
  const focusAfter = (key) => {
    view.press(key);
    return /^>.* (Task \d+)$/m.exec(view.text)[1];
  };
  expect(['CTRL_D', 'CTRL_D', 'CTRL_U', 'G'].map(focusAfter)).toEqual(['Task 10', 'Task 20', 'Task 10', 'Task 59']);
});

test('worktrees are grouped with their repository', () => {
  const view = new View([
    row('Main', { repo: '/home/dev/app' }),
    row('Tax', { cwd: '/home/dev/tax', repo: '/home/dev/app' }),
  ]);
  view.press('g');
  expect(view.lines.filter((line) => line.includes('▸'))).toEqual([expect.stringMatching(/~\/app +2 sessions/)]);
});

test("the header has today's figures, and an overlap names the other session", () => {
  const [one, two] = ['One', 'Two'].map((title, at) => row(title, { status: 'working', minutes: at }));
  const view = new View([one, two], { columns: 120 });
  const overlaps = { [one.key]: [{ agent: 'codex', id: 'abcdefgh', files: ['cart.ts'] }] };
  view.send({ kind: 'today', today: { figures: { cost_today: '$4.20', quota: 'claude 5h 42%' }, overlaps } });
  expect(view.lines[0]).toContain('$4.20 today  claude 5h 42%');
  expect([view.focused.slice(0, 2), view.status]).toEqual(['>&', 'codex abcdefgh also wrote cart.ts']);
});

test('a hit is opened at its place, and a loosened search says so', () => {
  const hit = row('Rounding');
  const view = new View([hit]);
  view.press('f', 'x', 'ENTER');
  view.send({
    kind: 'hits',
    query: 'x',
    loosened: 'tried "drift"',
    hits: [[hit.key, [{ source: 'prompt', parts: ['They ', 'drift', ''] }]]],
  });
  expect(view.status).toContain('tried "drift"');
  expect(view.press('v')).toMatchObject([{ kind: 'read', request: { sought: 'drift', edge: 0 } }]);
});
