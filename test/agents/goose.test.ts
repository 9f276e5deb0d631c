import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { about, useDesk } from './support/desk.ts';
import { essentials } from './support/essentials.ts';
import { GOOSE } from './support/goose.ts';
import { startsAndRevives } from './support/starting.ts';

describe('goose', () => {
  const desk = useDesk(GOOSE);
  // Goose counts in seconds, so agents that start within two of each other stay unmatched.
  const open = desk.terminal.bind(desk);
  desk.terminal = (...args) => sleep(2000).then(() => open(...args));
  essentials(desk);

  test('an id that it gives out again gets no name, and is not restored over', async () => {
    const { session } = await desk.pastSession('topic-earlier hello');
    await desk.agentps('rename', session, 'Earlier');
    await desk.agentps('delete', '-y', session);
    expect(await desk.pastSession('topic-later hello')).toMatchObject({ session });
    expect(await desk.machine.agentps('restore', session)).toMatchObject({ status: 1, stderr: about('another') });
    expect(await desk.row(session)).toMatchObject({ title: about('topic-later') });
  });

  test('a compaction keeps the prompts and the spending', async () => {
    const terminal = await (await desk.terminal('compacting', desk.machine.mkdir('src/other'))).launch();
    await terminal.ask('topic-compact hello');
    const { session } = await terminal.listed({ status: 'idle', session: expect.any(String) });
    expect(await desk.agentps('show', session)).toMatchObject({ tokens: { output: 10 } });
    await terminal.enter('/compact');
    await terminal.shows('Are you sure');
    await terminal.press('Enter');
    await terminal.shows('Compaction complete');
    const figures = { user_messages: 1, assistant_messages: 1, tokens: { output: 20 } };
    expect(await desk.agentps('show', session)).toMatchObject(figures);
  });
});

describe('starting', () => startsAndRevives(useDesk(GOOSE)));
