import { describe, expect, test } from 'vitest';
import { useDesk } from './support/desk.ts';
import { GEMINI } from './support/gemini.ts';
import { expectHandedOn, expectUnderstood, readsAnOlderRelease } from './support/history.ts';
import { NODE_24 } from './support/install.mjs';

// It writes a session as one JSON document, and records no directory.
describe('0.22', () => readsAnOlderRelease(useDesk({ ...GEMINI, packages: ['@google/gemini-cli@0.22.4', NODE_24] })));

describe('the current release', () => {
  const desk = useDesk(GEMINI);
  let terminal = null;

  test('a slash command and a queued prompt are handed on as typed, and a rewound one is not', async () => {
    desk.machine.write('.gemini/commands/mend.toml', 'prompt = "topic-template Carefully mend {{args}}"');
    terminal = await (await desk.terminal('history')).launch();
    await terminal.send('topic-slow hold: slow');
    await terminal.enter('topic-queued paint the gate');
    await terminal.shows('Queued');
    desk.model.release('slow');
    await terminal.shows('Answer to topic-queued');
    await terminal.enter('/mend the fence');
    await terminal.shows('Answer to topic-template');
    await terminal.ask('topic-rewound burn the barn');

    await terminal.enter('/rewind');
    await terminal.shows('● Stay at current position');
    await terminal.press('Up');
    await terminal.answer('Enter', '● topic-rewound');
    await terminal.answer('Enter', 'Rewind conversation');
    await terminal.press('C-u');
    const { session } = await terminal.listed({ title: '/mend the fence' });
    await expectHandedOn(desk, session, { prompts: 3, kept: 'paint the gate', withdrawn: 'burn the barn' });
  });

  test('a compaction repeats no message, and leaves the context unknown', async () => {
    const { session } = await terminal.listed({ status: 'idle' });
    // Gemini keeps a summary only if that is smaller than the last request.
    await terminal.enter(`topic-long ${desk.model.script('long', { text: 'A long answer.', input: 50_000 })}`);
    await terminal.listed({ context_tokens: 50_000, origin: 'terminal' });
    const { user_messages, assistant_messages } = await desk.agentps('show', session);

    await terminal.enter('/compress');
    await terminal.shows('Chat history compressed');
    await terminal.listed({ context_tokens: null });
    expect(await desk.agentps('show', session)).toMatchObject({ user_messages, assistant_messages });
    await expectUnderstood(desk);
  });
});
