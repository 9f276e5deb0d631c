// The first client finds no hub, and runs its sessions itself.
import { test } from 'vitest';
import { CLINE } from '../support/cline.ts';
import { useDesk } from '../support/desk.ts';
import { Driven, leavesShellAlone } from '../support/typing.ts';

const desk = useDesk(CLINE);
const run = {};

test('it takes a prompt, and is paired by its PID', async () => {
  run.agent = await Driven.start(desk, 'driven', CLINE.asks);
  await run.agent.does('send', 'topic-first hello', '--wait');
  await run.agent.rests({ match: 'exact', daemon_pid: null });
});

leavesShellAlone(desk, run);
