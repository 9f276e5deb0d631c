import { expect, test } from 'vitest';
import { useDesk } from '../support/desk.ts';
import { GOOSE } from '../support/goose.ts';
import { typing } from '../support/typing.ts';

const desk = useDesk(GOOSE);
const run = typing(desk);

test('nothing is typed while a turn runs, since its next question would take the keys', async () => {
  const { agent } = run;
  await agent.does('send', 'topic-slow hold: never');
  await agent.terminal.listed({ status: 'working' });
  await agent.refuses('unsupported', 'send', 'topic-never hello');
  await agent.terminal.press('C-c');
  await agent.rests({ last_turn: expect.toBeOneOf(['interrupted', null]) });
});

test('it is followed to the session that /new makes, and a run beside it is not taken for that', async () => {
  const { agent } = run;
  const { session } = await agent.rests();
  await desk.pastSession('topic-passing hello');
  await agent.rests({ session });
  await agent.does('send', '--raw', '/new');
  await agent.terminal.shows('Started a new session');
  const [, id] = /Started a new session · (\S+)/.exec(await agent.terminal.screen());
  await agent.rests({ session: id });
  expect(await desk.machine.agentps('send', session, 'topic-astray hello')).toMatchObject({ status: 1 });
  await agent.does('send', 'topic-arrived hello', '--wait');
});
