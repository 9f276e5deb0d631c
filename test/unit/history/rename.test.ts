import { expect } from 'vitest';
import { contentsOf } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { found } from '../../support/history.ts';
import { claudeSession } from '../../support/stores.ts';

test("a name is the title everywhere until it is reset, and the agent's store is untouched", async ({ machine }) => {
  const { id } = claudeSession(machine, { title: 'Kestrel' });
  const before = contentsOf(machine, '.claude');
  expect(await machine.agentps('rename', id, 'Login\nbug')).toMatchObject({ status: 0 });
  expect(await machine.json('list')).toMatchObject([{ title: 'Login bug' }]);
  expect(await machine.json('show', id)).toMatchObject({ title: 'Login bug' });
  expect(await found(machine, 'login', 'kestrel')).toEqual([id]);

  await machine.agentps('rename', id, '');
  expect(await machine.json('list')).toMatchObject([{ title: 'Kestrel' }]);
  expect(contentsOf(machine, '.claude')).toEqual(before);
});

test.for([
  ['Reset password: production flow', 'Reset password: production flow'],
  ['Reset password: x7Kq92mfLp', 'Reset password: [redacted]'],
  [`sk-ant-${'a1b2'.repeat(8)} leaked`, '[redacted] leaked'],
])('the name "%s" loses only what looks like a secret', async ([name, title], { machine }) => {
  const { id } = claudeSession(machine);
  expect(await machine.json('rename', id, name)).toMatchObject({ title });
  expect(await machine.json('list')).toMatchObject([{ title }]);
});

test.for([
  ['{"format": 2, "names": {}}', 'from a newer agentps'],
  ['{"format": 1, "nam', 'damaged'],
])('the names file %s is refused unharmed', async ([content, cause], { machine }) => {
  const { id } = claudeSession(machine);
  const path = machine.write('.local/share/agentps/names.json', content);
  const { status, stderr } = await machine.agentps('rename', id, 'Login bug');
  expect([status, stderr.trim().split('\n')]).toEqual([1, [expect.stringContaining(cause)]]);
  expect(machine.read(path)).toBe(content);
});
