import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { expect } from 'vitest';
import { act, did, failed, OPENCODE, rowsOf, TRASH } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { startClaude } from '../../support/stand-ins.ts';
import { claudeSession, codexSession, opencodeSession } from '../../support/stores.ts';

test.for(['kill', 'delete'])('%s refuses to take everything, or too short a prefix', async (command, { machine }) => {
  const [past, running] = [claudeSession(machine), claudeSession(machine)];
  const agent = await startClaude(machine, running);
  const slips = [[], ['.'], ['/'], ['--agent', 'all'], ['--cwd', '~'], [past.id, '..'], [''], [past.id.slice(0, 3)]];
  for (const args of slips) {
    expect(await machine.agentps(command, '--yes', ...args), `${args}`).toMatchObject({ status: 2, stdout: '' });
  }
  expect(existsSync(past.path)).toBe(true);
  expect(await machine.isAlive(agent.pid)).toBe(true);
});

test('four characters are enough, unless two sessions share them', async ({ machine }) => {
  const [one, two, other] = ['abcd1', 'abcd2', 'ffff0'].map((start) =>
    claudeSession(machine, { id: start + crypto.randomUUID().slice(5) }),
  );
  const { status, stderr } = await machine.agentps('delete', '--yes', 'ffff', 'abcd');
  expect(status).toBe(1);
  for (const { id } of [one, two]) expect(stderr).toContain(id);
  expect(await act(machine, 'delete', 'ffff')).toEqual(did(other));
});

test('a filter narrows a path', async ({ machine }) => {
  const wanted = codexSession(machine);
  claudeSession(machine);
  codexSession(machine, { cwd: 'src/app-two' });
  expect(await act(machine, 'delete', 'src/app', '--agent', 'codex')).toEqual(did(wanted));
});

test('it shows the plan, and only a yes goes ahead', async ({ machine }) => {
  const session = claudeSession(machine, { title: 'Tidy the parser' });
  const declined = await machine.agentps('delete', session.id, { input: 'n\n' });
  expect(declined.status).toBe(1);
  expect(declined.stdout).toMatch(/claude .* \d\S* +~\/src\/app +Tidy the parser/);
  expect((await machine.agentps('delete', session.id, { input: '\n' })).status).toBe(1);
  expect(await machine.agentps('delete', session.id)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('--yes'),
  });
  expect(existsSync(session.path)).toBe(true);

  expect((await machine.agentps('delete', session.id, { input: 'y\n' })).status).toBe(0);
  expect(existsSync(session.path)).toBe(false);
});

test('--purge asks even from cron, and leaves nothing in the trash', async ({ machine }) => {
  const session = claudeSession(machine, { gone: true });
  opencodeSession(machine, { gone: true });
  expect((await machine.agentps('delete', '--orphans', '--purge')).status).toBe(1);
  expect(existsSync(session.path)).toBe(true);
  expect((await machine.agentps('delete', '--orphans', '--purge', '-y')).status).toBe(0);
  expect(existsSync(session.path)).toBe(false);
  expect(rowsOf(machine.path(`${OPENCODE}/opencode.db`))).toMatchObject({ session: [], part: [], event: [] });
  expect(existsSync(machine.path(TRASH))).toBe(false);
});

test('--dry-run stops before the question, even with --yes', async ({ machine }) => {
  const [past, running] = [claudeSession(machine), claudeSession(machine)];
  const { pid } = await startClaude(machine, running);
  const plan = { dry_run: true, done: [], skipped: [], failed: [] };
  expect(await machine.json('delete', past.id, '--dry-run', '-y')).toMatchObject({
    ...plan,
    planned: [{ session: past.id }],
  });
  expect(await machine.json('kill', running.id, '--dry-run')).toMatchObject({ ...plan, planned: [{ pids: [pid] }] });
  expect(existsSync(past.path)).toBe(true);
  expect(existsSync(machine.path(TRASH))).toBe(false);
  expect(await machine.isAlive(pid)).toBe(true);
});

test('--json says what was done, skipped and failed, and keeps the question off standard output', async ({
  machine,
}) => {
  const [past, running] = [claudeSession(machine), claudeSession(machine)];
  const { pid } = await startClaude(machine, running);
  const { status, stdout } = await machine.agentps('delete', 'src/app', 'nosuch', '--json', { input: 'y\n' });
  const [{ trash_id }] = await machine.json('trash');
  const entry = { host: hostname(), agent: 'claude', session: past.id, pids: [], trash_id: null };
  const reason = expect.any(String);
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    dry_run: false,
    planned: [entry],
    done: [{ ...entry, trash_id }],
    skipped: [{ ...entry, session: running.id, pids: [pid], code: 'live', reason }],
    failed: [{ ...entry, agent: null, session: null, code: 'not_found', reason }],
  });
});

test.for(['kill', 'delete', 'restore'])('%s fails on an id that matches nothing', async (command, { machine }) => {
  expect(await act(machine, command, 'nosuch')).toEqual(failed({ id: null }, 'not_found'));
});

test('many ids are found as few are: whole, by a prefix, or by the short id', async ({ machine }) => {
  const sessions = Array.from({ length: 12 }, (_, n) => (n % 2 ? claudeSession : codexSession)(machine));
  const typed = sessions.map(({ id }, n) => (n % 3 === 0 ? id : n % 2 ? id.slice(0, 8) : id.slice(-8)));
  const twins = ['abcd1', 'abcd2'].map((start) => claudeSession(machine, { id: start + crypto.randomUUID().slice(5) }));
  expect((await machine.agentps('delete', '--yes', ...typed, 'abcd')).stderr).toContain('ambiguous');
  expect(await act(machine, 'delete', ...typed, 'nowhere')).toMatchObject({
    done: { length: 12 },
    failed: { null: 'not_found' },
  });
  expect((await machine.ids()).sort()).toEqual(twins.map(({ id }) => id));
});
