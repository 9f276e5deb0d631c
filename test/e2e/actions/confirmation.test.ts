import { chmodSync, existsSync } from 'node:fs';
import { expect } from 'vitest';
import { failed, untilAsked } from '../../support/actions.ts';
import { AGENTPS, PROJECT, test } from '../../support/machine.ts';
import { claudeSession, codexSession, opencodeSession } from '../../support/stores.ts';

test('from cron, delete --orphans needs no answer and no PATH, and then has nothing to say', async ({ machine }) => {
  const kept = claudeSession(machine);
  for (const write of [claudeSession, codexSession, opencodeSession]) write(machine, { cwd: 'src/old', gone: true });
  const cron = () => machine.agentps('delete', '--orphans', { env: { PATH: '/usr/bin:/bin' } });
  expect(await cron()).toMatchObject({ status: 0, stderr: '' });
  expect(await machine.ids()).toEqual([kept.id]);
  expect(await machine.json('trash')).toHaveLength(3);
  expect(await cron()).toMatchObject({ status: 0, stdout: '', stderr: '' });
});

test.for([
  [['delete', 'src/app']],
  [['prune', 'src/app']],
  [['mv', 'src/app', 'src/shop']],
  [['compact', '--min-size', '1k']],
])('%j does not call a session gone when its store turns unreadable after the answer', async ([args], { machine }) => {
  const session = claudeSession(machine, { records: (make) => [make.result('output\n'.repeat(700))] });
  machine.mkdir('src/shop');
  const answer = await untilAsked(machine, ...args);
  chmodSync(machine.path('.claude/projects'), 0);
  expect(await answer()).toEqual(failed(session, 'error'));
});

test('a lock that is awaited is announced', async ({ machine }) => {
  const session = claudeSession(machine);
  const lock = machine.write('.local/share/agentps/lock', '');
  const script = `const held = require('${PROJECT}/node_modules/better-sqlite3')('${lock}').exec('BEGIN EXCLUSIVE');
    console.log('held');
    process.stdin.resume().on('end', () => held.close());`;
  const holder = await machine.start(['node', '-e', script]);
  await holder.prints('held');
  const job = await machine.start([...AGENTPS, 'delete', '--yes', session.id]);
  await job.prints('waiting for another agentps');
  expect(existsSync(session.path)).toBe(true);
  await holder.finish();
  expect(await job.finish()).toMatchObject({ status: 0, stderr: expect.stringContaining('waiting') });
});
