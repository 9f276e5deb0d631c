import { expect } from 'vitest';
import { amp } from '../../../handlers/amp.ts';
import { act, skipped } from '../../support/actions.ts';
import { log, thread } from '../../support/agents/amp.ts';
import { test } from '../../support/fake-machine.ts';
import { startAgent } from '../../support/stand-ins.ts';

test('a thread that has not been fetched has no count of messages, and nothing to hand off', async ({ machine }) => {
  const { id } = log(machine);
  expect(await machine.json('show', id)).toMatchObject({ user_messages: null, assistant_messages: null });
  expect(await machine.agentps('handoff', id)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('--fetch amp'),
  });
});

test('--fetch says why it cannot', async ({ machine }) => {
  log(machine);
  const refusal = async (agent) => {
    const { status, stderr } = await machine.agentps('index', '--fetch', agent);
    return `${status} ${stderr}`;
  };
  expect(await refusal('claude')).toMatch(/^1 .*nothing to fetch/);
  expect(await refusal('nobody')).toMatch(/^2 .*use amp/);
  expect(await refusal('amp')).toMatch(/^1 .*amp is not on PATH/);
});

test('logs tie a process to the thread that it wrote last', async ({ machine }) => {
  const opened = log(machine, { state: 'working' });
  const holder = await startAgent(machine, 'amp', { writes: [opened.path], cwd: 'src/other' });
  const writer = await startAgent(machine, 'amp', { args: ['threads', 'continue', opened.id] });
  await startAgent(machine, 'amp', { args: ['threads', 'list'] });
  await startAgent(machine, 'amp', { args: ['notes.md'] });
  await startAgent(machine, 'lamp');
  log(machine, { pid: writer.pid });
  const left = log(machine, { pid: writer.pid, at: Date.now() });
  const current = log(machine, { pid: writer.pid, at: Date.now() + 1000, state: 'streaming' });

  const rows = await machine.json('list', '--live');
  expect(Object.fromEntries(rows.map((row) => [row.session, [row.pids, row.match, row.status, row.cwd]]))).toEqual({
    [opened.id]: [[holder.pid], 'exact', 'unknown', machine.path('src/other')],
    [current.id]: [[writer.pid], 'inferred', 'working', machine.path('src/app')],
  });
  expect(await act(machine, 'delete', left.id)).toEqual(skipped(left, 'may_be_open'));
});

test('a result has its output, and a call that waits or was refused has no good one', async ({ machine }) => {
  const runs = [
    { status: 'done', result: { content: '1: tea' } },
    { status: 'done', result: { diff: '+tea' } },
    { status: 'done', result: ['a.ts', 'b.ts'] },
    { status: 'done', result: { output: '', exitCode: 2 } },
    { status: 'rejected-by-user', reason: 'Not that' },
    { status: 'blocked-on-user' },
  ];
  const document = thread(machine);
  document.messages.push({ role: 'user', content: runs.map((run) => ({ type: 'tool_result', run })) });
  machine.write(`.local/share/amp/threads/${document.id}.json`, JSON.stringify(document));
  const results = (await machine.json('show', document.id, '--transcript')).filter(({ type }) => type === 'result');
  expect(results.map(({ text, failed }) => [text || '', failed])).toEqual([
    ['ok', false],
    ['1: tea', false],
    ['+tea', false],
    ['a.ts\nb.ts', false],
    ['', true],
    ['Not that', true],
  ]);
});

test('a summary tells the origin, and the context until a compaction', ({ machine }) => {
  const document = thread(machine);
  document.env.initial.platform = { client: 'CLI Execute Mode' };
  document.messages[1].usage.maxInputTokens = 168_000;
  const summary = () => amp.summarise({ files: [machine.write('thread.json', JSON.stringify(document))] });
  expect(summary()).toMatchObject({ origin: 'headless', contextTokens: 350, contextWindow: 168_000 });
  document.messages.push({ role: 'info', content: [{ type: 'summary' }] });
  expect(summary().contextTokens).toBeUndefined();
});
