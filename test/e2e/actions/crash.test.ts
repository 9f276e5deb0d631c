import { rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { describe, expect } from 'vitest';
import { act, contentsOf, did, faultAt, namedCodexSession, OPENCODE, TRASH } from '../../support/actions.ts';
import { test } from '../../support/machine.ts';
import { claudeSession, opencodeSession } from '../../support/stores.ts';

const PATIENCE = 240_000;

function claudeWithSubagent(machine) {
  const session = claudeSession(machine);
  machine.write(session.path.replace('.jsonl', '/agent-a1.jsonl'), '{"type":"user"}\n');
  return session;
}

/** Resolves to false once the command has fewer steps than that, and so gets to its end. */
async function crashes(machine, step, ...args) {
  const { status, signal, stderr } = await machine.agentps(...args, '--yes', faultAt('CRASH_AT', step));
  if (signal === null) expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return signal === 'SIGKILL';
}

function conversationIn(machine, store) {
  return Object.entries(contentsOf(machine, store)).filter(([name]) => !name.endsWith('.agentps-restoring.tmp'));
}

describe.for([
  ['files', '.claude', claudeWithSubagent],
  ['a file and rows', '.codex', (machine) => namedCodexSession(machine, 'Release notes')],
  ['rows', OPENCODE, (machine) => opencodeSession(machine, { generation: 2 })],
])('a session made of %s', ([, store, makeSession]) => {
  test('survives a crash at each step of delete', { timeout: PATIENCE }, async ({ machine }) => {
    const session = makeSession(machine);
    // A run that had to record its spending first would have more steps than the next one.
    await machine.json('index');
    const before = conversationIn(machine, store);
    const seen = new Set();
    for (let step = 1; await crashes(machine, step, 'delete', session.id); step++) {
      const isIntact = isDeepStrictEqual(conversationIn(machine, store), before);
      seen.add(isIntact ? 'intact' : 'restored');
      if (!isIntact) expect(await act(machine, 'restore', session.id), `step ${step}`).toEqual(did(session));
      expect(conversationIn(machine, store), `step ${step}`).toEqual(before);
      rmSync(machine.path(TRASH), { recursive: true, force: true });
    }
    expect([...seen]).toEqual(['intact', 'restored']);
    expect(await machine.ids()).toEqual([]);
  });

  test('survives a crash at each step of restore', { timeout: PATIENCE }, async ({ machine }) => {
    const session = makeSession(machine);
    const before = conversationIn(machine, store);
    await act(machine, 'delete', session.id);
    machine.copy(store, 'emptied');
    let step = 1;
    for (; await crashes(machine, step, 'restore', session.id); step++) {
      expect((await act(machine, 'restore', session.id)).status, `step ${step}`).toBe(0);
      expect(conversationIn(machine, store), `step ${step}`).toEqual(before);
      rmSync(machine.path(store), { recursive: true });
      machine.copy('emptied', store);
    }
    expect(step).toBeGreaterThan(4);
    expect(conversationIn(machine, store)).toEqual(before);
  });
});

test('emptying the trash first takes back a delete that crashed', { timeout: PATIENCE }, async ({ machine }) => {
  const session = claudeWithSubagent(machine);
  const before = contentsOf(machine, '.claude');
  let step = 1;
  for (; await crashes(machine, step, 'delete', session.id); step++) {
    expect(await act(machine, 'trash', 'empty'), `step ${step}`).toEqual(did());
    expect(contentsOf(machine, '.claude'), `step ${step}`).toEqual(before);
    expect(contentsOf(machine, TRASH), `step ${step}`).toEqual({});
    rmSync(machine.path(TRASH), { recursive: true, force: true });
  }
  expect(step).toBeGreaterThan(8);
});
