import { describe, expect, test } from 'vitest';
import { about, useDesk } from './support/desk.ts';
import { essentials } from './support/essentials.ts';
import { LETTA } from './support/letta.ts';
import { startsAndRevives } from './support/starting.ts';

describe('every day', () => {
  const desk = useDesk(LETTA);
  essentials(desk);

  test('a plain start reopens the last conversation, which resumes in the mode that it had', async () => {
    const { session } = await desk.pastSession('topic-last hello');
    const terminal = await (await desk.terminal('plain')).launch('letta --permission-mode standard');
    await terminal.listed({ session });
    await terminal.ask('topic-careful hello');
    await terminal.listed({ session, title: about('topic-careful') });
    await desk.agentps('kill', '-y', session);

    const resumed = await (await desk.terminal('careful')).launch(`agentps resume ${session}`);
    await resumed.send('topic-asking run: touch allowed');
    await resumed.listed({ session, status: 'blocked' });
    await desk.agentps('kill', '-y', session);
  });

  test('it starts once its last conversation is deleted, and the next with that id inherits nothing', async () => {
    const { session } = await desk.pastSession('topic-gone hello');
    await desk.agentps('rename', session, 'Old name');
    await desk.agentps('delete', '-y', session);
    const terminal = await (await desk.terminal('after')).launch('letta');
    await terminal.ask('topic-default hello');
    const fallback = await terminal.listed({ title: about('topic-default') });
    await desk.agentps('kill', '-y', fallback.session);

    expect(await desk.pastSession('topic-heir hello')).toMatchObject({ session, title: about('topic-heir') });
    expect(await desk.machine.agentps('restore', session)).toMatchObject({ status: 1 });
    const resumed = await (await desk.terminal('default')).launch(`agentps resume ${fallback.short_id}`);
    expect(await resumed.ask('topic-back hello')).toContain('topic-default');
    await desk.agentps('kill', '-y', fallback.session);
  });
});

describe('starting', () => startsAndRevives(useDesk(LETTA)));
