// What scripts rely on for questions, `answer` and `send`. Add to it, and never take anything from it.
import { expect } from 'vitest';
import { test } from '../support/machine.ts';
import { startClaude } from '../support/stand-ins.ts';
import { claudeSession } from '../support/stores.ts';

test('rows, counts and refusals keep their keys, and the commands their options', async ({ machine }) => {
  const session = claudeSession(machine);
  const { id } = session;
  await startClaude(machine, session, { entry: { status: 'waiting', waitingFor: 'input needed' } });
  const question = { id: expect.any(String), kind: 'other', tool: null, text: 'input needed', options: [] };
  expect(await machine.json('list')).toMatchObject([{ question, last_turn: null, unseen: false }]);
  expect(await machine.json('status')).toMatchObject({ done: 0, failed: 0 });
  for (const args of [
    ['answer', id, 'yes', '--expect=1'],
    ['send', id, 'hello', '--wait', '--timeout=1', '--interrupt', '--raw'],
  ]) {
    const { status, stdout } = await machine.agentps(...args, '--dry-run', '--host=local', '--json');
    const skipped = [{ session: id, code: 'no_terminal' }];
    expect([status, JSON.parse(stdout)]).toMatchObject([
      1,
      { dry_run: true, planned: [], done: [], skipped, failed: [] },
    ]);
  }
  expect(await machine.agentps('attach', '--next', '--print')).toMatchObject({ status: 1 });
  expect(await machine.agentps('show', id, '--screen')).toMatchObject({ status: 1 });
});
