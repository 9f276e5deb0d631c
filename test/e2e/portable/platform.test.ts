import { readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../../support/machine.ts';
import { registerClaude, startAgent, startClaude } from '../../support/stand-ins.ts';
import { claudeSession, geminiSession } from '../../support/stores.ts';

const PORTABLE = { env: { AGENTPS_PLATFORM: 'portable' } };
const saying = (status, words) => ({ status, stderr: expect.stringContaining(words) });

test('it finds what Linux does where the agent says so, and infers nothing', async ({ machine }) => {
  const [open, stale] = [claudeSession(machine, { cwd: 'src/Zoë shop' }), claudeSession(machine)];
  await startClaude(machine, open);
  const other = await startAgent(machine, 'claude', { cwd: 'src/café' });
  await registerClaude(machine, other.pid, stale, { procStart: '1' });
  const resumed = geminiSession(machine, { cwd: 'src/gem' });
  await startAgent(machine, 'gemini', { cwd: 'src/gem', args: ['--resume', resumed.id] });

  const live = async (options) =>
    Object.fromEntries(
      (await machine.json('list', '--live', options)).map(({ cwd, session, match, status }) => [
        cwd.split('/').at(-1),
        [session, match, status],
      ]),
    );
  const onLinux = await live({});
  expect(onLinux).toMatchObject({ 'Zoë shop': [open.id, 'exact', 'idle'], café: [null, null, 'unknown'] });
  expect(onLinux.gem.slice(0, 2)).toEqual([resumed.id, 'inferred']);
  expect(await live(PORTABLE)).toEqual({ ...onLinux, gem: [null, null, 'unknown'] });
});

test('what could destroy is refused, and a plan and a restore that only adds are not', async ({ machine }) => {
  const [kept, trashed, moved, open] = ['kept', 'trashed', 'moved', 'open'].map((name) =>
    claudeSession(machine, { cwd: `src/${name}` }),
  );
  const { pid } = await startClaude(machine, open);
  await machine.agentps('delete', trashed.id, '-y');
  await machine.agentps('mv', moved.cwd, machine.mkdir('src/new'), '-y');
  const commands = [
    ['delete', kept.id],
    ['prune', '--older-than', '1s'],
    ['mv', kept.cwd, open.cwd],
    ['compact', kept.id],
    ['kill', open.id],
    ['leftovers', '--kill'],
    ['trash', 'empty'],
  ];
  for (const command of commands)
    expect(await machine.agentps(...command, '-y', PORTABLE), command[0]).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/^agentps: without \/proc.*\n$/),
    });
  expect(await machine.isAlive(pid)).toBe(true);
  expect((await machine.json('delete', kept.id, '--dry-run', PORTABLE)).planned).toMatchObject([{ session: kept.id }]);
  expect(await machine.json('restore', trashed.id, moved.id, PORTABLE)).toMatchObject({
    done: [{ session: trashed.id }],
  });
  expect((await machine.json('list', moved.id))[0].cwd).toBe(machine.path('src/new'));
  expect((await machine.json('doctor', PORTABLE)).platform.map(({ message }) => message).join()).toMatch(
    /portable.*refuses delete/,
  );
});

test('without lsof or ps, it says what is unknown', async ({ machine }) => {
  const session = claudeSession(machine);
  await startClaude(machine, session);
  await machine.sh('mkdir only-ps; ln -s "$(command -v ps)" only-ps');
  const withPath = (PATH) => ({ env: { ...PORTABLE.env, PATH } });
  expect(await machine.agentps('status', withPath(machine.path('only-ps')))).toMatchObject({
    ...saying(0, 'lsof is not on PATH'),
    stdout: '1 idle\n',
  });
  expect(await machine.agentps('list', '-q', withPath('/nowhere'))).toMatchObject({
    ...saying(0, 'ps is not on PATH'),
    stdout: `${session.id}\n`,
  });
  for (const command of [['status'], ['list', '--live'], ['wait', session.id, '--until', 'exited']])
    expect(await machine.agentps(...command, withPath('/nowhere')), command[0]).toMatchObject({
      ...saying(1, 'what is running is unknown'),
      stdout: '',
    });
});

test('the past is read where there is no /proc at all', async ({ machine }) => {
  const { id } = claudeSession(machine, { prompt: 'Peel the quince' });
  const bare = (...args) => machine.run(['bwrap', '--dev-bind', '/', '/', '--tmpfs', '/proc', 'agentps', ...args]);
  for (const command of [
    ['list'],
    ['show', id],
    ['search', 'quince'],
    ['log'],
    ['export', id],
    ['handoff', id],
    ['usage', '--by', 'session'],
    ['du', '--by', 'session'],
  ])
    expect(await bare(...command), command[0]).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('Peel the quince'),
    });
  for (const command of [
    ['rename', id, 'Jam'],
    ['pin', id],
  ])
    expect(await bare(...command)).toMatchObject({ status: 0 });
  expect(await machine.json('list')).toMatchObject([{ title: 'Jam', pinned: true }]);
});

test('a missing directory under /Volumes is on an absent drive', async ({ machine }) => {
  for (const cwd of ['/Volumes/Unplugged/app', '/Volumes/Left/app', '/Elsewhere/Left/app']) {
    const { path, cwd: made } = claudeSession(machine);
    machine.write(path, machine.read(path).replaceAll(made, cwd));
  }
  const top = readdirSync('/').flatMap((name) => ['--dev-bind-try', `/${name}`, `/${name}`]);
  const folders = ['--dir', '/Volumes/Left/other', '--dir', '/Elsewhere/Left/other'];
  const { stdout } = await machine.run([
    'bwrap',
    ...top,
    ...folders,
    'agentps',
    'list',
    '--orphans',
    '--format',
    '{cwd}',
  ]);
  expect(stdout).toBe('/Elsewhere/Left/app\n');
});
