import { existsSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect } from 'vitest';
import { events } from '../../../handlers/claude/events.ts';
import { lookalikes } from '../../../handlers/claude/store.ts';
import { summarise } from '../../../handlers/claude/summary.ts';
import { act, contentsOf, did } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { claudeRecords, claudeSession, jsonLines } from '../../support/stores.ts';

const ID = '5c1d2e3f-0a1b-4c2d-8e3f-405162738495';
const { line, user, reply, tool, result } = claudeRecords({ id: ID, cwd: '/shop' });
const queue = (operation, content, more) => ({ type: 'queue-operation', operation, content, ...more });
const attached = (prompt, more) => line('attachment', { attachment: { type: 'queued_command', prompt, ...more } });
const skill = (name, args = '') =>
  user(
    `<command-message>x</command-message>\n<command-name>${name}</command-name>\n<command-args>${args}</command-args>`,
  );
const local = (name, args, fields) =>
  user(`<command-name>${name}</command-name>\n<command-args>${args}</command-args>`, fields);

/** Each record follows the one before, unless it names a parent. */
function write(machine, records) {
  let parentUuid = null;
  const chained = records.map(({ parent = parentUuid, ...record }) => {
    if (!record.uuid) return record;
    parentUuid = record.uuid;
    return { ...record, parentUuid: parent };
  });
  return { id: ID, path: machine.write(`.claude/projects/-shop/${ID}.jsonl`, jsonLines(chained)) };
}

/** Reads as the index does, and again a line at a time with stored notes. Both must agree, and no note holds text. */
function read(machine, records, ...types) {
  const transcript = write(machine, records);
  const start = () => ({ offset: 0, until: Infinity, state: {}, outputs: false });
  const whole = [...events(transcript, start())];
  const [reading, parts] = [start(), []];
  for (const _ of records) {
    Object.assign(reading, { until: reading.offset + 1, state: JSON.parse(JSON.stringify(reading.state)) });
    parts.push(...events(transcript, reading));
    expect(JSON.stringify(reading.state)).not.toContain('walnut');
  }
  expect(parts).toEqual(whole);
  return whole.filter(({ type }) => types.includes(type));
}

const said = (machine, records) => read(machine, records, 'prompt', 'rewind').map((it) => it.text ?? -it.prompts);

const REFUSED = "The user doesn't want to proceed with this tool use.";
const approved = (text) => user([...result('ok').message.content, { type: 'text', text }]);

test.for([
  ['a skill', [skill('/fix', 'the <b> tag'), skill('/init'), skill('pdf')], ['/fix the <b> tag', '/init']],
  ['a local command', [local('/plan', 'a shed'), local('/model', 'opus'), local('/diff', '')], ['/plan a shed']],
  ['a preamble', [user('<ide_opened_file>a.ts</ide_opened_file>\nWhy?'), user('<ide_selection>b')], ['Why?']],
  ['a teammate', [user('<teammate-message teammate_id="a">Hi</teammate-message>'), user('<b>Hi</b>')], ['<b>Hi</b>']],
  ['a notice', [user('Stop hook feedback:\nGo on'), user('Go on', { origin: { kind: 'auto-continuation' } })], []],
  ['a yes', [approved('and be brief'), approved('<system-reminder>x</system-reminder>')], ['and be brief']],
  [
    'a no',
    [`${REFUSED} To tell you how to proceed, the user said:\nuse b`, `${REFUSED} STOP`, 'the user said: hi'].map(
      (text) => result(text, { is_error: true }),
    ),
    ['use b'],
  ],
  ['an attachment', [attached('walnut'), attached('done', { commandMode: 'task-notification' })], ['walnut']],
  ['a removal', [queue('enqueue', '/cost'), queue('enqueue', 'walnut'), queue('remove')], ['walnut']],
  ['a queue that is edited', [queue('enqueue', 'walnut'), queue('popAll'), queue('remove')], []],
  ['a queue that waits', [queue('enqueue', 'walnut'), queue('dequeue'), user('walnut'), queue('remove')], ['walnut']],
  ['a removal, then an attachment', [queue('enqueue', 'walnut'), queue('remove'), attached('walnut')], ['walnut']],
  ['an attachment, then a removal', [queue('enqueue', 'walnut'), attached('walnut'), queue('remove')], ['walnut']],
  ['a removal with a reason', [queue('enqueue', 'walnut'), queue('remove', 'walnut', { reason: 'cancelled' })], []],
])('what was typed in %s', ([, records, expected], { machine }) => {
  expect(said(machine, [user('Start'), reply('Yes'), ...records]).slice(1)).toEqual(expected);
});

describe('a rewind', () => {
  const [fork, note] = [reply('One'), user('<local-command-caveat>x', { isMeta: true })];
  const turns = [note, user('a'), fork, line('system', {}), user('b'), attached('c'), reply('Two')];
  const compactMetadata = { trigger: 'manual' };

  test.for([
    ['before a prompt', [user('d', { parent: fork.uuid })], [-2, 'd']],
    ['twice', [user('d', { parent: fork.uuid }), user('e', { parent: fork.uuid })], [-2, 'd', -1, 'e']],
    ['before a command', [user('<local-command-caveat>x', { isMeta: true, parent: fork.uuid })], [-2]],
    ['before /compact', [line('system', { parent: null, logicalParentUuid: fork.uuid, compactMetadata })], [-2]],
    ['not in a result beside another', [{ ...result('ok'), parent: fork.uuid }, user('d')], ['d']],
    ['not in a command with a stale parent', [user('<bash-input>ls', { parent: note.uuid }), user('d')], ['d']],
  ])('is found %s', ([, records, expected], { machine }) => {
    expect(said(machine, [...turns, ...records])).toEqual(['a', 'b', 'c', ...expected]);
  });

  test('can go back to before the first prompt', ({ machine }) => {
    expect(said(machine, [user('a'), reply('One'), user('b', { parent: null })])).toEqual(['a', -1, 'b']);
  });
});

describe('usage', () => {
  const used = (usage, id = 'msg_1', fields = {}) => reply('Yes', { message: { id, usage }, ...fields });
  const input = (input_tokens) => ({ input_tokens });

  test('has its tier and branch, and an advisor is a request of its own', ({ machine }) => {
    const iterations = [input(40), { type: 'advisor_message', model: 'claude-opus-4-6', ...input(900) }, input(60)];
    const records = [used({ service_tier: 'batch' }, 'msg_0'), used({ ...input(100), speed: 'fast', iterations })];
    expect(read(machine, records, 'usage').map((it) => [it.model, it.tier, it.branch, it.tokens.input])).toEqual([
      ['claude-sonnet-4-5', 'batch', 'main', 0],
      ['claude-opus-4-6', undefined, 'main', 900],
      ['claude-sonnet-4-5', 'fast', 'main', 100],
    ]);
    expect(summarise(write(machine, records)).contextTokens).toBe(60);
  });

  test.for([
    ['blocks of one reply', (id) => [used(input(0), id), used(input(9), id)], [1, 1]],
    ['replies to two prompts', (id) => [used(input(9), id), user('More'), used(input(9), id)], [2, 2]],
    ['a reply to a result', (id) => [used(input(9), id), result('ok'), used(input(12), id)], [2, 2]],
    ['a result within a reply', (id) => [used(input(9), id), result('ok'), used(input(9), id)], [1, 2]],
    ['two request ids', (id) => ['a', 'b'].map((requestId) => used(input(9), id, { requestId })), [2, 2]],
  ])('under one message id, counts %s', ([, recordsOf, expected], { machine }) => {
    const count = (id) => new Set(read(machine, recordsOf(id), 'usage').map(({ request }) => request)).size;
    expect(['msg_1', 'relay'].map(count)).toEqual(expected);
  });

  test('is billed by Claude only where it knew every price', ({ machine }) => {
    const modelUsage = { 'claude-opus-9[1m]': { inputTokens: 5, outputTokens: 6, costUSD: 0.5 } };
    const records = [true, false].map((unknown) => ({ type: 'cost-state', modelUsage, hasUnknownModelCost: unknown }));
    expect(read(machine, records, 'bill')).toMatchObject([
      { model: 'claude-opus-9', tokens: { input: 5, output: 6 }, costUsd: 0.5 },
    ]);
  });
});

test('records and blocks of a new kind are reported', ({ machine }) => {
  const records = [user([{ type: 'hologram' }]), tool('Bash', {}), { type: 'mode' }, { type: 'weather' }];
  expect(read(machine, records, 'unknown').map(({ kind }) => kind)).toEqual(['hologram', 'weather']);
});

describe('the summary', () => {
  const [asked, answer] = [user('Ask'), reply('Yes')];
  const summary = (leafUuid, text) => ({ type: 'summary', summary: text, leafUuid });
  const compacted = line('system', { subtype: 'compact_boundary' });
  const aside = reply('Aside', { isSidechain: true, message: { usage: { input_tokens: 7 } } });
  const large = reply('Yes', { message: { usage: { input_tokens: 250_000 } } });

  test.for([
    ["another session's summary", [summary('other', 'Theirs'), asked, answer], { title: 'Ask' }],
    ['its own summary', [summary('other', 'Theirs'), summary(answer.uuid, 'Ours'), asked, answer], { title: 'Ours' }],
    ['only summaries', [summary('other', 'Theirs')], { hidden: 'empty' }],
    ['only a sidechain', [user('Warmup', { isSidechain: true }), aside], { hidden: 'archived' }],
    ['a sidechain', [asked, answer, aside], { contextTokens: 350, contextWindow: undefined, origin: 'terminal' }],
    ['a compaction', [asked, answer, compacted], { contextTokens: undefined }],
    ['a reply after a compaction', [large, compacted, answer], { contextTokens: 350 }],
    ['a long window', [asked, reply('Yes', { requestedModel: 'claude-sonnet-4-5[1m]' })], { contextWindow: 1e6 }],
    ['more than the usual window', [asked, large], { contextWindow: 1e6 }],
    ['a headless start', [user('Ask', { entrypoint: 'sdk-cli' }), answer], { origin: 'headless' }],
    ['a prompt of 2.0', [user('Ask', { entrypoint: undefined, thinkingMetadata: {} })], { origin: 'terminal' }],
    ['a local command', [asked, answer, local('/plan', 'a shed')], { lastTurn: 'done' }],
  ])('of a file with %s', ([, records, expected], { machine }) => {
    expect(summarise(write(machine, records))).toMatchObject(expected);
  });
});

test('a sub-agent beside its parent is counted, searched, moved, deleted and restored with it', async ({ machine }) => {
  const withSubagent = (cwd, text) => {
    const session = claudeSession(machine, { cwd });
    const records = [claudeRecords(session).reply(text, { isSidechain: true })];
    return { ...session, flat: machine.write(`${dirname(session.path)}/agent-a1.jsonl`, jsonLines(records)) };
  };
  const [session, other] = [withSubagent('src/app', 'A capybara'), withSubagent('src/other', 'A heron')];
  expect(await machine.json('search', 'capybara')).toMatchObject([{ session: session.id }]);
  expect(await machine.json('show', session.id)).toMatchObject({ tokens: { output: 40 }, assistant_messages: 1 });

  const all = contentsOf(machine, '.claude');
  expect(await act(machine, 'delete', session.id)).toEqual(did(session));
  expect([session.flat, other.flat].map(existsSync)).toEqual([false, true]);
  await machine.agentps('restore', session.id);
  expect(contentsOf(machine, '.claude')).toEqual(all);

  rmSync(other.flat);
  expect(await act(machine, 'mv', session.cwd, machine.mkdir('src/renamed'))).toEqual(did(session));
  const [{ session_path }] = await machine.json('search', 'capybara');
  expect([session.flat, `${dirname(session_path)}/agent-a1.jsonl`].map(existsSync)).toEqual([false, true]);
});

test('a folder of sub-agents is named once its transcript is swept', ({ machine }) => {
  const { path } = claudeSession(machine);
  const folder = path.replace('.jsonl', '');
  machine.write(`${folder}/subagents/agent-a1.jsonl`, '');
  const named = () => lookalikes({ dir: machine.path('.claude') }).map((it) => it.path);
  expect(named()).toEqual([path]);
  rmSync(path);
  expect(named()).toEqual([folder]);
});
