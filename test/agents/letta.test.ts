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

  test("one that gets a deleted one's id inherits nothing, and is not overwritten", async () => {
    const { session } = await desk.pastSession('topic-gone hello');
    await desk.agentps('rename', session, 'Old name');
    const { stdout, stderr } = await desk.machine.agentps('delete', '-y', session);
    expect(stdout + stderr).toContain('will then need --new');
    expect(await desk.pastSession('topic-heir hello')).toMatchObject({ session, title: about('topic-heir') });
    expect(await desk.machine.agentps('restore', session)).toMatchObject({ status: 1 });
  });

  test("an agent's default conversation is deleted, restored and resumed", async () => {
    const cwd = desk.machine.mkdir('src/depot');
    const terminal = await (await desk.terminal('first', cwd)).launch('letta --new-agent');
    await terminal.ask('topic-default remember the word rowan');
    const { session, short_id } = await terminal.listed({ session: expect.stringMatching(/^default@agent-local-/) });
    for (const verb of ['kill', 'delete']) await desk.agentps(verb, '-y', short_id);
    await desk.agentps('restore', short_id);
    const resumed = await (await desk.terminal('default')).launch(`agentps resume ${short_id}`);
    expect(await resumed.ask('topic-back which word')).toContain('the word rowan');
    await resumed.listed({ session, cwd });
    await desk.agentps('kill', '-y', short_id);
  });
});

describe('starting', () => startsAndRevives(useDesk(LETTA)));
