// A user's handler that describes its agent's terminal, with a toy agent in real tmux.
import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { eventually, hasTmux, PROJECT } from '../../support/machine.ts';
import { startTmux } from '../../support/stand-ins.ts';
import { test } from '../hosts/network.ts';

/** The manual's "notebook". It asks before each prompt that begins with "run", and logs every byte that it reads. */
const NOTEBOOK = String.raw`#!/usr/bin/env node
const fs = require('fs'), store = process.env.HOME + '/.notebook';
const note = (role, text) => fs.appendFileSync(store + '/' + process.argv[3] + '.jsonl',
  JSON.stringify({ role, text, time: new Date(), cwd: process.cwd() }) + '\n');
let draft = '', asked = '';
const draw = () => process.stdout.write('\x1b[?2004h\x1b[H\x1b[2J----\r\n' + (asked
  ? 'Run this?\r\n$ ' + asked + '\r\n> 1. Allow\r\n  2. Deny\r\nPress a number'
  : '> ' + draft.split('\n')[0] + '\x1b7\r\n----\x1b8'));
process.stdin.setRawMode(true).setEncoding('utf8').on('data', (keys) => {
  fs.appendFileSync(store + '/keys', keys);
  if (asked) { note('notebook', keys === '1' ? 'Allowed.' : 'Denied.'); asked = ''; }
  else if (keys !== '\r') draft += keys.replace(/\x1b\[20[01]~/g, '');
  else { note('user', draft); asked = /^run (.*)/.exec(draft)?.[1]; if (!asked) note('notebook', 'Noted.'); draft = ''; }
  draw();
});
note('notebook', 'Hello.');
draw();`;

async function startNotebooks(machine, home, ...ids) {
  const terminal = /```js\n(terminal: .*?)```/s.exec(machine.read(`${PROJECT}/docs/handlers.md`))[1];
  const handler = machine.read(`${PROJECT}/docs/examples/notebook.mjs`).replace(/status: .*/, '');
  home.write(
    '.config/agentps/handlers/notebook.mjs',
    handler.replace('resume:', () => `${terminal} resume:`),
  );
  home.mkdir('.notebook');
  machine.install('notebook', NOTEBOOK);
  const tmux = await startTmux(machine);
  const panes = [];
  for (const id of ids) panes.push((await tmux.open(`HOME=${home.home} exec notebook --session ${id}`)).pane);
  for (const pane of panes) await tmux.shows(pane, '----');
  const keys = () => (existsSync(home.path('.notebook/keys')) ? home.read('.notebook/keys') : '');
  return { tmux, panes, keys };
}

test.skipIf(!hasTmux)('text arrives as a paste, and no key while tmux would send it elsewhere', async ({ machine }) => {
  const { tmux, panes, keys } = await startNotebooks(machine, machine, 'first');
  const [pane] = panes;
  await tmux.run('split-window', '-d', '-t', pane, 'cat');
  for (const [on, off] of [
    ['copy-mode', 'copy-mode -q'],
    ['select-pane -d', 'select-pane -e'],
    ['set -w synchronize-panes on', 'set -w synchronize-panes off'],
  ]) {
    const apply = ([command, ...args]) => tmux.run(command, '-t', pane, ...args);
    await apply(on.split(' '));
    expect(await machine.json('send', 'first', 'hello')).toMatchObject({ skipped: [{ code: 'not_foreground' }] });
    await apply(off.split(' '));
  }
  const text = `Enter; "it's" #{pane_id} 請\nC-c;`;
  expect(await machine.agentps('send', 'first', text, '--wait')).toMatchObject({ status: 0, stdout: 'Noted.\n' });
  expect(keys()).toBe(`\x1b[200~${text}\x1b[201~\r`);
  expect(await tmux.run('list-buffers')).toBe('');
});

test.skipIf(!hasTmux)('the walk takes one key for each question, oldest first', async ({ machine }) => {
  const { tmux, keys } = await startNotebooks(machine, machine, 'first', 'second', 'third');
  for (const id of ['second', 'third', 'first']) await machine.agentps('send', id, `run make ${id}`);
  const sent = keys();
  const { pane } = await tmux.open('agentps answer; echo "status $?"; cat');
  for (const [id, key, next] of [
    ['second', 'y', 'make third'],
    ['third', 's', 'make first'],
    ['first', 'n', 'status 0'],
  ]) {
    await tmux.shows(pane, `make ${id}`);
    // A key is ignored until the question has been there for a moment.
    const press = async () =>
      (await tmux.screen(pane)).includes(next) || !!(await tmux.run('send-keys', '-t', pane, key));
    await eventually(press).toBe(true);
  }
  expect(keys().slice(sent.length)).toBe('12');
  expect(await machine.json('list', '--status', 'blocked')).toMatchObject([{ question: { text: 'make third' } }]);
});

test.skipIf(!hasTmux)(
  '--host sends and answers there, but answers nothing for an agent here',
  async ({ machine, hosts }) => {
    const [alpha] = await hosts('alpha');
    const { keys } = await startNotebooks(machine, alpha, 'first');
    const there = (...args) => machine.json('--host', 'alpha', ...args);
    expect(await there('send', 'first', '-', { input: 'run cat ./a' })).toMatchObject({ done: [{ host: 'alpha' }] });
    const [{ question }] = await there('list', '--live');
    expect(question).toMatchObject({ text: 'cat ./a', options: [{ means: 'yes' }, { means: 'no' }] });
    const answer = ['answer', 'first', 'yes', '--expect', question.id];
    const underAgent = { env: { CLAUDE_CODE_SESSION_ID: 'any' } };
    expect(await there(...answer, underAgent)).toMatchObject({ skipped: [{ code: 'own_session' }] });
    expect(await there(...answer)).toMatchObject({ done: [{ host: 'alpha', question }] });
    expect(keys()).toMatch(/\r1$/);
  },
);
