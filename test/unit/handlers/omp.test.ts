import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { omp } from '../../../handlers/omp/index.ts';
import { act } from '../../support/actions.ts';
import { session, titleLine } from '../../support/agents/omp.ts';
import { piRecords, session as piSession } from '../../support/agents/pi.ts';
import { test } from '../../support/fake-machine.ts';
import { readWith } from '../../support/handler-reading.ts';
import { installRecorder, startAgent } from '../../support/stand-ins.ts';
import { append, HOUR, jsonLines, writeDated } from '../../support/stores.ts';

const startOmp = (machine, fields) => startAgent(machine, 'omp', { terminal: 1, reads: ['/dev/pts/1'], ...fields });
const note = (machine, { cwd, path }) => machine.write('.omp/agent/terminal-sessions/pts-1', `${cwd}\n${path}\n`);

test('a title that is rewritten in place is seen, with or without new lines, and nothing counts twice', async ({
  machine,
}) => {
  const { id, path } = session(machine, { title: 'Made up' });
  const rename = (title) => writeFileSync(path, jsonLines([titleLine(title)]), { flag: 'r+' });
  const before = await machine.json('show', id);
  expect(before).toMatchObject({ title: 'Made up', user_messages: 1 });

  rename('Ferry times');
  expect(await machine.json('show', id)).toMatchObject({ title: 'Ferry times', tokens: before.tokens });
  rename('Bus times');
  append(path, [piRecords().user('And the sloe', { parentId: 'first' })]);
  expect(await machine.json('show', id)).toMatchObject({ title: 'Bus times', user_messages: 2, tokens: before.tokens });
  expect(await machine.json('search', 'sloe')).toMatchObject([{ title: 'Bus times' }]);
});

test('in a folder that it shares with pi, each has only its own sessions', async ({ machine }) => {
  machine.env.PI_CODING_AGENT_DIR = machine.path('both');
  const own = session(machine, { store: 'both' });
  const old = session(machine, { store: 'both' });
  writeFileSync(old.path, readFileSync(old.path, 'utf8').replace(/.*\n/, ''));
  // omp renames pi's folders to its own style.
  const pis = piSession(machine, { folder: 'both/sessions/-src-app' });
  const agents = async () => Object.fromEntries((await machine.json('list')).map((row) => [row.session, row.agent]));
  // The second listing is from the cache.
  for (const _ of [1, 2]) expect(await agents()).toEqual({ [own.id]: 'omp', [old.id]: 'omp', [pis.id]: 'pi' });
  expect(await machine.json('list')).toHaveLength(3);
  expect((await machine.json('usage')).total.tokens.input).toBe(3 * 3 * 120);

  writeDated(machine, own.path.replace('.jsonl', '/Scout.jsonl'), [piRecords().reply('Found')], 0);
  expect((await machine.json('doctor')).agents.flatMap(({ unread_files }) => unread_files)).toEqual([]);

  await act(machine, 'delete', '--agent', 'pi');
  expect(await agents()).toEqual({ [own.id]: 'omp', [old.id]: 'omp' });
});

test("only what was typed is a prompt, and a fork's copies, side requests and sub-agents are billed once", async ({
  machine,
}) => {
  const usage = { input: 7, output: 1 };
  const origin = session(machine, {
    records: ({ entry }) => [
      entry('message', { message: { role: 'user', content: 'Go on', attribution: 'agent' } }),
      entry('message', { message: { role: 'developer', content: 'Remember' } }),
      entry('custom_message', {
        customType: 'skill-prompt',
        attribution: 'user',
        details: { name: 'tidy', args: 'it' },
      }),
      entry('service_tier_change', { serviceTier: { openai: 'flex' } }),
      entry('model_usage', { model: 'gpt-5-mini', provider: 'openai', usage }),
    ],
  });
  const read = await readWith(omp, machine, origin);
  expect(read.prompts).toEqual(['Fix the build', '/skill:tidy it']);
  expect(read.events('usage').at(-1)).toMatchObject({ model: 'gpt-5-mini', tier: 'flex' });
  expect(read.events('unknown')).toEqual([]);

  writeDated(machine, origin.path.replace('.jsonl', '/Scout/Scout.Deep.jsonl'), [piRecords().reply('Found')], 0);
  const fork = session(machine, { began: Date.now(), header: { parentSession: origin.id } });
  const head = readFileSync(fork.path, 'utf8').split('\n').slice(0, 2);
  writeFileSync(fork.path, [...head, ...readFileSync(origin.path, 'utf8').split('\n').slice(2)].join('\n'));
  expect(await machine.json('show', origin.id)).toMatchObject({ model: 'gpt-5', tokens: { input: 4 * 120 + 7 } });
  expect(await machine.json('show', fork.id)).toMatchObject({ parent: origin.id });
  expect((await machine.json('usage')).total.tokens.input).toBe(4 * 120 + 7);
});

test('a session is found in a profile and where XDG moves it, and resumes in its profile', async ({ machine }) => {
  machine.env.XDG_DATA_HOME = machine.path('data');
  const moved = session(machine, { store: 'data/omp' });
  const work = session(machine, { store: '.omp/profiles/work/agent' });
  expect(await machine.ids()).toEqual([work.id, moved.id]);
  installRecorder(machine, 'omp');
  expect((await machine.json('resume', work.id)).argv).toEqual(['omp', '--profile', 'work', '--resume', work.path]);
  expect((await machine.json('resume', moved.id, '--fork')).argv.slice(-2)).toEqual(['--approval-mode', 'always-ask']);
  expect((await act(machine, 'delete', 'src/')).done).toHaveLength(2);
});

test("a terminal's note counts only if the omp that is there now wrote it", async ({ machine }) => {
  const old = session(machine);
  note(machine, old);
  const { pid } = await startOmp(machine, { started: Date.now() + HOUR });
  expect(await machine.json('list', '--live')).toMatchObject([{ pid, session: null }]);

  machine.system.processes.length = 0;
  await startOmp(machine);
  note(machine, old);
  expect(await machine.json('list', '--live')).toMatchObject([{ session: old.id, match: 'exact', status: 'idle' }]);

  // It was suspended, and another ran in its terminal and left.
  const passing = session(machine);
  note(machine, passing);
  append(passing.path, [piRecords({ at: Date.now() + 50 }).entry('custom', { customType: 'session_exit' })]);
  expect(await machine.ids('--live')).toEqual([null]);
});

test('its subcommands and workers are no sessions, and any other word is a prompt', async ({ machine }) => {
  for (const args of [['stats'], ['__omp_worker_tab'], ['--profile', 'work', 'config']])
    await startOmp(machine, { args });
  const { pid } = await startOmp(machine, { args: ['tidy up'] });
  expect(await machine.json('list', '--live')).toMatchObject([{ pid }]);
});
