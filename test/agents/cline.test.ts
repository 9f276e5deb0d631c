import { describe, expect, test } from 'vitest';
import { CLINE } from './support/cline.ts';
import { useDesk } from './support/desk.ts';
import { essentials } from './support/essentials.ts';
import { startsAndRevives } from './support/starting.ts';
import { Driven } from './support/typing.ts';

describe('cline', () => {
  const desk = useDesk(CLINE);
  essentials(desk);

  test('a session that it has resumed in the hub is paired by the journal, and takes a prompt', async () => {
    const { session } = await desk.pastSession('topic-again remember the word sloe');
    const agent = await Driven.start(desk, 'again', `agentps resume ${session}`);
    await agent.rests({ session, match: 'exact' });
    await agent.does('send', 'topic-word which was it', '--wait');
    expect(await desk.model.receives('topic-word')).toContain('sloe');
    await desk.agentps('kill', '-y', session);
  });

  test('its hub has outlived every kill, and is no row', async () => {
    expect((await desk.machine.sh('ps axo args')).stdout.match(/--cline-hub-daemon/g)).toHaveLength(1);
    expect(await desk.rows('--live')).toEqual([]);
  });
});

describe('starting', () => startsAndRevives(useDesk(CLINE)));
