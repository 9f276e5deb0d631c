import { expect } from 'vitest';
import { editorSummary } from '../../../handlers/cursor/editor.ts';
import { eventsOf } from '../../../handlers/cursor/messages.ts';
import { fieldNumber } from '../../../handlers/cursor/protobuf.ts';
import { lookalikes } from '../../../handlers/cursor/store.ts';
import { act, contentsOf, did } from '../../support/actions.ts';
import { editorChat, mirror, session } from '../../support/agents/cursor.ts';
import { test } from '../../support/fake-machine.ts';
import { installRecorder, startAgent } from '../../support/stand-ins.ts';
import { DAY } from '../../support/stores.ts';

const startCursor = (machine, options) =>
  startAgent(machine, 'cursor-agent/versions/2026.10/index.js', { argv0: '/home/dev/.local/bin/agent', ...options });

test("an editor's chat is listed once, and can be neither deleted nor resumed", async ({ machine }) => {
  const remote = editorChat(machine, {
    composer: { workspaceIdentifier: { uri: { scheme: 'vscode-remote', fsPath: '/srv/app' } } },
  });
  const archived = editorChat(machine);
  const items = { 'composer.composerHeaders': { allComposers: [{ composerId: archived.id, isArchived: true }] } };
  const chat = editorChat(machine, { items, composer: { text: 'An unsent draft' } });
  mirror(machine, { id: chat.id, prompt: 'From the transcript' });
  const rows = await machine.json('list');
  expect(rows.map((row) => [row.session, row.cwd, row.title]).sort()).toEqual(
    [
      [chat.id, chat.cwd, 'Fix the build'],
      [remote.id, null, 'Fix the build'],
    ].sort(),
  );

  const before = [contentsOf(machine, '.config'), contentsOf(machine, '.cursor')];
  const deletion = await machine.agentps('delete', '--yes', chat.id);
  expect([deletion.status, deletion.stderr]).toEqual([1, expect.stringContaining('delete it in the editor')]);
  expect([contentsOf(machine, '.config'), contentsOf(machine, '.cursor')]).toEqual(before);
  expect((await machine.agentps('resume', chat.id)).stderr).toContain('open it in the editor');

  editorChat(machine, { id: chat.id, prompt: 'Mend the roof', composer: { text: 'An unsent draft' } });
  expect(await machine.json('search', 'roof')).toMatchObject([{ session: chat.id, title: 'Mend the roof' }]);
});

test('a CLI chat goes and returns with its sub-agents and its transcript', async ({ machine }) => {
  const chat = session(machine);
  session(machine, { meta: { subagentInfo: { parentAgentId: chat.id } } });
  mirror(machine, chat);
  const before = contentsOf(machine, '.cursor');
  expect(await act(machine, 'delete', chat.id)).toEqual(did(chat));
  expect(contentsOf(machine, '.cursor')).toEqual({});
  expect((await machine.agentps('restore', chat.id)).status).toBe(0);
  expect(contentsOf(machine, '.cursor')).toEqual(before);
});

test('resume finds the store that has the chat, keeps a narrow mode, and stays in its directory', async ({
  machine,
}) => {
  const calls = installRecorder(machine, 'cursor-agent');
  const chat = session(machine, { meta: { mode: 'plan', isRunEverything: true } });
  await machine.agentps('resume', chat.id, { env: { XDG_CONFIG_HOME: machine.path('.config') } });
  expect((await machine.agentps('resume', chat.id, '--in', '.')).stderr).toContain('only in its own directory');
  expect(calls()).toMatchObject([
    { args: [`--resume=${chat.id}`, '--mode', 'plan'], env: { CURSOR_CONFIG_DIR: machine.path('.cursor') } },
  ]);
});

test('a process is tied to its chat by a descriptor, its log or its arguments', async ({ machine }) => {
  const open = session(machine, { pending: 'AskQuestion' });
  const child = session(machine, { meta: { subagentInfo: { rootParentAgentId: open.id } } });
  const [logged, named, left] = ['a', 'b', 'c'].map((name) => session(machine, { cwd: `src/${name}` }));
  const holder = await startCursor(machine, { reads: [child.path] });
  const logger = await startCursor(machine, { cwd: 'src/a' });
  const resumed = await startCursor(machine, { cwd: 'src/b', args: [`--resume=${named.id}`] });
  const moved = await startCursor(machine, { cwd: 'src/c', args: ['--resume', left.id] });
  await startCursor(machine, { args: ['worker-server'] });
  const logs = `${machine.env.TMPDIR}/cursor-agent-logs-${process.getuid()}`;
  machine.write(
    `${logs}/session-2026-01-01T00-00-00-${logger.pid}-1.log`,
    `request {"conversation_id":"${logged.id}"}\n`,
  );
  session(machine, { cwd: 'src/c', at: Date.now() });
  for (const chat of [open, logged, named]) mirror(machine, { id: chat.id, ended: chat === named });

  const rows = await machine.json('list', '--live');
  expect(Object.fromEntries(rows.map((row) => [row.pid, [row.session, row.match, row.status]]))).toEqual({
    [holder.pid]: [open.id, 'exact', 'blocked'],
    [logger.pid]: [logged.id, 'inferred', 'working'],
    [resumed.pid]: [named.id, 'inferred', 'idle'],
    [moved.pid]: [null, null, 'unknown'],
  });
});

test('a fresh agent is not given an old chat whose only time of use is a renewed mtime', async ({ machine }) => {
  const { path, cwd } = session(machine, { at: Date.now() - 90 * DAY });
  const { pid } = await startAgent(machine, 'cursor-agent');
  machine.write(path.replace('store.db', 'meta.json'), JSON.stringify({ cwd }));
  expect(await machine.json('list', '--live')).toMatchObject([{ pid, session: null }]);
});

test('flat transcripts are read, and each is deleted alone', async ({ machine }) => {
  const [folder, lines, plain] = ['.cursor/projects/app', crypto.randomUUID(), crypto.randomUUID()];
  machine.write(`${folder}/.workspace-trusted`, JSON.stringify({ workspacePath: machine.mkdir('src/app') }));
  const text = [
    'user:',
    '<user_query>Feed it</user_query>',
    'assistant:',
    '[Thinking] Hm',
    '  more',
    '[Tool call] Shell',
  ];
  text.push('  command: make food', '', '[Tool result] Shell', '  ok', 'It is fed.');
  machine.write(`${folder}/agent-transcripts/${plain}.txt`, text.join('\n'));
  const others = contentsOf(machine, '.cursor');
  const bare = { role: 'user', message: { content: [{ type: 'text', text: 'Water it' }] } };
  machine.write(`${folder}/agent-transcripts/${lines}.jsonl`, `${JSON.stringify(bare)}\n`);

  expect(await machine.json('show', lines)).toMatchObject({ title: 'Water it', cwd: machine.path('src/app') });
  expect(await machine.json('show', plain, '--transcript')).toMatchObject([
    { type: 'prompt', text: 'Feed it' },
    { type: 'tool', text: 'make food' },
    { type: 'reply', text: 'It is fed.' },
  ]);
  expect(await act(machine, 'delete', lines)).toEqual(did({ id: lines }));
  expect(contentsOf(machine, '.cursor')).toEqual(others);
});

test.for([
  ['Exit code: 0', { output: { success: {} }, isError: false }, false],
  ['Exit code: 1', {}, true],
  ['No', { isError: true }, true],
  ['No', { output: { rejected: {} } }, true],
])('the result "%s" with %j has failed: %s', ([result, highLevelToolCallResult, failed]) => {
  const providerOptions = { cursor: { highLevelToolCallResult } };
  const item = { role: 'tool', content: [{ type: 'tool-result', result }], providerOptions };
  expect([...eventsOf(item)]).toMatchObject([{ type: 'result', failed }]);
});

test('the context is read from the CLI and the editor', async ({ machine }) => {
  const sizes = Buffer.from([0x08, 0xac, 0x02, 0x1a, 0x01, 0x10, 0x10, 0x7f]);
  expect([1, 2, 3].map((field) => fieldNumber(sizes, field))).toEqual([300, 127, undefined]);
  const chat = editorChat(machine, { composer: { contextTokensUsed: 900, contextTokenLimit: 1000 } });
  const summary = editorSummary({ ...chat, workspace: 'none' }, { env: (name) => machine.env[name] });
  expect(summary).toMatchObject({ origin: 'editor', contextTokens: 900, contextWindow: 1000 });
});

test('a nudge is no prompt, and only a transcript that is not read is named', ({ machine }) => {
  const text = '<user_query>Briefly inform the user about the task result.</user_query>';
  expect([...eventsOf({ role: 'user', content: [{ type: 'text', text }] })]).toEqual([]);
  const { path } = mirror(machine, { id: editorChat(machine).id });
  const stray = machine.write(path.replace('.jsonl', '.json'), '{}');
  expect(lookalikes({ dir: machine.path('.cursor'), env: (name) => machine.env[name] })).toEqual([{ path: stray }]);
});
