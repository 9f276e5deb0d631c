import { describe, expect } from 'vitest';
import { codex } from '../../../handlers/codex/index.ts';
import { test } from '../../support/fake-machine.ts';
import { readWith, storeOf } from '../../support/handler-reading.ts';
import {
  append,
  codexRecords,
  codexSession,
  HOUR,
  insert,
  jsonLines,
  uuid7,
  withSqlite,
} from '../../support/stores.ts';

const { line, event } = codexRecords();
const read = (machine, records, meta) => readWith(codex, machine, codexSession(machine, { records, meta }));
const typed = (message) => event('user_message', { message });
const message = (role, ...texts) => ({ type: 'message', role, content: texts.map((text) => ({ text })) });
const figures = (input) => ({ input_tokens: input, output_tokens: input / 10, total_tokens: input * 1.1 });
const counted = (last, total) =>
  event('token_count', { info: { last_token_usage: figures(last), total_token_usage: figures(total) } });

function rollout(machine, id, records) {
  const day = new Date().toISOString().slice(0, 10);
  const path = `.codex/sessions/${day.replaceAll('-', '/')}/rollout-${day}T10-00-00-${id}.jsonl`;
  return { id, path: machine.write(path, jsonLines(records)) };
}

/** A rollout from before 0.155. */
function legacy(machine, records, meta = {}) {
  const id = uuid7();
  const timestamp = new Date().toISOString();
  return rollout(machine, id, [line('session_meta', { id, timestamp, cwd: '/shop', ...meta }), ...records]);
}

describe('a prompt', () => {
  test.for([
    ['# Context from my IDE setup:\n\n## Open tabs:\n- a.ts\n\n## My request for Codex:\nRound up\n', 'Round up'],
    ['\n# Files mentioned by the user:\n\n## a.png: /tmp/a.png\n\n## My request:\nRound up', 'Round up'],
    ['<in-app-browser-context source="ui">\nurl\n</in-app-browser-context>\n## My request:\nRound up', 'Round up'],
    ['Why is this here?\n## My request:\nRound up', 'Why is this here?\n## My request:\nRound up'],
    ['<subagent_notification>{}</subagent_notification>', 'Fix the build'],
    ['<codex_internal_context source="goal">Go on</codex_internal_context>', 'Fix the build'],
  ])('%j is %j', async ([sent, words], { machine }) => {
    const { summary, prompts } = await read(machine, (make) => [make.user(sent)]);
    expect([summary.title, prompts.at(-1)]).toEqual([words, words]);
  });

  test('is not replaced by a preamble in the database', async ({ machine }) => {
    const { id } = codexSession(machine);
    withSqlite(machine.path('.codex/state_5.sqlite'), (database) => {
      database.exec('CREATE TABLE threads (id TEXT, title TEXT)');
      insert(database, 'threads', { id, title: `# Context from my IDE setup:\n${'- a.ts\n'.repeat(300)}` });
    });
    expect(await machine.json('list')).toMatchObject([{ title: 'Fix the build' }]);
  });

  test("may be a goal, unless that is the model's or is only recorded again", async ({ machine }) => {
    const goal = (objective, turnId) => event('thread_goal_updated', { turnId, goal: { objective } });
    const { summary, prompts } = await read(machine, [goal('tidy up'), goal('tidy up'), goal('its own', 'turn-2')]);
    expect([summary.title, prompts]).toEqual(['/goal tidy up', ['Fix the build', '/goal tidy up']]);
  });

  test('that was rolled back is no title', async ({ machine }) => {
    const thread = legacy(machine, [typed('Keep'), typed('Drop'), event('thread_rolled_back', { num_turns: 1 })]);
    expect((await readWith(codex, machine, thread)).summary.title).toBe('Keep');
  });

  test('is read from its message where a rollout has no events', async ({ machine }) => {
    const messages = [message('user', '<skill>Text</skill>', 'Round up'), message('assistant', 'Rounded.')];
    const thread = legacy(
      machine,
      messages.map((one) => line('response_item', one)),
    );
    const { summary, events } = await readWith(codex, machine, thread);
    expect(summary.title).toBe('Round up');
    expect(events('prompt', 'reply')).toMatchObject([{ text: 'Round up' }, { text: 'Rounded.' }]);
  });

  test('comes once, though its rollout was first read before it had events', async ({ machine }) => {
    const { path } = legacy(machine, []);
    const reading = { offset: 0, until: Infinity, state: {}, outputs: true };
    const texts = () => [...codex.events({ path }, reading)].flatMap(({ text }) => text ?? []);
    expect(texts()).toEqual([]);
    for (const words of ['One', 'Two']) {
      append(path, [line('response_item', message('user', words)), typed(words)]);
      append(path, [event('agent_message', { message: 'Yes' }), line('response_item', message('assistant', 'Yes'))]);
    }
    expect(texts()).toEqual(['One', 'Yes', 'Two', 'Yes']);
  });
});

test.for(['\n  <cwd>/my shop</cwd>\n', '\nCurrent working directory: /my shop\nApproval policy: never\n'])(
  'an early rollout has its directory in %j',
  async (stated, { machine }) => {
    const id = uuid7();
    const context = message('user', `<environment_context>${stated}</environment_context>`);
    const { path } = rollout(machine, id, [{ id }, { record_type: 'state' }, context, message('user', 'Tidy up')]);
    const { summary, events } = await readWith(codex, machine, { id });
    expect([summary.cwd, summary.title, events('unknown')]).toEqual(['/my shop', 'Tidy up', []]);
    const session = { cwd: summary.cwd, source: { path }, subagents: [] };
    expect(() => codex.move(session, { relocate: () => '/till' })).toThrow('early Codex');
  },
);

test.for([
  ['patch rejected by user', true],
  ['apply_patch verification failed: no such line', true],
  ['aborted by user after 2.0s', true],
  ['Exit code: 0\nOutput:\nerror: none', false],
  ['Success. Updated the following files:\nM error.ts', false],
])('the output %j has failed: %j', async ([output, failed], { machine }) => {
  const thread = legacy(machine, [line('response_item', { type: 'custom_tool_call_output', call_id: 'a', output })]);
  expect((await readWith(codex, machine, thread)).events('result')).toMatchObject([{ call: 'a', failed }]);
});

test('a request has the tier and the provider that were set when it was made', async ({ machine }) => {
  const settings = (thread_settings) => event('thread_settings_applied', { thread_settings });
  const changes = [{ service_tier: 'fast' }, { service_tier: 'flex' }, { model_provider_id: 'ollama' }];
  const records = (make) => changes.flatMap((change) => [settings(change), make.usage()]);
  const { events } = await read(machine, records, { model_provider: 'openai' });
  expect(events('usage').map(({ tier, provider }) => [tier, provider])).toEqual([
    [undefined, 'openai'],
    ['priority', 'openai'],
    ['flex', 'openai'],
    [undefined, 'ollama'],
  ]);
});

test('an allowance that is not the main one is named, and an early one ends in so many seconds', async ({
  machine,
}) => {
  const limits = (limit_id, more) =>
    event('token_count', { rate_limits: { limit_id, primary: { used_percent: 5, ...more } } });
  const { events } = await read(machine, [limits('codex'), limits('spark'), limits(null, { resets_in_seconds: 60 })]);
  const [main, other, early] = events('limits');
  expect([main.quota, other.quota, early.quota]).toEqual([undefined, 'spark', undefined]);
  expect(early.windows[0].resets).toBe(early.time + 60_000);
});

test('replayed counts count once at any depth, and like counts of a stranger count again', async ({ machine }) => {
  const spawnedBy = ({ id }) => ({ source: { subagent: { thread_spawn: { parent_thread_id: id } } } });
  const history = [typed('Audit'), counted(1000, 1000)];
  const parent = legacy(machine, history);
  const child = legacy(machine, [...history, counted(200, 1200)], spawnedBy(parent));
  legacy(machine, [...history, counted(200, 1200), counted(30, 1230)], spawnedBy(child));
  legacy(machine, [...history, counted(0, 1000)]);
  expect((await machine.json('usage')).total).toMatchObject({ requests: 4, tokens: { input: 2230 } });
});

test('the turns that a fork has copied keep their own time', async ({ machine }) => {
  const then = Date.now() - HOUR;
  const turn = (at, words) => [event('task_started', { turn_id: uuid7(at) }), typed(words)];
  const fork = legacy(machine, [...turn(then, 'Old'), ...turn(Date.now() + HOUR, 'New')], { forked_from_id: uuid7() });
  const [old, own] = (await readWith(codex, machine, fork)).events('prompt');
  expect([old.time, own.time > then]).toEqual([then, true]);
});

describe('the context', () => {
  const sized = (total_tokens) =>
    event('token_count', { info: { last_token_usage: { total_tokens }, model_context_window: 9000 } });
  const compacted = line('compacted', { message: 'So far' });

  test.for([
    ['the last count', [sized(500), event('token_count', { info: null })], 500],
    ['a request that has no count yet', [sized(500), line('token_usage_record', { usage: figures(700) })], 770],
    ['the estimate after a compaction', [sized(500), compacted, sized(90)], 90],
    ['unknown after a compaction without one', [sized(500), compacted], undefined],
  ])('is %s', async ([, records, contextTokens], { machine }) => {
    expect((await read(machine, records)).summary).toMatchObject({ contextTokens, contextWindow: 9000 });
  });
});

test.for([
  [{ source: 'exec' }, 'headless'],
  [{ source: 'vscode', originator: 'codex-tui' }, 'terminal'],
  [{ source: 'vscode', originator: 'codex_vscode' }, 'editor'],
])('%j has the origin %s', async ([meta, origin], { machine }) => {
  expect((await read(machine, [], meta)).summary.origin).toBe(origin);
});

test('new kinds of record, and files that are not read, are told', async ({ machine }) => {
  const { events } = await read(machine, (make) => [line('novel', {}), event('novel'), make.item('Novel')]);
  expect(events('unknown').map(({ kind }) => kind)).toEqual(['novel', 'event_msg.novel', 'item.Novel']);
  const path = machine.write('.codex/sessions/rollout-2025-04-20-1.json', '{}');
  expect(codex.lookalikes(storeOf(codex, machine))).toContainEqual({ path, why: expect.any(String) });
});
