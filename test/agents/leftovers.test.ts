import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CLAUDE } from './support/claude.ts';
import { useDesk } from './support/desk.ts';

const desk = useDesk(CLAUDE);

test('the tool of an agent that was killed is a leftover, and a look-alike beside it is not', async () => {
  const { machine } = desk;
  machine.write('src/chore', 'echo $$ > "$1.new"; mv "$1.new" "$1"; exec sleep 600');
  const pidIn = async (name) => {
    await desk.eventually(() => existsSync(`${desk.project}/${name}`)).toBe(true);
    return Number(machine.read(`${desk.project}/${name}`));
  };
  await desk.start(['-p', 'topic-left run: sh ../chore tool', '--allowedTools', 'Bash']);
  await machine.sh('sh ../chore twin > /dev/null 2>&1 &', { cwd: desk.project });
  const [tool, twin] = [await pidIn('tool'), await pidIn('twin')];
  const { session, pids } = await desk.listed('topic-left', { live: true });
  expect(await desk.agentps('leftovers')).toEqual([]);

  await machine.sh(`kill -9 ${pids.join(' ')}`);
  await desk
    .eventually(() => desk.agentps('leftovers'))
    .toMatchObject([{ session, pids: expect.arrayContaining([tool]) }]);
  await desk.agentps('leftovers', '--kill', '--yes');
  expect([await machine.isAlive(tool), await machine.isAlive(twin)]).toEqual([false, true]);
});
