import { expect } from 'vitest';
import { test } from './support/machine.ts';

test('with nothing found, it says where it looked', async ({ machine }) => {
  const { status, stdout, stderr } = await machine.agentps();
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
  expect(stderr).toContain(`claude: ${machine.home}/.claude (absent)`);
  expect(await machine.json('list')).toEqual([]);
});
