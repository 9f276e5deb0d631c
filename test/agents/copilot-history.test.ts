import { describe, expect, test } from 'vitest';
import { COPILOT } from './support/copilot.ts';
import { useDesk } from './support/desk.ts';
import { expectUnderstood } from './support/history.ts';

// The first counts each run from nothing, and the second goes on from the run before.
describe.for(['1.0.39', '1.0.92'])('%s', (release) => {
  const desk = useDesk({ ...COPILOT, packages: [`@github/copilot@${release}`] });

  test('the tokens of a resumed session count once', async () => {
    const { session } = await desk.pastSession('topic-older hello');
    const job = await desk.start([`--resume=${session}`, '--allow-all-tools', '-p', 'again run: true']);
    expect(await job.ended).toMatchObject({ status: 0 });
    expect(await desk.agentps('show', session)).toMatchObject({ tokens: { input: 300, output: 30 } });
    await expectUnderstood(desk);
  });
});
