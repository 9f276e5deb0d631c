import { statSync } from 'node:fs';
import { expect } from 'vitest';
import { act } from '../../support/actions.ts';
import { reply, session, tool, user } from '../../support/agents/continue.ts';
import { test } from '../../support/fake-machine.ts';
import { screenFrom } from '../../support/screens.ts';
import { installRecorder, startAgent } from '../../support/stand-ins.ts';
import { DAY, MINUTE } from '../../support/stores.ts';

const typed = (machine, ...entries) =>
  machine.write(
    '.continue/input_history.json',
    JSON.stringify(entries.map(([text, timestamp]) => ({ text, timestamp }))),
  );

test("a restore keeps the file's time, which is the session's only one", async ({ machine }) => {
  const at = Date.now() - 40 * DAY;
  const { id, path } = session(machine, { at });
  machine.write('.continue/sessions/sessions.json', '[]');
  await act(machine, 'delete', id);
  await act(machine, 'restore', id);
  expect(statSync(path).mtimeMs).toBeCloseTo(at, 0);
  expect(await machine.json('list')).toMatchObject([{ session: id, last_used: Math.floor(at / 1000) }]);
});

test('a resume is a fork, and says so', async ({ machine }) => {
  const { id } = session(machine);
  const calls = installRecorder(machine, 'cn');
  expect((await machine.agentps('resume', id)).stderr).toContain('this is a fork');
  expect(calls()).toMatchObject([{ args: ['--fork', id] }]);
});

test("a fork's copies are not billed, and what /compact dropped still is", async ({ machine }) => {
  const history = [user('One'), reply('Copied'), user('Two'), reply('Own')];
  const fork = session(machine, { history, fields: { usage: { promptTokens: 1000, completionTokens: 30 } } });
  expect((await machine.json('show', fork.id)).tokens).toMatchObject({ input: 100, output: 30, cache_read: 900 });

  const summary = { message: { role: 'assistant', content: 'So far' }, conversationSummary: 'So far' };
  const usage = { promptTokens: 6000, completionTokens: 200 };
  const { id } = session(machine);
  await machine.json('usage');
  const compacted = session(machine, { id, history: [summary, user('More'), reply('Done')], fields: { usage } });
  expect(await machine.json('show', compacted.id)).toMatchObject({
    assistant_messages: 1,
    context_tokens: 1000,
    tokens: { input: 5100, output: 200, cache_read: 900 },
  });
  expect((await machine.json('usage', '--all')).total.tokens.output).toBe(30 + 200);
});

test("Anthropic's input leaves out the cache, and an editor records its directory as a URL", async ({ machine }) => {
  const details = { cached_tokens: 500, cache_read_tokens: 500, cache_write_tokens: 40 };
  const history = [
    { message: { role: 'user', content: [{ type: 'text', text: 'Tidy it' }] }, editorState: { type: 'doc' } },
    reply('Done', { prompt_tokens: 8, completion_tokens: 2, prompt_tokens_details: details }),
  ];
  const { id } = session(machine, {
    history,
    fields: { title: 'New Session', workspaceDirectory: 'file:///src/a%20b' },
  });
  expect(await machine.json('show', id)).toMatchObject({
    title: 'Tidy it',
    cwd: '/src/a b',
    origin: 'editor',
    tokens: { input: 8, cache_read: 500, cache_write: 40 },
  });
});

test('it has the session whose prompt was typed in its terminal, and no other', async ({ machine }) => {
  const started = Date.now() - 10 * MINUTE;
  const [early, late] = [started + MINUTE, started + 2 * MINUTE];
  const [first, second] = [early, late].map((time) => ({ input: time, output: time + 1000 }));
  const agents = [];
  for (const terminalUse of [first, second]) agents.push(await startAgent(machine, 'cn', { started, terminalUse }));
  const live = async () => (await machine.json('list', '--live')).sort((a, b) => a.pid - b.pid);
  const one = session(machine, { prompt: 'One', at: early + 1000 });
  const two = session(machine, {
    history: [user('Two'), tool('Bash', { command: 'make' }, 'generated')],
    at: late + 1000,
  });
  // Headless runs leave nothing in the list of what was typed.
  expect(await live()).toMatchObject([{ session: null }, { session: null }]);

  typed(machine, ['Two', late], ['One', early]);
  expect(await live()).toMatchObject([
    { session: one.id, status: 'idle' },
    { session: two.id, status: 'blocked', question: { text: 'make' } },
  ]);

  // Either could have run the later turn, and so have left the earlier session.
  Object.assign(first, second);
  expect(await live()).toMatchObject([{ session: null }, { session: null }]);
  expect(await machine.agentps('delete', '-y', one.id)).toMatchObject({ status: 1 });
});

test('in tmux it has the session that its pane shows, even just after its start', async ({ machine }) => {
  const started = Date.now() - 5000;
  const { id } = session(machine, {
    prompt: 'Feed the **walrus** now',
    at: started + 3000,
    fields: { title: 'Feeding' },
  });
  const tmux = machine.addProcess({ argv: ['tmux'], name: 'tmux: server', panes: [] });
  const terminalUse = { input: started, output: started };
  const { pid } = await startAgent(machine, 'cn', { started, parentPid: tmux.pid, terminal: 1, terminalUse });
  let text = 'Continue CLI';
  const view = () => ({ screen: screenFrom(text), obstacle: null });
  tmux.panes.push({ target: 'work:0.0', id: '%0', title: '', pid, view });
  expect(await machine.ids('--live')).toEqual([null]);
  text = '● Feed the walrus\n  now';
  expect(await machine.ids('--live')).toEqual([id]);
});
