import { expect } from 'vitest';
import { act, did } from '../../support/actions.ts';
import { installRecorder } from '../../support/stand-ins.ts';
import { claudeSession } from '../../support/stores.ts';
import { test } from './network.ts';

test("revive plans and forgets on its host, and leaves this machine's sessions", async ({ machine, hosts }) => {
  const [alpha] = await hosts('alpha');
  for (const program of ['claude', 'tmux']) installRecorder(machine, program);
  const [there, here] = [alpha, machine].map((home) =>
    claudeSession(home, { records: (make) => [make.user('Go on')] }),
  );
  const planned = async (...args) => (await machine.json('revive', '--dry-run', ...args)).planned;
  expect(await planned('--host', 'alpha')).toMatchObject([{ host: 'alpha', session: there.id, cut_turn: true }]);
  expect(await act(machine, 'revive', '--forget', '--host', 'alpha')).toEqual(did(there));
  expect(await planned('--host', 'alpha')).toEqual([]);
  expect(await planned()).toMatchObject([{ session: here.id }]);
});
