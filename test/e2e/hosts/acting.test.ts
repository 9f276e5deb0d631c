import { existsSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { eventually, hasTmux } from '../../support/machine.ts';
import { installRecorder, startTmux } from '../../support/stand-ins.ts';
import { claudeSession, HOUR } from '../../support/stores.ts';
import { configure, startClaudeOn, test } from './network.ts';

test("an action runs on its host, under that host's rules", async ({ machine, hosts }) => {
  const [alpha] = await hosts('alpha');
  configure(machine, {
    alpha: {},
    rude: { ssh: 'alpha', command: String.raw`printf '\033]0;hi\007' | tee /dev/stderr #` },
  });
  const there = claudeSession(alpha);
  const twin = claudeSession(machine, { id: there.id });
  const claude = await startClaudeOn(machine, 'alpha', there);
  const onAlpha = (command, ...rest) => machine.agentps(command, there.id, '--host', 'alpha', ...rest);

  const refused = await onAlpha('delete', '--yes', '--json');
  expect(refused.status).toBe(1);
  expect(JSON.parse(refused.stdout)).toMatchObject({ done: [], skipped: [{ host: 'alpha', session: there.id }] });
  expect(await onAlpha('kill', { input: 'y\n' })).toMatchObject({ status: 0, stderr: expect.stringMatching(/Stop 1/) });
  await claude.ended;
  expect((await onAlpha('delete', '--yes')).status).toBe(0);
  expect([there.path, twin.path].map(existsSync)).toEqual([false, true]);
  expect((await onAlpha('restore')).status).toBe(0);
  expect(existsSync(there.path)).toBe(true);

  const calls = installRecorder(machine, 'claude', 'process.exit(7)');
  const { stdout: line } = await onAlpha('resume', '--print');
  expect((await machine.sh(line)).status).toBe(7);
  expect(calls().at(-1)).toMatchObject({ cwd: there.cwd, args: expect.arrayContaining([there.id]) });

  const rude = await machine.agentps('show', there.id, '--host', 'rude');
  expect(rude.stdout).toBe(']0;hi');
  expect(rude.stderr).not.toContain('\x1b');
  expect(await machine.agentps('kill', there.id, '--host', 'closed')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('closed: ssh could not reach it'),
  });
});

async function openShell(machine) {
  const tmux = await startTmux(machine, { columns: 150 });
  const shows = (text) => eventually(() => tmux.screen('work:0')).toMatch(text);
  async function press(keys, expected) {
    await tmux.run('send-keys', '-t', 'work:0', ...[keys].flat());
    await shows(expected);
  }
  return { shows, press, enter: (line, expected) => press([`clear; ${line}; echo "status $?"`, 'Enter'], expected) };
}

describe.skipIf(!hasTmux)('at a terminal', () => {
  test('delete --orphans never goes ahead unasked', async ({ machine, hosts }) => {
    const orphans = (await hosts('alpha', ['gamma', 'PermitTTY no'])).map((host) =>
      claudeSession(host, { gone: true }),
    );
    const { enter, press } = await openShell(machine);
    await enter('agentps delete --orphans --host alpha | cat', '[y/N]');
    await press(['n', 'Enter'], /nothing was done.*status 0/s);
    await enter('agentps delete --orphans --host gamma', /PTY allocation.*status 1/s);
    await enter('agentps delete --orphans --host alpha', '[y/N]');
    expect(orphans.map(({ path }) => existsSync(path))).toEqual([true, true]);
    await press(['y', 'Enter'], /restore takes --host alpha.*status 0/s);
    expect(orphans.map(({ path }) => existsSync(path))).toEqual([false, true]);
  });

  test('attach joins the pane on its host, and comes back', async ({ machine, hosts }) => {
    const [alpha] = await hosts('alpha');
    const there = claudeSession(alpha);
    await startClaudeOn(machine, 'alpha', there, 'tmux -L there new-session -d');
    const { enter, press } = await openShell(machine);
    await eventually(() => machine.json('list', '--host', 'alpha')).toMatchObject([{ pane: '0:0.0' }]);
    await enter(`agentps attach ${there.id} --host alpha`, /^\d+ ready/m);
    await press(['C-b', 'd'], 'status 0');
  });

  test("top shows each host's rows as they come, and sends their keys there", async ({ machine, hosts }) => {
    const [alpha] = await hosts('alpha');
    configure(machine, { alpha: {}, stuck: { ssh: 'alpha', command: 'sleep 1000 #', timeout: 1000 } });
    const there = claudeSession(alpha, { prompt: 'There' });
    const twin = claudeSession(machine, { id: there.id, prompt: 'Here', at: Date.now() - 2 * HOUR });
    const { enter, press, shows } = await openShell(machine);
    await enter(
      'agentps top -d 0 --host all,closed',
      /waiting for stuck\n.*closed failed.* alpha +claude .*There\n. local /s,
    );
    await press('Home', /^> alpha/m);
    await press('n', 'is on alpha: run "agentps rename" there');
    await press('f', 'one machine alone');
    await press('Tab', 'This session is on alpha');
    await press('c', /Copied: .*ssh .*alpha/);
    await press('v', /On alpha:.*There.*It builds now.*Press Enter/s);
    await press('Enter', /^> alpha/m);
    await press('a', 'is not running');
    installRecorder(
      machine,
      'claude',
      `console.log('resumed', args); process.stdin.once('data', () => process.exit());`,
    );
    await press('Enter', new RegExp(`resumed .*${there.id}`, 's'));
    // An answer that was on its way may show it as running.
    await press('Enter', /^> alpha +claude +- /m);
    await press('d', /On alpha:.*There.*\[y\/N\]/s);
    // The screen still has the pause that came after the transcript.
    await press(['y', 'Enter'], /\[y\/N\].*Press Enter/s);
    expect([there.path, twin.path].map(existsSync)).toEqual([false, true]);
    await press('Enter', 'restore --last --host alpha');
    await shows(/ 1 session /);
    await press('q', 'status 0');
  });

  test('top follows a session on a host from running to ended', async ({ machine, hosts }) => {
    const [alpha] = await hosts('alpha');
    const there = claudeSession(alpha);
    const claude = await startClaudeOn(machine, 'alpha', there);
    const { enter, press, shows } = await openShell(machine);
    await enter('agentps top -d 1 --host alpha', /^1 blocked.*> alpha +claude +\d+ /s);
    await press('K', /On alpha:.*Stop 1 session/s);
    await press(['y', 'Enter'], 'Press Enter');
    await claude.ended;
    await press('Enter', /^0 blocked.* 1 session\n/);
    const again = await startClaudeOn(machine, 'alpha', there);
    await shows(/^1 blocked.* 1 session\n/);
    await machine.sh(`kill ${again.stdout.split(' ')[0]}`);
    await shows(/^0 blocked.* 1 session\n/);
  });
});
