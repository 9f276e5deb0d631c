import { expect, test } from 'vitest';

/** opencode's /undo leaves the turn in the store, and only notes where the conversation now ends. */
export function undoesATurn(desk) {
  test('a turn that /undo took back is not handed on, and is still billed', async () => {
    const terminal = await (await desk.terminal('undoing')).launch();
    await terminal.ask('topic-kept mend the fence');
    await terminal.ask('topic-undone burn the barn');
    const { session } = await terminal.listed({ status: 'idle', session: expect.any(String) });
    const { tokens } = await desk.agentps('show', session);

    await terminal.enter('/undo');
    await desk.eventually(() => desk.agentps('show', session)).toMatchObject({ user_messages: 1, tokens });
    const { stdout } = await desk.machine.agentps('handoff', session);
    expect(stdout).toContain('mend the fence');
    expect(stdout).not.toContain('burn the barn');
    await desk.agentps('kill', '-y', '--force', session);
  });
}
