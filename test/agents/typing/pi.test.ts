import { expect, test } from 'vitest';
import { useDesk } from '../support/desk.ts';
import { PI } from '../support/pi.ts';
import { Driven, leavesShellAlone, typing } from '../support/typing.ts';

const desk = useDesk(PI);
const run = typing(desk);

const EXTENSION = `export default function (pi) {
  pi.on('tool_call', async ({ input }, { ui }) => ((await ui.confirm('Allow?', input.command)) ? undefined : { block: true }));
  pi.registerCommand('note', { description: 'Opens an editor', handler: (_args, { ui }) => ui.editor('Your note', '') });
}`;

test("a project is trusted, its extension's question is answered, and its editor gets no prompt", async () => {
  const project = desk.machine.mkdir('untrusted');
  desk.machine.write(`${project}/.pi/extensions/gate.js`, EXTENSION);
  desk.machine.write(
    '.pi/agent/settings.json',
    JSON.stringify({ defaultProvider: 'mock', defaultModel: 'mock-large' }),
  );
  const terminal = await desk.terminal('trusting', project);
  await terminal.run('pi');
  const agent = new Driven(desk, terminal);
  const { options } = await agent.asks({ kind: 'other', text: expect.stringContaining('untrusted') });
  await agent.refuses('unsupported', 'answer', 'yes');
  await agent.does('answer', options.find(({ label }) => label === 'Trust (this session only)').key);
  await agent.rests();

  for (const [reply, file] of [
    ['no', 'refused'],
    ['1', 'granted'],
  ]) {
    await agent.does('send', `topic-gate run: touch ${desk.project}/${file}`);
    await agent.asks({ kind: 'other', text: expect.stringContaining(file) });
    await agent.refuses('blocked', 'send', 'topic-never hello');
    await agent.does('answer', reply);
    await agent.rests({ last_turn: 'done' });
  }
  expect([agent.made('refused'), agent.made('granted')]).toEqual([false, true]);

  await agent.does('send', '--raw', '/note');
  await terminal.shows('Your note');
  await agent.refuses('unsupported', 'send', 'topic-never hello');
  await terminal.close();
});

leavesShellAlone(desk, run);
