import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { letta } from '../../../handlers/letta/index.ts';
import { act } from '../../support/actions.ts';
import { AGENT, reminder, STORE, session } from '../../support/agents/letta.ts';
import { test } from '../../support/fake-machine.ts';
import { readWith } from '../../support/handler-reading.ts';
import { screenFrom } from '../../support/screens.ts';
import { installRecorder, startAgent } from '../../support/stand-ins.ts';
import { append, HOUR, jsonLines, MINUTE, writeDated } from '../../support/stores.ts';

const OTHER = 'agent-local-81b0a7c4-22de-4f19-8a3b-5c6d7e8f9a0b';

function note(machine, conversationId, at) {
  const lastSession = { agentId: AGENT, conversationId };
  const settings = { lastSession, sessionsByServer: { [`local:${machine.path(STORE)}`]: lastSession } };
  writeDated(machine, 'src/app/.letta/settings.local.json', [settings], at);
}

test('local-conv-1 never selects local-conv-10, in the store or in the trash', async ({ machine }) => {
  for (const number of [1, 10]) session(machine, { conversation: `local-conv-${number}` });
  expect((await act(machine, 'delete', 'local-conv-1')).done).toEqual(['local-conv-1']);
  for (const id of ['local-conv-1', 'l-conv-1', 'letta:local-conv-1']) {
    expect(await machine.agentps('delete', '-y', id)).toMatchObject({ status: 1 });
    expect(await machine.agentps('show', id)).toMatchObject({ status: 1 });
  }
  await act(machine, 'restore', 'local-conv-1');
  await act(machine, 'delete', 'l-conv-10');
  await machine.agentps('restore', 'local-conv-1');
  expect(await machine.ids()).toEqual(['local-conv-1']);
});

test("every agent's default conversation has an id of its own, and resumes with its agent", async ({ machine }) => {
  const [first, second] = [AGENT, OTHER].map((agent) => session(machine, { conversation: 'default', agent }));
  session(machine, { conversation: 'default', agent: 'agent-local-unused', empty: true });
  expect(await machine.json('list')).toMatchObject([
    { session: second.id, short_id: '81b0a7c4' },
    { session: first.id, short_id: '3f2c9d1e' },
  ]);
  expect((await machine.agentps('show', 'default')).stderr).toContain(second.id);
  installRecorder(machine, 'letta');
  const { argv } = await machine.json('resume', '81b0a7c4');
  expect(argv.slice(1)).toEqual(['--backend', 'local', '--agent', OTHER, '--conversation', 'default']);
  await act(machine, 'delete', first.id);
  expect(await machine.ids()).toEqual([second.id]);
});

test("one that gets a deleted one's number gets nothing else of it, and is not overwritten", async ({ machine }) => {
  const { id } = session(machine, { conversation: 'local-conv-2', at: Date.now() - 2 * HOUR });
  await machine.agentps('rename', id, 'Old name');
  await machine.json('usage');
  await act(machine, 'delete', id);
  session(machine, { conversation: id, prompt: 'Start afresh' });
  expect(await machine.agentps('restore', id)).toMatchObject({ status: 1 });
  expect(await machine.json('show', id)).toMatchObject({ title: 'Start afresh', tokens: { input: 3 * 120 } });
  expect((await machine.json('usage', '--all')).total.tokens.input).toBe(6 * 120);
});

test("Letta's notes are no prompts, and tell the branch and the mode", async ({ machine }) => {
  const made = session(machine, {
    notes: ['- **Git repository**: Yes (branch: ferry)', 'Permission mode active: standard. It asks.'],
    records: ({ user }) => [
      user('<task-notification>\n<status>completed</status>\n</task-notification>'),
      user(`${reminder('Permission mode changed to: strict. It asks more.')}\n\nOne\rTwo`),
      user('Permission mode changed to: unrestricted. Is that <b>so</b>'),
    ],
  });
  const { prompts, summary } = await readWith(letta, machine, made);
  expect(prompts).toEqual(['Fix the build', 'One\nTwo', 'Permission mode changed to: unrestricted. Is that <b>so</b>']);
  expect(summary.branch).toBe('ferry');
  installRecorder(machine, 'letta');
  expect((await machine.json('resume', made.id)).argv.slice(-2)).toEqual(['--permission-mode', 'strict']);
});

test('a message that is appended again counts once, and so do bare messages of format 1', async ({ machine }) => {
  const { id, path } = session(machine);
  const message = { id: 'ui-msg-9', role: 'user', content: 'Again', timestamp: Date.now() };
  append(
    path,
    [1, 2].map((at) => ({ type: 'message', id: `e${at}`, parentId: null, message })),
  );
  expect(await machine.json('show', id)).toMatchObject({ user_messages: 2, assistant_messages: 1 });

  const old = session(machine, { notes: ['- **Current working directory**: /src/old'] });
  writeFileSync(old.path, jsonLines(old.entries.map((entry) => ({ ...entry.message, timestamp: Date.now() }))));
  expect(await machine.json('show', old.id)).toMatchObject({ cwd: '/src/old', tokens: { input: 3 * 120 } });
});

test("a fork's copies are billed once, and a sub-agent belongs to whoever sent it", async ({ machine }) => {
  const ids = `- **Agent ID (also)**: ${AGENT}\n- **Conversation ID (also)**: local-conv-1`;
  const origin = session(machine, { conversation: 'local-conv-1', notes: [ids], typed: true });
  const fork = session(machine, { conversation: 'local-conv-2', began: Date.now() });
  const copies = origin.entries.map((entry) => ({ ...entry, id: `copy-${entry.id}` }));
  writeFileSync(fork.path, readFileSync(fork.path, 'utf8').replace(/\n.*/s, '\n') + jsonLines(copies));
  const notes = [`This message is from agent ${AGENT}, conversation local-conv-1.\nIt reads your last message.`];
  session(machine, { conversation: 'local-conv-3', about: { hidden: true }, notes });

  expect(await machine.json('show', origin.id)).toMatchObject({ origin: 'terminal', tokens: { input: 6 * 120 } });
  expect(await machine.json('show', fork.id)).toMatchObject({ parent: origin.id });
  expect((await machine.json('usage')).total.tokens.input).toBe(6 * 120);
  await act(machine, 'delete', origin.id);
  expect(await machine.ids()).toEqual([fork.id]);
  expect(await machine.agentps('show', 'local-conv-3')).toMatchObject({ status: 1 });
});

test('it has the conversation that it reopened, until it may have turned to another', async ({ machine }) => {
  const started = Date.now() - 10 * MINUTE;
  const terminalUse = { input: started, output: started + 3000 };
  const { id } = session(machine);
  note(machine, id, started - MINUTE);
  const { argv } = await startAgent(machine, 'letta', { args: ['--new'], started, terminalUse });
  expect(await machine.ids('--live')).toEqual([null]);
  argv.pop();
  expect(await machine.ids('--live')).toEqual([id]);
  note(machine, id, started + 3000);
  expect(await machine.ids('--live')).toEqual([id]);

  // A headless run has overwritten the note.
  const passing = session(machine, { began: started + 4000, at: started + 6000 });
  note(machine, passing.id, started + 4000);
  expect(await machine.ids('--live')).toEqual([null]);

  // After /new.
  const at = started + 5 * MINUTE;
  const next = session(machine, { began: at, at, empty: true });
  note(machine, next.id, at);
  expect(await machine.ids('--live')).toEqual([null]);
  Object.assign(terminalUse, { input: at - 100, output: at });
  expect(await machine.ids('--live')).toEqual([next.id]);
});

test('a conversation that is still on its screen after /new is not its own', async ({ machine }) => {
  const started = Date.now() - 10 * MINUTE;
  const { id } = session(machine, { at: started + MINUTE, prompt: 'Feed the walrus now', typed: true });
  const tmux = machine.addProcess({ argv: ['tmux'], name: 'tmux: server', panes: [] });
  const terminalUse = { input: Date.now(), output: Date.now() };
  const { pid } = await startAgent(machine, 'letta', { started, parentPid: tmux.pid, terminal: 1, terminalUse });
  const view = () => ({ screen: screenFrom('› Feed the walrus now'), obstacle: null });
  tmux.panes.push({ target: 'work:0.0', id: '%0', title: '', pid, view });
  expect(await machine.ids('--live')).toEqual([id]);
  session(machine, { at: started + 2 * MINUTE, empty: true });
  expect(await machine.ids('--live')).toEqual([null]);
});

test('an id in its arguments is stale after /new', async ({ machine }) => {
  const started = Date.now() - 10 * MINUTE;
  const terminalUse = { input: started, output: started };
  const { id } = session(machine);
  await startAgent(machine, 'letta', { args: ['--conv', id], started, terminalUse });
  const other = session(machine, { at: started + MINUTE, typed: true });
  expect(await machine.ids('--live')).toEqual([id]);
  Object.assign(terminalUse, { input: started + MINUTE, output: started + MINUTE });
  expect(await machine.ids('--live')).toEqual([other.id]);
});

test('it is stopped by the signal that it heeds, and a new one does not reopen the last', async ({ machine }) => {
  const { id } = session(machine);
  const { signals } = await startAgent(machine, 'letta', { args: ['--conversation', id], ignores: ['SIGTERM'] });
  expect(await machine.agentps('kill', '-y', id)).toMatchObject({ status: 0 });
  expect(signals).toEqual(['SIGHUP']);
  installRecorder(machine, 'letta');
  expect((await machine.json('new', 'letta')).argv).toEqual(['letta', '--new']);
});
