// The real view in real tmux.
import { existsSync, rmSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { eventually, hasTmux, test } from '../../support/machine.ts';
import { installRecorder, registerClaude, startClaude, startTmux } from '../../support/stand-ins.ts';
import { append, claudeRecords, claudeSession, codexSession, HOUR } from '../../support/stores.ts';

/** Types a command at the shell of a new tmux server, and waits for the view. */
async function openTop(machine, command = 'agentps') {
  const tmux = await startTmux(machine, { columns: 100, rows: 40 });
  const pane = 'work:0';
  const screen = () => tmux.screen(pane);
  const shows = (text) => eventually(screen).toMatch(text);
  const modes = () => tmux.run('display', '-p', '-t', pane, '#{alternate_on}#{cursor_flag}#{wrap_flag}');
  const top = {
    tmux,
    screen,
    shows,
    /** Presses a key, or types text, and waits for what it should bring. */
    async press(key, expected) {
      await tmux.run('send-keys', '-t', pane, ...[key].flat());
      await shows(expected);
    },
    enter: (line, expected = 'q quit') => top.press([`clear; ${line}`, 'Enter'], expected),
    async isGivenBack() {
      await eventually(modes).toBe('011');
      await top.press(['echo "status $?"; stty -a | grep -o " icanon"', 'Enter'], /^ icanon/m);
      return Number(/status (\d+)/.exec(await screen())[1]);
    },
  };
  await top.enter(command);
  return top;
}

const focused = (title) => new RegExp(`^>.* ${title}$`, 'm');

describe.skipIf(!hasTmux)('in tmux', () => {
  test('the keys that look', async ({ machine }) => {
    const running = claudeSession(machine, { prompt: 'Running' });
    await startClaude(machine, running, { entry: { status: 'waiting' } });
    claudeSession(machine, { cwd: 'src/zoo', prompt: 'Second', reply: 'The walrus is fed.' });
    codexSession(machine, { cwd: 'src/bar', prompt: 'Third', at: Date.now() - 2 * HOUR });
    const { press, shows, tmux } = await openTop(machine, 'agentps top -d 0');
    await shows(/^1 blocked {2}0 working {2}0 idle {2}\d+M memory {2}3 sessions/);
    const moves = {
      j: 'Second',
      Down: 'Third',
      k: 'Second',
      Up: 'Running',
      End: 'Third',
      Home: 'Running',
      NPage: 'Third',
      PPage: 'Running',
    };
    for (const [key, title] of Object.entries(moves)) await press(key, focused(title));
    await press('s', /Third\n.*Second/);
    await press('l', '1 of 3 sessions');
    await press('l', 'Third');
    await press('g', /^> ▸ ~\/src\/app {2}1 session, 1 blocked/m);
    await press('Enter', /▾ ~\/src\/app.*\n.*Running/);
    await press('Space', /^ \*claude/m);
    await press('g', focused('Running'));
    await press('/thi', focused('Third'));
    await press('Enter', 'filter: thi');
    await press('Escape', 'Second');
    await press(['fwalrus', 'Enter'], /1 of 3 sessions.*Second.*The walrus is fed/s);
    await press('Tab', /Tokens +10 in, 20 out/);
    await press(']', /assistant +The walrus/);
    await press('[', /^Session /m);
    await press('v', /^Assistant .*\nThe walrus is fed/m);
    await press(['/walrus', 'Enter'], 'find: walrus');
    await press('q', 'AGENT');
    await press('Escape', 'Third');
    await press('?', 'In the table');
    await press('q', 'AGENT');
    await press('h', 'In the table');
    await press('Escape', 'AGENT');
    await press('!', 'every store was read');
    claudeSession(machine, { prompt: 'Newcomer' });
    await press('r', 'Newcomer');
    await tmux.run('resize-window', '-t', 'work:0', '-x', '50', '-y', '12');
    await shows(/^(.*\n){11}.*q quit$/);
  });

  test('the keys that act', async ({ machine }) => {
    const [running, past] = [claudeSession(machine, { prompt: 'Running' }), claudeSession(machine, { prompt: 'Past' })];
    machine.install('claude', '#!/usr/bin/env node\nconsole.log("Claude is here"); setInterval(() => {}, 1e6);');
    const codex = machine.install('codex', '');
    const { press, shows, tmux } = await openTop(machine, 'env -u TMUX agentps top -d 0.3s');
    const agent = await tmux.open('exec claude', running.cwd);
    await tmux.shows(agent.pane, 'Claude is here');
    await registerClaude(machine, agent.pid, running, { status: 'busy' });
    append(running.path, [claudeRecords(running).tool('Edit', { file_path: 'a' })]);
    await shows(/ writing .* Running$/m);

    const calls = installRecorder(
      machine,
      'claude',
      'console.log("Agent here"); process.stdin.once("data", () => process.exit(3))',
    );
    await press('End', focused('Past'));
    for (const key of ['Enter', 'o']) {
      await press(key, 'Agent here');
      await press('Enter', 'claude ended with status 3');
    }
    expect(calls()).toMatchObject(Array(2).fill({ args: ['--resume', past.id], cwd: past.cwd }));
    await press('H', /off to which agent\?\n> claude *\n {2}codex *\n *\n/);
    await press('Enter', 'Agent here');
    await press('Enter', 'claude ended with status 3');
    expect(calls()[2].args.join(' ')).toContain('continues one from claude');
    await press('H', 'which agent?');
    await press('j', '> codex');
    rmSync(codex);
    await press('Enter', 'codex is not on PATH');
    machine.install('claude', '#!/no/such/interpreter');
    await press('Enter', /AGENT.*ENOENT/s);
    await press('n', 'New name');
    await press(['Größe', 'Enter'], focused('Größe'));

    await press('d', /Move 1 session .* to the trash\?.*Größe/s);
    await press('n', 'Nothing was done');
    expect(existsSync(past.path)).toBe(true);
    await press('d', '[y/N]');
    await press('y', 'Deleted 1 session');
    expect(existsSync(past.path)).toBe(false);
    await press('u', /Größe.*Restored 1 session/s);
    expect(existsSync(past.path)).toBe(true);

    await press('Home', focused('Running'));
    await press('K', /Stop 1 session\?.*Running/s);
    await press('y', /0 working.*Stopped 1 session/s);
    expect(await machine.isAlive(agent.pid)).toBe(false);
  });

  test('agents open in windows, Enter attaches, a popup then closes, and show offers a picker', async ({ machine }) => {
    const sessions = ['One', 'Two'].map((prompt) => claudeSession(machine, { prompt }));
    machine.install('claude', '#!/usr/bin/env node\nconsole.log(process.argv.join(" ")); setInterval(() => {}, 1e6);');
    const { press, enter, shows, tmux } = await openTop(machine, 'agentps top -d 0.3s');
    await press('c', 'Copied: cd');
    expect(await tmux.run('show-buffer')).toMatch(new RegExp(`^cd ${sessions[0].cwd} && claude --resume [\\w-]{36}$`));
    await press(['Space', 'j', 'Space'], '2 marked');
    await press('Enter', 'Opened 2 windows');
    const rows = await machine.json('list', '--live');
    expect(rows.map(({ session }) => session).sort()).toEqual(sessions.map(({ id }) => id).sort());

    const outer = await startTmux(machine, { socket: 'outer', columns: 100, rows: 41 });
    const { pane } = await outer.open('env -u TMUX tmux -L default attach -t work:0');
    const shown = () => tmux.run('list-clients', '-F', '#{session_name}:#{window_index}.#{pane_index}');
    await eventually(shown).toBe('work:0.0');
    await press('Home', focused(rows[0].title));
    await press('Enter', 'AGENT');
    await eventually(shown).toBe(rows[0].pane);
    await shows('K stop');

    await tmux.run('bind', '-n', 'F5', 'display-popup', '-E', '-w', '90%', '-h', '80%', 'agentps top');
    await outer.run('send-keys', '-t', pane, 'F5');
    await outer.shows(pane, 'q quit');
    await outer.run('send-keys', '-t', pane, 'j', 'Enter');
    await eventually(shown).toBe(rows[1].pane);
    await eventually(() => outer.screen(pane)).not.toContain('q quit');

    await press('q', '$');
    await enter('agentps show', 'Pick a session');
    await press('two', '1 of 2 sessions');
    await press('Enter', `Session      ${sessions[1].id}`);
  });

  test('pastes and stray bytes do nothing, and every way out gives the terminal back', async ({ machine }) => {
    const { path } = claudeSession(machine);
    const calls = installRecorder(machine, 'claude');
    const crash = machine.write('crash.cjs', 'process.on("SIGUSR2", () => { throw new Error("Made-up fault"); });');
    const command = `sh -c 'echo $$ > pid; exec node -r ${crash} "$(which agentps)"'`;
    const { press, enter, shows, isGivenBack, tmux } = await openTop(machine, command);
    const pid = () => machine.read('pid').trim();

    for (const [text, flags] of [
      ['d', ['-p']],
      ['dy\nq', []],
    ]) {
      await tmux.run('set-buffer', text, ';', 'paste-buffer', '-t', 'work:0', ...flags);
      await shows(flags.length > 0 ? 'Pasted text was ignored' : /\n\nEnter resume/);
    }
    for (const bytes of ['80 bf 64 ff', '1b 5d 34 3b']) await press(['-H', ...bytes.split(' ')], 'AGENT');
    await eventually(() =>
      tmux.run('send-keys', '-t', 'work:0', '!', ';', 'capture-pane', '-p', '-t', 'work:0'),
    ).toContain('every store');
    expect([existsSync(path), calls()]).toEqual([true, []]);

    await press('C-z', 'Stopped');
    await isGivenBack();
    await enter('fg');
    await press('s', 'by path');
    await press('q', '$');
    expect(await isGivenBack()).toBe(0);

    for (const [key, status] of [
      ['Escape', 0],
      ['C-c', 130],
    ]) {
      await enter(command);
      await press(key, '$');
      expect(await isGivenBack()).toBe(status);
    }
    for (const [signal, status, text] of [
      ['TERM', 143, '$'],
      ['USR2', 1, 'agentps: Made-up fault'],
    ]) {
      await enter(command);
      await machine.sh(`kill -${signal} ${pid()}`);
      await shows(text);
      expect(await isGivenBack()).toBe(status);
    }
    await enter(command);
    await tmux.run('kill-server');
    await eventually(() => machine.isAlive(pid())).toBe(false);
  });
});

test('outside tmux, c sends the command by OSC 52', async ({ machine }) => {
  const { id, cwd } = claudeSession(machine);
  const top = await machine.start(['script', '-qc', 'agentps', '/dev/null']);
  await top.prints('quit');
  top.type('c');
  await top.prints(`\x1b]52;c;${btoa(`cd ${cwd} && claude --resume ${id}`)}\x07`);
});

test('in a pipe it lists, and a wrong delay is refused', async ({ machine }) => {
  claudeSession(machine);
  expect((await machine.agentps('top')).stdout).toMatch(/^AGENT .*\nclaude .* Fix the build\n$/);
  expect(await machine.agentps('top', '-d', 'soon')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--delay takes seconds'),
  });
});
