import { describe, expect, test } from 'vitest';
import { useDesk } from './support/desk.ts';
import { essentials, takesHandoff } from './support/essentials.ts';
import { OMP } from './support/omp.ts';
import { startsAndRevives } from './support/starting.ts';

describe('every day', () => {
  const desk = useDesk(OMP);
  essentials(desk);
  takesHandoff(desk);

  test('a rename is seen in a session that has been read', async () => {
    const terminal = await (await desk.terminal('renaming')).launch();
    await terminal.ask('topic-named hello');
    const { session } = await terminal.listed({ match: 'exact', status: 'idle', title: expect.any(String) });
    await desk.agentps('show', session);
    await terminal.enter('/rename Ferry times');
    await terminal.listed({ session, title: 'Ferry times' });
    expect(await desk.agentps('show', session)).toMatchObject({ title: 'Ferry times', user_messages: 1 });
    await desk.agentps('kill', '-y', session);
  });
});

describe('starting', () => startsAndRevives(useDesk(OMP)));
