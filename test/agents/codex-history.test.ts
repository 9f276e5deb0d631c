import { describe, expect, test } from 'vitest';
import { CODEX } from './support/codex.ts';
import { useDesk } from './support/desk.ts';
import { expectHandedOn, expectUnderstood, readsAnOlderRelease } from './support/history.ts';

describe('0.130', () => readsAnOlderRelease(useDesk({ ...CODEX, packages: ['@openai/codex@0.130.0'] })));

describe('the current release', () => {
  const desk = useDesk(CODEX);
  let terminal = null;

  /** What /status shows as used, and as the window. */
  async function shownContext() {
    await terminal.enter('/status');
    await terminal.shows('Context window');
    const [, used, window] = /\((\S+) used \/ (\S+)\)/.exec(await terminal.screen());
    await terminal.answer('Escape', 'esc close');
    return [used, window];
  }
  const inThousands = (tokens) => (tokens < 1000 ? `${tokens}` : `${Number((tokens / 1000).toPrecision(3))}K`);
  async function expectSameContext() {
    const { context_tokens, context_window } = await terminal.listed({ status: 'idle' });
    expect([context_tokens, context_window].map(inThousands)).toEqual(await shownContext());
    return context_tokens;
  }

  test('the context is the one that /status shows', async () => {
    terminal = await (await desk.terminal('history')).launch('codex --no-daemon');
    await terminal.ask('topic-first hello');
    expect(await expectSameContext()).toBe(110);
  });

  test('a queued prompt is handed on, and one that was rewound is not', async () => {
    await terminal.send('topic-slow hold: slow');
    await terminal.enter('topic-queued mend the fence');
    await terminal.shows('Messages to be submitted');
    desk.model.release('slow');
    await terminal.shows('Answer to topic-queued');
    await terminal.ask('topic-rewound burn the barn');
    const { session } = await terminal.listed({ status: 'idle' });
    for (const [key, effect] of [
      ['Escape', 'esc again'],
      ['Escape', 'Browsing transcript'],
      ['Enter', 'Conversation reverted'],
    ]) {
      await terminal.press(key);
      await terminal.shows(effect);
    }
    await terminal.press('C-u');
    await expectHandedOn(desk, session, { prompts: 3, kept: 'mend the fence', withdrawn: 'burn the barn' });
  });

  test('after a compaction, the context is still the one that /status shows', async () => {
    await terminal.enter('/compact');
    await terminal.shows('Context compacted');
    expect(await expectSameContext()).not.toBe(110);
    await expectUnderstood(desk);
  });
});
