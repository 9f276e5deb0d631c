// What has to hold for the history that a real agent leaves.
import { expect, test } from 'vitest';

export async function expectHandedOn(desk, session, { prompts, kept, withdrawn }) {
  await desk.eventually(() => desk.agentps('show', session)).toMatchObject({ user_messages: prompts });
  const { stdout } = await desk.machine.agentps('handoff', session);
  expect(stdout).toContain(kept);
  expect(stdout).not.toContain(withdrawn);
}

export async function expectUnderstood(desk) {
  const { agents } = await desk.agentps('doctor');
  const own = agents.find(({ agent }) => agent === desk.agent.command);
  expect(own).toMatchObject({ unknown_records: [], unread_files: [], odd_sessions: [] });
}

export function readsAnOlderRelease(desk) {
  test('its session is listed, counted and searched', async () => {
    const job = await desk.start(desk.agent.headless('topic-older remember the quince'));
    expect(await job.ended).toMatchObject({ status: 0 });
    const [{ session, title }] = await desk.agentps('search', 'quince');
    expect(title).toBe('topic-older remember the quince');
    const shown = await desk.agentps('show', session);
    expect(shown).toMatchObject({ user_messages: 1, assistant_messages: 1, tokens: { input: 100, output: 10 } });
    await expectUnderstood(desk);
  });
}
