import { expect, test } from 'vitest';
import { CLAUDE } from './support/claude.ts';
import { useDesk } from './support/desk.ts';

const desk = useDesk({
  ...CLAUDE,
  configure(machine, project) {
    CLAUDE.configure(machine, project);
    const statusLine = { type: 'command', command: 'cat > ~/status.new && mv ~/status.new ~/status.json' };
    const settings = { ...JSON.parse(machine.read('.claude/settings.json')), statusLine };
    machine.write('.claude/settings.json', JSON.stringify({ ...settings, model: 'claude-sonnet-4-6[1m]' }));
    machine.write('.claude/commands/mend.md', 'topic-mend $ARGUMENTS');
  },
});

let terminal = null;
let row = null;

async function lastPromptsAre(...expected) {
  const prompts = async () =>
    (await desk.agentps('show', row.session, '--transcript')).filter(({ type }) => type === 'prompt');
  await desk
    .eventually(async () => (await prompts()).slice(-expected.length).map(({ text }) => text))
    .toEqual(expected);
  await terminal.listed({ status: 'idle' });
}

test('a slash command is a prompt, with its arguments', async () => {
  terminal = await (await desk.terminal('reading')).launch();
  await terminal.ask('topic-first hello');
  row = await terminal.listed({ status: 'idle' });
  await terminal.enter('/mend the marmalade');
  await lastPromptsAre('topic-first hello', '/mend the marmalade');
});

test('words at an approval and a queued prompt are prompts, once each', async () => {
  const slow = 'topic-slow run: touch begun; until [ -e go ]; do sleep 0.2; done';
  await terminal.send(slow);
  await terminal.shows(CLAUDE.asking);
  await terminal.listed({ status: 'blocked' });
  await terminal.press('Tab');
  await terminal.enter('topic-added be brief');
  await terminal.listed({ status: 'working' });
  await terminal.enter('topic-queued skip the narwhal');
  await terminal.shows(/Queued|queued messages/);
  desk.machine.write(`${desk.project}/go`, '');
  await lastPromptsAre(slow, 'topic-added be brief', 'topic-queued skip the narwhal');
});

test('a turn that was rewound is not handed on', async () => {
  await terminal.ask('topic-wrong drop the quince');
  await terminal.enter('/rewind');
  await terminal.shows('(current)');
  await terminal.press('Up');
  await terminal.shows(/❯ topic-wrong.*\n.*No code changes/);
  await terminal.press('Enter');
  await terminal.answer('Enter', 'Restore conversation');
  await terminal.shows(/─\n❯\stopic-wrong/);
  await terminal.press('C-u');
  await desk.eventually(() => terminal.screen()).not.toContain('quince');
  await terminal.ask('topic-right add an index');
  const handoff = async () => (await desk.machine.agentps('handoff', row.session)).stdout;
  await desk.eventually(handoff).toContain('add an index');
  expect(await handoff()).toContain('narwhal');
  expect(await handoff()).not.toContain('quince');
});

test('the context is what Claude gives its status line, also after a compaction', async () => {
  const theirs = () => JSON.parse(desk.machine.read('status.json')).context_window;
  const ours = () => desk.row(row.session);
  const usage = { input_tokens: 7, cache_read_input_tokens: 9000, cache_creation_input_tokens: 300, output_tokens: 50 };
  await terminal.send(`topic-size ${desk.model.script('size', { text: 'Measured.', usage })}`);
  await desk.eventually(theirs).toMatchObject({ total_input_tokens: 9307, context_window_size: 1_000_000 });
  await desk.eventually(ours).toMatchObject({ context_tokens: 9307, context_window: 1_000_000, origin: 'terminal' });

  await terminal.enter('/compact');
  await desk.eventually(theirs).toMatchObject({ total_input_tokens: 0 });
  await desk.eventually(ours).toMatchObject({ context_tokens: null });
  await terminal.ask('topic-after hello');
  await desk.eventually(theirs).toMatchObject({ total_input_tokens: 100 });
  await desk.eventually(ours).toMatchObject({ context_tokens: 100 });
});
