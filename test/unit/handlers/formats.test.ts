import { expect } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import { jsonLines } from '../../support/stores.ts';

const HANDLER = `export const HANDLER = (kit) => ({
  name: 'pad', command: 'pad', ...kit.storeDir('PAD_HOME', '~/.pad'), ...kit.fileStore({ sessions: '{id}.jsonl' }),
  lookalikes: (store) => kit.filesUnder(store, store.dir, /\\.jsonl$/),
  ...kit.jsonl({
    timeOf: () => 1e12,
    kinds: kit.kinds('prompt reply cost header'),
    decode: ({ type, text, version }) => {
      if (type === 'header') return [{ type: 'facts', facts: { version } }];
      if (type === 'cost') return [{ type: 'usage', request: text, tokens: kit.asTokens(1, 1) }];
      return type === 'prompt' || type === 'reply' ? kit.message(type, 1e12, text) : [];
    },
  }),
});`;

test('doctor counts what it does not understand, and its report has no text', async ({ machine }) => {
  machine.write('.config/agentps/handlers/pad.mjs', HANDLER);
  const write = (name, ...records) =>
    machine.write(`.pad/${name}.jsonl`, jsonLines([{ type: 'header', version: '3.1' }, ...records]));
  const [prompt, reply, cost] = ['prompt', 'reply', 'cost'].map((type) => ({ type, text: 'quince' }));
  const novel = { type: 'voice_note', audio: { words: 'quince', 'quince and medlar': 1 } };
  write('complete', prompt, reply, cost, novel, novel, { type: 'quince and medlar' });
  write('unasked1', reply, cost);
  write('unbilled', prompt, reply);
  const stray = write('old/quince/earlier', prompt);

  const { agents } = await machine.json('doctor');
  expect(agents.find(({ agent }) => agent === 'pad')).toMatchObject({
    unknown_records: [
      { kind: 'voice_note', version: '3.1', records: 2, sessions: 1, fields: ['audio', 'audio.words', 'type'] },
      { kind: 'other', records: 1 },
    ],
    unread_files: [{ path: stray }],
    odd_sessions: expect.arrayContaining([
      { session: 'unasked1', version: '3.1', lacks: 'prompt' },
      { session: 'unbilled', version: '3.1', lacks: 'tokens' },
    ]),
  });
  expect((await machine.agentps('doctor')).stdout).toContain(
    '2 records of the unknown kind "voice_note" from version 3.1',
  );
  for (const format of [[], ['--json']]) {
    const { stdout, status } = await machine.agentps('doctor', '--report', ...format);
    expect([status, ...['audio.words', 'old/*/earlier.jsonl', 'quince'].map((it) => stdout.includes(it))]).toEqual([
      0,
      true,
      true,
      false,
    ]);
  }
});
