import { describe, expect, test } from 'vitest';
import { row, View } from './view.ts';

const OPTIONS = [
  { key: '1', label: 'Yes', means: 'yes' },
  { key: '2', label: 'Yes, always', means: 'always' },
  { key: '3', label: 'No', means: 'no' },
];
const asking = (title, text, { options = OPTIONS, id = `q-${title}`, ...fields } = {}) =>
  row(title, { status: 'blocked', question: { id, kind: 'permission', tool: 'Bash', text, options }, ...fields });

const first = asking('First', 'rm -rf node_modules && npm ci', { minutes: 1, branch: 'fix/cart' });
const second = asking('Second', 'touch x', { minutes: 2 });
const done = row('Finished', { status: 'idle', isUnseen: true, lastTurn: 'done' });
const past = row('Changelog', { minutes: 60 });
const older = row('Benchmark', { minutes: 90 });
const task = (fields) => [{ kind: 'task', task: fields }];

/** A view whose question has been in sight for long enough. */
function read(rows, options) {
  const view = new View(rows, options);
  view.now += 600;
  return view;
}

test('at 80 columns it has the status, the question, the branch and the title, and no PID, user or date', () => {
  const failed = row('Broken', { status: 'idle', lastTurn: 'failed', minutes: 9 });
  const { lines, text } = new View([past, done, failed, second, first]);
  expect(lines.slice(0, 8)).toEqual([
    expect.stringMatching(/^2 blocked {2}0 working {2}2 idle \(1 failed, 1 done\)/),
    expect.stringMatching(/^ {2}AGENT +STATUS +ASKS +BRANCH +CWD .*TITLE$/),
    expect.stringMatching(/^> claude +blocked +rm -rf node_modules.* fix\/cart .* First$/),
    expect.stringMatching(/ blocked +touch x .* Second$/),
    expect.stringMatching(/ done .* Finished$/),
    expect.stringMatching(/ failed .* Broken$/),
    expect.stringMatching(/^── not running ─+$/),
    expect.stringMatching(/ Changelog$/),
  ]);
  expect(text).toContain('asks to use Bash in ~/app (First)\n  rm -rf node_modules && npm ci\n  1 Yes\n');
  expect(lines.at(-1)).toMatch(/^y yes {2}n no {2}1-9 pick {2}Enter attach/);
});

describe('answering', () => {
  test.for([
    ['y', 'yes'],
    ['n', 'no'],
    ['2', '2'],
  ])('%s answers the question that is shown, and the cursor goes on to the next', ([key, reply]) => {
    const view = read([first, second, done]);
    expect(view.press(key)).toEqual(task({ kind: 'answer', row: first, reply }));
    view.refresh([row('First', { status: 'working' }), second, done]);
    view.send({ kind: 'answered', notice: { text: 'Answered', isWarning: false } });
    expect(view.focused).toMatch(/Second$/);
  });

  test('a key is ignored for half a second after a question appears, changes or is moved to', () => {
    const view = new View([first, second]);
    for (const show of [
      () => {},
      () => view.refresh([asking('First', 'reboot', { id: 'new', minutes: 1 }), second]),
      () => view.press('j'),
    ]) {
      show();
      view.now += 499;
      expect(view.press('y', 'n', '1')).toEqual([]);
      expect(view.status).toContain('only just appeared');
      view.now += 1;
    }
    view.refresh([first, { ...second }]);
    expect(view.press('y')).toEqual(task({ kind: 'answer', row: second, reply: 'yes' }));
  });

  test('a question that does not fit is approved only once it has been read through, and can be refused at once', () => {
    const long = asking('Long', Array.from({ length: 50 }, (_, at) => `echo ${at}`).join('\n'));
    expect(read([long]).press('n')).toEqual(task({ kind: 'answer', row: long, reply: 'no' }));
    const view = read([long]);
    expect(view.text).toContain('42 more lines: y shows all');
    expect(view.press('y', 'y', 'END', '1', 'HOME', 'SPACE', 'y')).toEqual([]);
    expect(view.status).toContain('Read it to its end');
    view.press('SPACE');
    expect(view.text).toContain('echo 49');
    expect(view.press('y')).toEqual(task({ kind: 'answer', row: long, reply: 'yes' }));
  });

  test('a question that has been scrolled out of the detail pane is not approved', () => {
    const view = read([first]);
    view.press('TAB');
    view.send({ kind: 'detail', key: first.key, lines: Array(40).fill('more'), isPartial: false });
    expect(view.press(']', 'y')).toEqual([]);
    expect(view.text).toContain(first.live.question.text);
  });

  test('on another row y only goes to a question, also in a closed group, and n renames', () => {
    const view = read([asking('Away', 'make', { options: [], minutes: 0 }), first, done]);
    expect(view.press('y')).toEqual([]);
    expect(view.focused).toMatch(/First$/);
    view.press('END', 'n');
    expect(view.status).toContain('New name');
    expect(view.press('ESCAPE', 'g', 'y')).toEqual([]);
    expect(view.focused).toMatch(/First$/);
    view.press('R');
    expect(view.status).toContain('New name');
  });

  test('a burst of keys, or a paste, answers nothing', () => {
    const view = read([first]);
    expect(view.send({ kind: 'keys', keys: [...'yes'] })).toEqual([]);
    expect(view.send({ kind: 'paste', text: 'y' })).toEqual([]);
  });
});

test('the detail pane has the last reply, then the end of the pane, then the rest', () => {
  const view = new View([done], { height: 40 });
  expect(view.press('TAB')).toContainEqual({ kind: 'glimpse', row: done });
  view.send({ kind: 'glimpse', key: done.key, glimpse: { reply: 'All tests pass.', screen: ['────', '> waiting'] } });
  view.send({ kind: 'detail', key: done.key, lines: ['Session  id'], isPartial: false });
  expect(view.text).toContain('Last reply\nAll tests pass.\n\nIts pane\n> waiting\n\nSession  id');
  expect(view.refresh([done], { time: 1 })).toEqual([{ kind: 'glimpse', row: done }]);
});

test('p sends a prompt with its lines, and one that is refused is not lost', () => {
  const view = new View([done]);
  view.press('p', ...'see ');
  const text = `see ${'a long line\n'.repeat(100)}end`;
  view.send({ kind: 'paste', text: text.slice(4).replaceAll('\n', '\r') });
  expect(view.press('ENTER')).toEqual(task({ kind: 'send', row: done, text }));
  view.send({ kind: 'unsent', row: done, text, notice: { text: 'has unsent text', isWarning: true } });
  expect(view.lines.slice(-3, -1)).toEqual(['has unsent text', expect.stringMatching(/^To claude .*line\\nend/)]);
  expect(view.press('ENTER')).toEqual(task({ kind: 'send', row: done, text }));
});

test("+ starts an agent in the row's directory, with a first prompt if it takes one", () => {
  const start = (name, prompt) =>
    task({ kind: 'start', instance: expect.objectContaining({ name }), cwd: past.cwd, prompt });
  expect(new View([past]).press('+', 'ENTER', ...'go', 'ENTER')).toEqual(start('claude', 'go'));
  expect(new View([past]).press('+', 'j', 'ENTER')).toEqual(start('codex', ''));
});

test('Enter attaches to a running row, and inside tmux resumes or hands off every marked one', () => {
  const marking = (options) => {
    const view = new View([done, past, older], options);
    view.press('END', 'SPACE', 'k', 'SPACE');
    return view;
  };
  expect(new View([done]).press('ENTER')).toEqual(task({ kind: 'attach', row: done }));
  expect(marking().press('ENTER')).toEqual(task({ kind: 'resume', rows: [past] }));
  expect(marking({ hasWindows: true }).press('ENTER')).toEqual(task({ kind: 'resume', rows: [past, older] }));
  expect(marking({ hasWindows: true }).press('H', 'ENTER')).toMatchObject(
    task({ kind: 'hand off', rows: [past, older] }),
  );
});
