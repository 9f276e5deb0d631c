import { rmSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import { installRecorder, startAgent, startClaude } from '../../support/stand-ins.ts';
import { claudeSession, codexSession, DAY, geminiSession, opencodeSession } from '../../support/stores.ts';

const CONFIG = '.config/agentps/config.toml';
const AGENTS = [
  {
    name: 'claude',
    write: claudeSession,
    args: (id) => ['--resume', id],
    variable: 'CLAUDE_CONFIG_DIR',
    store: 'work',
  },
  { name: 'codex', write: codexSession, args: (id) => ['resume', id], variable: 'CODEX_HOME', store: 'work' },
  {
    name: 'gemini',
    write: geminiSession,
    args: (id) => ['--resume', id, '-m', 'gemini-2.5-pro'],
    variable: 'GEMINI_CLI_HOME',
    store: 'work/.gemini',
  },
  {
    name: 'opencode',
    write: opencodeSession,
    args: (id) => ['-s', id],
    variable: 'XDG_DATA_HOME',
    store: 'work/opencode',
  },
];
const optionsFor = async (machine, { id }) => (await machine.json('resume', id)).argv.slice(3).join(' ');

test.for(AGENTS)(
  "$name opens in the recorded cwd, with its instance's environment",
  async ({ name, write, args, variable, store }, { machine }) => {
    machine.write(
      CONFIG,
      `[[extra]]\nname = "work"\nhandler = "${name}"\ndir = "~/${store}"\n[extra.env]\nPROFILE = "work"`,
    );
    const { id, cwd } = write(machine, { store });
    const calls = installRecorder(machine, name, () => ({ status: 7 }));
    const result = await machine.agentps('resume', id.slice(0, -2), {
      env: { [variable]: machine.path('inherited'), KEPT: 'yes' },
    });
    expect(result).toMatchObject({ status: 7, stdout: '', stderr: '' });
    expect(calls()).toMatchObject([
      { args: args(id), cwd, env: { [variable]: machine.path('work'), PROFILE: 'work', KEPT: 'yes', PWD: cwd } },
    ]);
  },
);

test('a relative store variable still leads to the store from the new directory', async ({ machine }) => {
  const { id } = codexSession(machine);
  const calls = installRecorder(machine, 'codex');
  await machine.agentps('resume', id, { env: { CODEX_HOME: '.codex' } });
  expect(calls()).toMatchObject([{ env: { CODEX_HOME: machine.path('.codex') } }]);
});

describe('replays what the agent would forget, and no more permission than it last had', () => {
  test('Claude Code', async ({ machine }) => {
    const records = ({ user, result }) => [
      user('Careful now', { permissionMode: 'plan' }),
      result([{ permissionMode: 'auto' }]),
    ];
    expect(await optionsFor(machine, claudeSession(machine, { mode: 'bypassPermissions', records }))).toBe(
      '--permission-mode plan',
    );
    expect(await optionsFor(machine, claudeSession(machine, { mode: '--dangerously-skip-permissions' }))).toBe('');
  });

  test('Codex before 0.160', async ({ machine }) => {
    installRecorder(machine, 'codex', () => ({ stdout: 'codex-cli 0.177.3' }));
    const old = (context, records) => codexSession(machine, { meta: { cli_version: '0.130.0' }, context, records });
    const [free, tight] = ['danger-full-access', 'read-only'].map((type) => ({
      approval_policy: 'never',
      sandbox_policy: { type },
    }));
    expect(
      await optionsFor(
        machine,
        old(free, ({ line }) => [line('turn_context', tight)]),
      ),
    ).toBe('-a never -s read-only');
    expect(await optionsFor(machine, old({ approval_policy: 'untrusted' }, []))).toBe('-a on-request -s read-only');
  });

  test('opencode 1.x', async ({ machine }) => {
    expect(await optionsFor(machine, opencodeSession(machine, { row: { agent: 'plan' } }))).toBe('--agent plan');
  });
});

test('--in serves a directory that is gone', async ({ machine }) => {
  const { id } = codexSession(machine, { cwd: 'src/old', gone: true });
  const calls = installRecorder(machine, 'codex');
  expect(await machine.agentps('resume', id)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('is gone: choose one with --in'),
  });
  expect(await machine.agentps('resume', id, '--in', 'nowhere')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('not a directory'),
  });
  const cwd = machine.mkdir('src/new');
  await machine.agentps('resume', id, '--in', '.', { cwd });
  expect(calls()).toMatchObject([{ args: ['resume', id, '--cd', cwd], cwd }]);
});

test('a running session gets no second writer', async ({ machine }) => {
  const [session, job] = [claudeSession(machine), claudeSession(machine)];
  const { pid } = await startClaude(machine, session);
  await startClaude(machine, job, { entry: { kind: 'bg', jobId: '3f9c01aa' } });
  const calls = installRecorder(machine, 'claude');
  const stderr = expect.stringMatching(new RegExp(`PID ${pid}\\b.*agentps attach ${session.id.slice(0, 8)}`));
  for (const args of [[], ['--print']])
    expect(await machine.agentps('resume', session.id, ...args)).toMatchObject({ status: 1, stdout: '', stderr });
  await machine.agentps('resume', job.id);
  expect(calls()).toMatchObject([{ args: ['attach', '3f9c01aa'] }]);
});

test('it warns where an unmatched process may have the session open', async ({ machine }) => {
  await Promise.all([startAgent(machine, 'claude'), startAgent(machine, 'claude')]);
  const { id } = claudeSession(machine, { at: Date.now() });
  expect(await machine.agentps('resume', '--print', id)).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('may be open in PID'),
  });
});

test('a Gemini session that its start-up may prune is copied to the trash first, once', async ({ machine }) => {
  const [old, recent] = [geminiSession(machine, { at: Date.now() - 40 * DAY }), geminiSession(machine)];
  const content = machine.read(old.path);
  installRecorder(machine, 'gemini');
  for (const { id } of [recent, old, old]) await machine.agentps('resume', id);
  expect(await machine.json('trash')).toMatchObject([{ session: old.id, reason: 'backup' }]);
  rmSync(old.path);
  expect(await machine.agentps('restore', old.id)).toMatchObject({ status: 0 });
  expect(machine.read(old.path)).toBe(content);
});

test('--last takes the latest past session at or under the directory, of any agent', async ({ machine }) => {
  const ago = (days) => Date.now() - days * DAY;
  claudeSession(machine, { at: ago(4) });
  const latest = codexSession(machine, { cwd: 'src/app/lib', at: ago(3) });
  const elsewhere = claudeSession(machine, { cwd: 'src/web', at: ago(2) });
  await startClaude(machine, claudeSession(machine, { at: ago(1) }));
  expect(await machine.json('resume', '--last', { cwd: 'src/app' })).toMatchObject({
    session: latest.id,
    cwd: latest.cwd,
  });
  expect(await machine.json('resume', '--last', 'src/')).toMatchObject({ session: elsewhere.id });
  expect(await machine.agentps('resume', '--last', latest.id)).toMatchObject({ status: 2 });
});

test('--last says why where there is no past session', async ({ machine }) => {
  await startClaude(machine, claudeSession(machine));
  for (const [cwd, cause] of [
    ['src/app', 'is running'],
    [machine.mkdir('empty'), 'no session matches'],
  ])
    expect(await machine.agentps('resume', '--last', { cwd })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(cause),
    });
});
