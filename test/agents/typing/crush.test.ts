import { expect, test } from 'vitest';
import { CRUSH } from '../support/crush.ts';
import { useDesk } from '../support/desk.ts';
import { MODEL_URL } from '../support/model.ts';
import { Driven, leavesShellAlone, typing } from '../support/typing.ts';

const desk = useDesk(CRUSH);
const run = typing(desk);

function calling(name, input) {
  const words = desk.model.script(`call-${desk.model.requests().length}`, { tools: [{ name, input }] });
  return run.agent.does('send', `topic-call ${words}`);
}

test('a write, a look outside the project and a fetch name their file or address', async () => {
  const { agent } = run;
  const path = `${desk.project}/notes.txt`;
  const outside = desk.machine.write('elsewhere/secret.txt', 'text');
  for (const [name, input, size] of [
    ['write', { file_path: path, content: 'line\n'.repeat(90) }, [200, 45]],
    ['edit', { file_path: path, old_string: 'line\n', new_string: 'x', replace_all: true }, [48, 30]],
    ['view', { file_path: outside }, [80, 24]],
    ['ls', { path: desk.machine.path('elsewhere') }, [80, 24]],
    ['fetch', { url: `${MODEL_URL}/page`, format: 'text' }, [140, 45]],
  ]) {
    await agent.terminal.resize(...size);
    await agent.takesPrompts();
    await calling(name, input);
    await agent.asks({ kind: 'permission', tool: name, text: input.file_path ?? input.path ?? input.url });
    await agent.does('answer', 'yes');
    await agent.rests({ last_turn: 'done' });
  }
  expect(desk.machine.read(path)).toBe('x'.repeat(90));
});

test('a command that is longer than its box is given whole, and a refusal ends the turn', async () => {
  const { agent } = run;
  const command = Array.from({ length: 70 }, (_, at) => `touch many-${at}`).join('\n');
  await calling('bash', { command, description: 'Make many' });
  await agent.asks({ text: command });
  await agent.does('answer', 'no');
  await agent.rests({ last_turn: 'interrupted' });
  expect(agent.made('many-0')).toBe(false);
});

test('nothing is typed while the conversation has the keyboard, or beside an attachment', async () => {
  const { agent } = run;
  await agent.terminal.press('Tab');
  await agent.terminal.shows('focus editor');
  await agent.refuses('unsupported', 'send', 'topic-never hello');
  await agent.terminal.press('Tab');
  await agent.takesPrompts();

  await desk.tmux('set-buffer', 'line\n'.repeat(20));
  await desk.tmux('paste-buffer', '-pr', '-t', agent.terminal.pane);
  await agent.terminal.shows(/paste_\d\.txt *\n +>/);
  await agent.refuses('draft', 'send', 'topic-never hello');
  await agent.terminal.press('Enter');
  await agent.rests();
});

test('the offer to initialise a project is a question', async () => {
  desk.machine.write('fresh/main.c', '');
  const terminal = await desk.terminal('fresh', desk.machine.path('fresh'));
  await terminal.run('crush');
  const agent = new Driven(desk, terminal);
  await agent.asks({ kind: 'other', text: expect.stringContaining('initialize this project') });
  await agent.refuses('unsupported', 'answer', 'yes');
  await agent.does('answer', 'no');
  await agent.rests();
  await terminal.close();
});

leavesShellAlone(desk, run);
