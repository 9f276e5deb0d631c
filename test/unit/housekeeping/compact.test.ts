import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { act, did, skipped } from '../../support/actions.ts';
import * as grok from '../../support/agents/grok.ts';
import * as kimi from '../../support/agents/kimi.ts';
import * as pi from '../../support/agents/pi.ts';
import { test } from '../../support/fake-machine.ts';
import { actsOn, invariantsOf, stateOf } from '../../support/housekeeping.ts';
import { installRecorder } from '../../support/stand-ins.ts';
import { claudeSession, codexSession, geminiSession, jsonLines, opencodeSession } from '../../support/stores.ts';

const STORES = ['.claude', '.gemini', '.pi', '.kimi-code', '.grok'];
const COMPACT = ['compact', '--min-size', '1k'];
const long = (word) => `${'-'.repeat(5000)}${word}`;
// Whatever ends in "spare" is to be cut, and whatever ends in "vital" to stay.
const [SPARE, VITAL] = [long('spare'), long('vital')];
const text = (text) => ({ type: 'text', text });

function claude(machine) {
  const image = { type: 'image', source: { type: 'base64', data: SPARE } };
  const document = { type: 'document', source: { type: 'base64', data: VITAL } };
  const records = (make) => [
    make.user([text(VITAL), image]),
    make.assistant([{ type: 'thinking', thinking: VITAL, signature: VITAL }, text(VITAL)]),
    make.tool('Write', { content: VITAL }),
    {
      ...make.result([text(SPARE), image, document]),
      toolUseResult: { originalFile: SPARE, encrypted_content: VITAL },
    },
    { type: 'api-request', body: SPARE },
  ];
  return claudeSession(machine, { records });
}

function gemini(machine) {
  const image = { inlineData: { mimeType: 'image/png', data: SPARE } };
  const sound = { inlineData: { mimeType: 'audio/wav', data: VITAL } };
  const result = [
    { functionResponse: { response: { output: SPARE }, parts: [image] } },
    { functionResponse: { response: { output: 'Read it' }, parts: [image, sound] } },
  ];
  const records = (make) => [
    make.user('', { content: [{ text: VITAL }, image] }),
    make.reply(VITAL, { toolCalls: [{ name: 'write_file', args: { content: VITAL }, result, resultDisplay: SPARE }] }),
    { $patch: { updates: [{ content: [...result, { text: VITAL, thoughtSignature: VITAL }] }] } },
  ];
  return geminiSession(machine, { records });
}

function piSession(machine) {
  const details = { truncation: { content: SPARE }, state: VITAL };
  const records = (make) =>
    [
      { role: 'user', content: [text(VITAL), { type: 'image', data: SPARE }] },
      { role: 'assistant', content: [{ type: 'thinking', thinkingSignature: VITAL }, text(VITAL)] },
      { role: 'toolResult', content: [text(SPARE)], details },
      { role: 'bashExecution', output: SPARE },
    ].map((message) => make.entry('message', { message }));
  return pi.session(machine, { records });
}

function kimiSession(machine) {
  const input = [text(VITAL), { type: 'image_url', imageUrl: { url: SPARE } }];
  const records = (make) => [
    make.line('turn.prompt', { input, origin: { kind: 'user' } }),
    make.line('context.append_message', { message: { role: 'user', content: input } }),
    make.line('context.append_loop_event', { event: { type: 'tool.result', result: { output: SPARE } } }),
    { message: { message: { role: 'tool', content: [text(SPARE)] } }, type: 'agent.message.appended' },
    make.reply(VITAL),
  ];
  return kimi.session(machine, { records });
}

function grokSession(machine) {
  const content = [text(SPARE), { type: 'image', data: SPARE }].map((content) => ({ type: 'content', content }));
  const records = [
    { sessionUpdate: 'tool_call_update', status: 'completed', content },
    grok.updates.reply(VITAL),
    grok.updates.prompt(VITAL, 1),
    { ...grok.updates.prompt('', 1), content: { type: 'image', data: SPARE } },
  ];
  const session = grok.session(machine, { records });
  const chat = [
    { type: 'tool_result', content: SPARE },
    { type: 'reasoning', encrypted_content: VITAL },
  ];
  machine.write(`${session.folder}/chat_history.jsonl`, jsonLines(chat));
  return session;
}

const countsIn = (state, word) => Object.values(state).map((content) => content.split(word).length - 1);

test('output and images go, all else stays, a second run changes nothing, and restore gives the same bytes', async ({
  machine,
}) => {
  const sessions = [claude, gemini, piSession, kimiSession, grokSession].map((write) => write(machine));
  const [before, invariants] = [stateOf(machine, STORES), await invariantsOf(machine)];

  await actsOn(machine, sessions, ...COMPACT);
  const after = stateOf(machine, STORES);
  expect(Object.keys(after).filter((name) => after[name].includes('-spare'))).toEqual([]);
  expect(countsIn(after, VITAL)).toEqual(countsIn(before, VITAL));
  for (const { path } of sessions) expect(machine.read(path)).toContain('[image cut by agentps compact]');
  expect(await invariantsOf(machine)).toEqual(invariants);
  expect(await act(machine, ...COMPACT)).toEqual(did());
  expect(stateOf(machine, STORES)).toEqual(after);

  await actsOn(machine, sessions, 'restore', '--last');
  expect(stateOf(machine, STORES)).toEqual(before);
});

test('a Codex rollout is packed only for a version that reads it, and unpacked to be moved', async ({ machine }) => {
  const session = codexSession(machine, { reply: VITAL, meta: { history_mode: undefined } });
  const [before, invariants] = [stateOf(machine, ['.codex']), await invariantsOf(machine)];
  const install = (version) => installRecorder(machine, 'codex', () => ({ stdout: `codex-cli ${version}` }));
  install('0.130.0');
  expect((await machine.agentps(...COMPACT, '--yes')).stderr).toContain('needs codex 0.177.0 or later');
  expect(stateOf(machine, ['.codex'])).toEqual(before);

  install('0.177.3');
  await actsOn(machine, [session], ...COMPACT);
  expect([session.path, `${session.path}.zst`].map(existsSync)).toEqual([false, true]);
  expect(await invariantsOf(machine)).toEqual(invariants);
  expect(await act(machine, ...COMPACT)).toEqual(did());

  await actsOn(machine, [session], 'mv', 'src/app', machine.mkdir('src/shop'));
  expect(machine.read(session.path)).toContain(VITAL);
  for (const { trash_id } of await machine.json('trash')) await actsOn(machine, [session], 'restore', trash_id);
  expect(stateOf(machine, ['.codex'])).toEqual(before);
});

test('a database is never compacted', async ({ machine }) => {
  const session = opencodeSession(machine, { reply: VITAL });
  expect(await act(machine, ...COMPACT)).toEqual(did());
  expect(await act(machine, ...COMPACT, session.id)).toEqual(skipped(session, 'unsupported'));
});
