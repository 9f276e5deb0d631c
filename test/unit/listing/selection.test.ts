import { symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import { startClaude } from '../../support/stand-ins.ts';
import { claudeSession, codexSession, DAY, geminiSession, HOUR, opencodeSession } from '../../support/stores.ts';

const idFrom = (start) => start + crypto.randomUUID().slice(start.length);
const WORK = '[[extra]]\nname = "work"\nhandler = "claude"\ndir = "~/work"';

async function expectListed(machine, args, ...sessions) {
  expect((await machine.ids(...args)).sort(), JSON.stringify(args)).toEqual(sessions.map(({ id }) => id).sort());
}

test('a prefix that looks like a number stays text', async ({ machine }) => {
  const starts = ['12e3', '0012', '00000000', '1e999'];
  const sessions = starts.map((start) => claudeSession(machine, { id: idFrom(start) }));
  claudeSession(machine, { id: idFrom('12000') });
  await expectListed(machine, starts, ...sessions);
});

test('short ids tell apart sessions that began in the same second', async ({ machine }) => {
  const at = Date.now();
  for (const write of [codexSession, codexSession, geminiSession, opencodeSession]) write(machine, { at });
  for (const row of await machine.json('list')) expect(await machine.json('list', row.short_id)).toEqual([row]);
});

test('a short name can be acted on, and never stands for the start of an id', async ({ machine }) => {
  const [named, other] = [
    claudeSession(machine, { id: idFrom('1234') }),
    claudeSession(machine, { id: idFrom('db12') }),
  ];
  await machine.json('rename', named.id, 'db');
  expect((await machine.json('delete', 'db', '--dry-run')).planned).toMatchObject([{ session: named.id }]);
  expect((await machine.json('send', 'db', 'Hello')).skipped).toMatchObject([{ session: named.id }]);
  expect(await machine.agentps('send', 'db1', 'Hello')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('give 4 characters'),
  });
  expect(await machine.json('rename', 'db', 'store')).toMatchObject({ session: named.id });
  expect(await machine.agentps('delete', 'db', '--dry-run')).toMatchObject({ status: 2 });
  expect(await machine.json('list', 'db')).toMatchObject([{ session: other.id }]);
});

test.for([
  [['list', 'claude'], 'that is an agent, and "agentps list --agent claude" shows its sessions'],
  [['usage', '30d'], 'for a time, write --since 30d'],
])('%s names the filter that was meant', async ([words, wayOut], { machine }) => {
  claudeSession(machine, { id: idFrom('1234') });
  expect((await machine.agentps(...words)).stderr).toBe(`agentps: no session matches "${words[1]}": ${wayOut}\n`);
});

test('an ambiguous id lists its candidates, and an unknown one fails beside the known', async ({ machine }) => {
  const one = claudeSession(machine, { id: idFrom('abcd1'), prompt: 'First' });
  const two = geminiSession(machine, { id: idFrom('abcd2'), prompt: 'Second' });
  const ambiguous = await machine.agentps('list', 'abcd');
  expect(ambiguous).toMatchObject({ status: 1, stdout: '' });
  for (const line of [`claude:${one.id}  First`, `gemini:${two.id}  Second`]) expect(ambiguous.stderr).toContain(line);
  await expectListed(machine, ['gemini:abcd'], two);
  expect(await machine.agentps('list', '-q', 'abcd1', 'ffff')).toMatchObject({
    status: 1,
    stdout: `${one.id}\n`,
    stderr: expect.stringContaining('"ffff"'),
  });
});

test('INSTANCE:ID picks one copy of a duplicate', async ({ machine }) => {
  machine.write('.config/agentps/config.toml', WORK);
  const { id } = claudeSession(machine);
  claudeSession(machine, { id, store: 'work' });
  expect(await machine.ids(id)).toEqual([id, id]);
  expect(await machine.json('list', `work:${id}`)).toMatchObject([{ agent: 'work' }]);
  expect(await machine.agentps('resume', '--print', id)).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('INSTANCE:ID'),
  });
});

test('two paths to one file are one session', async ({ machine }) => {
  machine.write('.config/agentps/config.toml', WORK);
  claudeSession(machine);
  symlinkSync(machine.path('.claude/projects'), `${machine.mkdir('work')}/projects`);
  expect(await machine.json('list')).toMatchObject([{ agent: 'claude' }]);
});

test('a path means what is at or under it; selectors add up, and filters narrow', async ({ machine }) => {
  const app = claudeSession(machine, { cwd: 'src/app' });
  const inner = codexSession(machine, { cwd: 'src/app/web' });
  const sibling = claudeSession(machine, { cwd: 'src/app2' });
  symlinkSync(app.cwd, machine.path('link'));
  await expectListed(machine, ['.', { cwd: 'src/app' }], app, inner);
  await expectListed(machine, ['~/link/'], app, inner);
  await expectListed(machine, ['src/app/web', sibling.id], inner, sibling);
  await expectListed(machine, ['src/app', sibling.id, '--agent', 'claude', '--cwd', 'link'], app);
});

test('filters by agent, life, status, time and a missing directory', async ({ machine }) => {
  const live = claudeSession(machine, { at: Date.now() - 3 * DAY });
  const recent = codexSession(machine, { at: Date.now() - HOUR });
  const orphan = geminiSession(machine, { at: Date.parse('2020-06-01T12:00Z'), cwd: 'src/gone', gone: true });
  const { pid } = await startClaude(machine, live, { entry: { status: 'busy' } });
  await expectListed(machine, ['--agent', 'codex,gemini'], recent, orphan);
  await expectListed(machine, ['--agent', 'all', '--live'], live);
  await expectListed(machine, [`pid:${pid}`, '--status', 'blocked,working'], live);
  await expectListed(machine, ['--status', 'idle']);
  await expectListed(machine, ['--since', '2h'], recent);
  await expectListed(machine, ['--since', '2020-06-02', '--older-than', '1d'], live);
  await expectListed(machine, ['--orphans'], orphan);
});

test('--repo takes in the worktrees, from whichever of them it is asked', async ({ machine }) => {
  const main = claudeSession(machine, { cwd: 'repo/lib' });
  const linked = codexSession(machine, { cwd: 'trees/fix' });
  const removed = claudeSession(machine, { cwd: 'trees/old', gone: true });
  claudeSession(machine, { cwd: 'trees/other' });
  for (const name of ['fix', 'old']) {
    machine.write(`repo/.git/worktrees/${name}/gitdir`, `${machine.home}/trees/${name}/.git\n`);
    machine.write(`repo/.git/worktrees/${name}/commondir`, '../..\n');
  }
  machine.write('trees/fix/.git', `gitdir: ${machine.home}/repo/.git/worktrees/fix\n`);
  for (const path of ['repo/lib', 'trees/fix']) await expectListed(machine, ['--repo', path], main, linked, removed);
  expect(await machine.agentps('list', '--repo', 'trees')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--cwd'),
  });
});

test('an empty or senseless value is refused, and never means everything', async ({ machine }) => {
  claudeSession(machine);
  const empty = [
    [''],
    ['claude:'],
    ['pid:'],
    ['--cwd', ''],
    ['--repo='],
    ['--agent', 'claude,'],
    ['--older-than', ' '],
  ];
  const senseless = [
    ['--agent', 'clod'],
    ['--status', 'busy'],
    ['--since', '30'],
    ['--older-than', '2026-02-30'],
  ];
  for (const args of [...empty, ...senseless]) {
    expect(await machine.agentps('list', ...args), args.join(' ')).toMatchObject({ status: 2, stdout: '' });
  }
});
