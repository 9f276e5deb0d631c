import { expect } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import { installRecorder, startAgent, startClaude } from '../../support/stand-ins.ts';
import { claudeSession, DAY, geminiSession } from '../../support/stores.ts';

const agentIn = (report, name) => report.agents.find(({ agent }) => agent === name);

test('it explains stores, versions and running agents, with no word of any conversation', async ({ machine }) => {
  const session = claudeSession(machine, { prompt: 'Private plans', reply: 'Private answer', title: 'Private title' });
  machine.write(session.path.replace(session.id, 'garbled'), 'Private nonsense\n');
  installRecorder(machine, 'claude', () => ({ stdout: '2.0.1 (Claude Code)' }));
  const paired = await startClaude(machine, session, { args: ['Private argument'] });
  const fresh = await startAgent(machine, 'codex');

  const report = await machine.json('doctor');
  expect(agentIn(report, 'claude')).toMatchObject({
    state: 'present',
    sessions: 1,
    version: '2.0.1',
    checked_version: '2.1.358',
    running: [{ pids: [paired.pid], session: session.id, match: 'exact', unmatched_because: null }],
    findings: [{ level: 'warning', message: expect.stringContaining('garbled.jsonl') }],
  });
  expect(agentIn(report, 'codex')).toMatchObject({
    state: 'absent',
    program: null,
    running: [{ pids: [fresh.pid], session: null, unmatched_because: expect.stringContaining('no free session') }],
  });
  const { status, stdout } = await machine.agentps('doctor');
  expect(stdout).toContain('version 2.0.1; the handler was checked with 2.1.358');
  expect(stdout + JSON.stringify(report)).not.toContain('Private');
  expect(status).toBe(0);
});

test("it warns of an agent's own sweep until the setting stops it", async ({ machine }) => {
  for (const days of [1, 25, 40]) {
    for (const write of [claudeSession, geminiSession]) write(machine, { at: Date.now() - days * DAY });
  }
  const before = await machine.json('doctor');
  expect(['claude', 'gemini'].map((name) => agentIn(before, name).expiring)).toEqual([2, 2]);
  expect(agentIn(before, 'claude').findings.at(-1).message).toMatch(/take 2 within a week: set "cleanupPeriodDays"/);

  machine.write('.claude/settings.json', '{"cleanupPeriodDays": 36500}');
  machine.write(
    '.gemini/settings.json',
    '// Mine\n{"a": "http://b", "general": {"sessionRetention": {"enabled": false}}}',
  );
  const after = await machine.json('doctor');
  expect(['claude', 'gemini'].map((name) => agentIn(after, name).expiring)).toEqual([0, 0]);
});

test('it tells a sound index from a damaged one', async ({ machine }) => {
  claudeSession(machine);
  await machine.json('index');
  expect((await machine.json('doctor')).cache.at(-1)).toEqual({ level: 'ok', message: 'the search index is sound' });
  machine.write('.cache/agentps/index.sqlite', 'no database at all'.repeat(100));
  expect((await machine.json('doctor')).cache.at(-1)).toMatchObject({ level: 'warning' });
});
