import { expect } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import { startClaude } from '../../support/stand-ins.ts';
import { claudeSession } from '../../support/stores.ts';

test('a background job goes by its id', async ({ machine }) => {
  await startClaude(machine, claudeSession(machine), { args: ['bg-spare'], entry: { kind: 'bg', jobId: '3f9c01aa' } });
  expect(await machine.json('list')).toMatchObject([{ where: 'bg:3f9c01aa', pane: null, match: 'exact' }]);
});
