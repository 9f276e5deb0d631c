import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CLAUDE } from './support/claude.ts';
import { CODEX } from './support/codex.ts';
import { useDesk } from './support/desk.ts';

const PORTABLE = { env: { AGENTPS_PLATFORM: 'portable' } };

describe.for([
  ['claude', CLAUDE],
  ['codex', CODEX],
  ['codex --no-daemon', CODEX],
])('%s, seen through ps and lsof', ([command, agent]) => {
  const desk = useDesk(agent);

  test('has the same session, status and pane as through /proc, and takes a prompt and an answer', async () => {
    const terminal = await (await desk.terminal('work')).launch(command);
    const isSameAs = async (status) => {
      const { session, pane, pids, match, question } = await terminal.listed({ status, session: expect.any(String) });
      await desk
        .eventually(() => desk.rows('--live', PORTABLE))
        .toMatchObject([{ session, status, pane, pids, match, question: question && { text: question.text } }]);
      return session;
    };
    await terminal.ask('topic-portable hello');
    const session = await isSameAs('idle');
    await desk.agentps('send', session, 'topic-portable run: touch made-it', PORTABLE);
    await isSameAs('blocked');
    await desk.agentps('answer', session, 'yes', PORTABLE);
    await desk.agentps('wait', session, PORTABLE);
    expect(existsSync(`${desk.project}/made-it`)).toBe(true);
  });
});
