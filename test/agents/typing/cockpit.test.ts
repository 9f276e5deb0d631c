// The whole of it, as a person does it: the manual's tmux keys, and three agents that each ask something.
import { expect, test } from 'vitest';
import { PROJECT } from '../../support/machine.ts';
import { CLAUDE } from '../support/claude.ts';
import { CODEX } from '../support/codex.ts';
import { useDesk } from '../support/desk.ts';
import { Driven } from '../support/typing.ts';

const desk = useDesk(CLAUDE);
const agents = [];
let person = null;

test('one key shows every question, and y, y, n answers them', async () => {
  await desk.add(CODEX);
  for (const [name, command] of Object.entries({ refused: 'claude', second: 'codex', first: 'claude' })) {
    const terminal = await desk.terminal(name);
    await terminal.run(command);
    const agent = new Driven(desk, terminal);
    await terminal.listed({});
    await agent.takesPrompts();
    await agent.does('send', `topic-${name} run: touch ${name}`);
    await agent.asks();
    agents.push(agent);
  }
  const keys = /```tmux\n(.*?)# The bar/s.exec(desk.machine.read(`${PROJECT}/docs/recipes.md`))[1];
  await desk.tmux('source-file', desk.machine.write('.tmux.conf', keys));
  await desk.terminal('desk');
  person = await desk.terminal('person');
  await person.resize(90, 30);
  await person.run('env -u TMUX tmux attach -t desk');
  await person.shows('[desk]');

  await person.press('C-b', 'a');
  for (const [name, key] of Object.entries({ first: 'y', second: 'y', refused: 'n' })) {
    await person.shows(new RegExp(`asks to use .*\\n.* {2}touch ${name} `));
    await desk.machine.run(['sleep', '0.6']);
    await person.press(key);
  }
  for (const agent of agents) await agent.rests();
  expect(['first', 'second', 'refused'].map((name) => agents[0].made(name))).toEqual([true, true, false]);
  await person.press('q');
});

test('another key goes to whoever has waited longest, which is then seen', async () => {
  await desk.eventually(async () => (await desk.machine.sh('ps axo args')).stdout).not.toContain('agentps top');
  await person.press('C-b', 'A');
  await person.shows('Answer to topic-first');
  await agents[2].rests({ unseen: false });
  await agents[1].rests({ unseen: true });
});
