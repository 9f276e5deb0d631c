import { expect, test } from 'vitest';
import { CLINE } from '../support/cline.ts';
import { useDesk } from '../support/desk.ts';
import { Driven, leavesShellAlone, typing } from '../support/typing.ts';

const desk = useDesk(CLINE);

test('a first run starts the hub', async () => {
  await desk.pastSession('topic-early hello');
});

const run = typing(desk);

const calling = (name, input) =>
  run.agent.does('send', `topic-call ${desk.model.script(name, { tools: [{ name, input }] })}`);

test('a choice is picked by its number, and several commands and an edit are given whole', async () => {
  const { agent } = run;
  await calling('ask_question', { question: 'Which fruit?', options: ['Pears', 'Plums'] });
  await agent.asks({ kind: 'choice', text: 'Which fruit?' });
  await agent.refuses('unsupported', 'answer', '3');
  await agent.does('answer', '2');
  await agent.rests();
  expect(JSON.stringify(JSON.parse(desk.model.requests().at(-1).body).messages.at(-1))).toContain('Plums');

  await calling('run_commands', { commands: ['touch one', 'touch two\ntouch three'] });
  await agent.asks({ text: 'touch one\ntouch two\ntouch three' });
  await agent.does('answer', 'yes');
  await agent.rests();
  await calling('editor', { path: `${desk.project}/four`, new_text: 'Four' });
  await agent.asks({ text: `${desk.project}/four` });
  await agent.does('answer', 'yes');
  await agent.rests();
  expect(['one', 'three', 'four'].map((name) => agent.made(name))).toEqual([true, true, true]);
});

// Its input box does not get the keyboard back from a menu, so this takes an agent of its own.
test('nothing is typed into a menu', async () => {
  const agent = await Driven.start(desk, 'menu');
  await agent.does('send', '--raw', '/model');
  await agent.terminal.shows('Select Model');
  await agent.refuses('not_blocked', 'answer', '1');
  await agent.refuses('unsupported', 'send', 'topic-never hello');
  await agent.terminal.close();
});

leavesShellAlone(desk, run);
