import { expect, test } from 'vitest';
import { useDesk } from './support/desk.ts';
import { expectUnderstood } from './support/history.ts';
import { QWEN } from './support/qwen.ts';

const desk = useDesk(QWEN);

test('a slash command is shown as typed, and a headless run is told from a typed one', async () => {
  const headless = await desk.pastSession('topic-script hello');
  expect(headless).toMatchObject({ origin: 'headless', context_tokens: 100 });

  desk.machine.write('.qwen/commands/mend.md', 'topic-template Carefully mend {{args}}');
  const terminal = await (await desk.terminal('history')).launch();
  await terminal.ask('topic-first hello');
  await terminal.enter('/mend the fence');
  await terminal.shows('Answer to topic-template');
  const typed = await terminal.listed({ title: '/mend the fence' });
  expect(typed).toMatchObject({ origin: 'terminal' });
  await expectUnderstood(desk);
});
