// An agent's own markers protect a session, whatever the process that they name is called.
import { utimesSync } from 'node:fs';
import { expect } from 'vitest';
import { log } from '../../support/agents/amp.ts';
import { FIXTURES } from '../../support/agents/index.ts';
import { test } from '../../support/fake-machine.ts';
import { startAgent, startTicksOf } from '../../support/stand-ins.ts';
import { HOUR } from '../../support/stores.ts';

/** Each gives the marker's path and content. */
const MARKERS = {
  'qwen registry': ({ id, pid, ticks }) => [
    `.qwen/sessions/${pid}.json`,
    { pid, sessionId: id, procStart: `b:${ticks}` },
  ],
  'qwen writer lock': ({ id, pid }) => [
    `.qwen/tmp/session-writer-locks/${id}.lock`,
    { state: 'active', session_id: id, pid },
  ],
  'copilot lock': ({ id, pid }) => [`.copilot/session-state/${id}/inuse.${pid}.lock`, pid],
  'grok registry': ({ id, pid, at }) => [
    '.grok/active_sessions.json',
    [{ session_id: id, pid, opened_at: new Date(at).toISOString() }],
  ],
  'jcode owner marker': ({ id, pid }) => [`.jcode/active_pids/${id}`, pid],
  'jcode client marker': ({ id, pid }) => [`.jcode/client_sessions/${pid}`, id],
  'amp log': ({ id, pid, at }, machine) => {
    const { path } = log(machine, { id, pid, at });
    return [path, machine.read(path)];
  },
};

test.for(Object.keys(MARKERS))('the %s speaks for any process that is older than it', async (name, { machine }) => {
  const { id } = FIXTURES[name.split(' ')[0]](machine);
  const { pid } = await startAgent(machine, 'anything', { cwd: 'elsewhere' });
  const ticks = await startTicksOf(machine, pid);
  const statusWithMarker = async (at) => {
    const [path, content] = MARKERS[name]({ id, pid, ticks, at }, machine);
    const written = machine.write(path, typeof content === 'string' ? content : JSON.stringify(content));
    utimesSync(written, new Date(at), new Date(at));
    return (await machine.agentps('delete', '-y', id)).status;
  };
  expect(await statusWithMarker(Date.now())).toBe(1);
  expect(await machine.ids()).toEqual([id]);
  expect(await statusWithMarker(Date.now() - HOUR)).toBe(0);
});
