import { test } from 'vitest';
import { useDesk } from '../support/desk.ts';
import { KILO } from '../support/kilo.ts';
import { opencodeDialogs, TOOLS_1 } from '../support/opencode-dialogs.ts';
import { leavesShellAlone, typing } from '../support/typing.ts';

const desk = useDesk({ ...KILO, storesLate: true });
const run = typing(desk);

opencodeDialogs(desk, run, TOOLS_1);

test('the question that follows a plan is a choice', async () => {
  const { agent } = run;
  await agent.terminal.press('BTab');
  await agent.terminal.shows(/┃ +Plan /);
  desk.machine.write(`${desk.project}/.kilo/plans/steps.md`, '# Plan');
  const tools = [{ name: 'plan_exit', input: { path: '.kilo/plans/steps.md' } }];
  await agent.does('send', `topic-plan ${desk.model.script('plan', { tools })}`);
  const { options } = await agent.asks({ kind: 'choice', text: 'Ready to implement?' });
  await agent.refuses('unsupported', 'answer', 'yes');
  await agent.does('answer', options.find(({ label }) => label === 'Continue here').key);
  await agent.rests();
});

leavesShellAlone(desk, run);
