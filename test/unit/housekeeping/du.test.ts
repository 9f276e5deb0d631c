import { linkSync, statSync } from 'node:fs';
import { expect } from 'vitest';
import { act } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { installRecorder } from '../../support/stand-ins.ts';
import { claudeSession, codexSession, DAY, opencodeSession } from '../../support/stores.ts';

const sizeOf = ({ path }) => statSync(path).size;

test('every byte counts once, for its session or on a line of its own', async ({ machine }) => {
  const [old, deleted] = [claudeSession(machine, { at: Date.now() - 40 * DAY }), claudeSession(machine)];
  const archived = codexSession(machine, { archived: true, cwd: 'src/other' });
  const subagent = codexSession(machine, { meta: { parent_thread_id: archived.id, source: { subagent: 'review' } } });
  machine.write(old.path.replace('.jsonl', '/subagents/agent-a1.jsonl'), 'x'.repeat(1000));
  linkSync(
    machine.write(`.claude/file-history/${old.id}/a@v1`, 'x'.repeat(200)),
    machine.path(`.claude/file-history/${old.id}/a@v2`),
  );
  machine.write('.claude/plugins/notes.md', 'x'.repeat(30));
  const trashed = sizeOf(deleted);
  await act(machine, 'delete', deleted.id);

  const { rows, prune } = await machine.json('du', '--by', 'session');
  expect(rows).toMatchObject([
    { session: archived.id, bytes: sizeOf(archived) + sizeOf(subagent), estimated_bytes: 0 },
    { session: old.id, bytes: sizeOf(old) + 1200 },
    { kind: 'other', agent: 'claude', bytes: 30, path: machine.path('.claude/plugins') },
    { kind: 'cache' },
    { kind: 'trash', bytes: expect.toSatisfy((bytes) => bytes > trashed) },
    { kind: 'pins', bytes: 0 },
  ]);
  expect((await machine.agentps('du', old.id)).stdout).toContain(`The largest item of claude is ${old.path}\n`);
  expect(prune).toEqual({ command: 'prune --older-than 30d', sessions: 1, bytes: sizeOf(old) + 1200 });
  expect((await machine.json('du', '--by', 'project', 'src/app')).rows).toMatchObject([{ cwd: old.cwd, sessions: 1 }]);
});

test('rows are estimated as delete measures them, and marked', async ({ machine }) => {
  const session = opencodeSession(machine, { reply: 'x'.repeat(50_000) });
  opencodeSession(machine);
  const [{ bytes }] = (await machine.json('delete', session.id, '--dry-run')).planned;
  expect((await machine.json('du', '--by', 'session')).rows[0]).toMatchObject({
    session: session.id,
    bytes,
    estimated_bytes: bytes,
  });
  expect((await machine.agentps('du')).stdout).toMatch(/~\d+K +\S+ +2 +opencode\n.*does not shrink/s);
});

test("the estimate for compact is near compact's own figure, and starts no agent", async ({ machine }) => {
  const calls = installRecorder(machine, 'codex');
  const records = (make) =>
    Array.from({ length: 50 }, () => [make.result('x'.repeat(40_000)), make.reply('y'.repeat(20_000))]).flat();
  const session = claudeSession(machine, { records });
  codexSession(machine, { reply: 'x'.repeat(1_100_000) });
  const [{ freed_bytes }] = (await machine.json('compact', session.id, '--dry-run')).planned;
  expect((await machine.json('du', session.id)).compact.bytes / freed_bytes).toBeCloseTo(1, 1);
  await machine.json('du');
  expect(calls()).toEqual([]);
});
