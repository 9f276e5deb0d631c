import { describe, expect } from 'vitest';
import { eventually, hasTmux, test } from '../../support/machine.ts';
import { registerClaude, startTmux } from '../../support/stand-ins.ts';
import { claudeSession } from '../../support/stores.ts';

/** A Claude in a pane that is not the active one, of a window that is not the current one. */
async function claudeInPane(machine) {
  const session = claudeSession(machine);
  const server = await startTmux(machine, { socket: 'agents' });
  machine.install('claude', '#!/usr/bin/env node\nconsole.log("Claude is here"); setInterval(() => {}, 1e6);');
  const { pane, pid } = await server.open('exec claude', session.cwd);
  await server.run('split-window', '-t', pane, 'cat');
  await server.run('select-window', '-t', 'work:0');
  await server.shows(pane, 'Claude is here');
  await registerClaude(machine, pid, session);
  const clients = () => server.run('list-clients', '-F', '#{pane_id}');
  return { id: session.id, server, pane, clients, terminal: await startTmux(machine) };
}

describe.skipIf(!hasTmux)('joins the pane', () => {
  test.for([
    ['from outside tmux', 'env -u TMUX -u TMUX_PANE'],
    ['from inside another server', ''],
  ])('%s', async ([, prefix], { machine }) => {
    const { id, server, pane, clients, terminal } = await claudeInPane(machine);
    const window = await terminal.open(`${prefix} agentps attach ${id.slice(0, 8)}; echo "status $?"; cat`);
    await eventually(clients).toBe(pane);
    await terminal.shows(window.pane, 'Claude is here');
    await server.run('detach-client', '-s', 'work');
    await terminal.shows(window.pane, 'status 0');
  });

  test('from inside the same server, by switching the client; resume never does', async ({ machine }) => {
    const { id, server, pane, clients, terminal } = await claudeInPane(machine);
    const shell = await server.run('new-session', '-d', '-s', 'shell', '-P', '-F', '#{pane_id}', 'sh');
    await terminal.open('env -u TMUX tmux -L agents attach -t shell');
    await eventually(clients).toBe(shell);
    await server.run('send-keys', '-t', shell, `agentps resume ${id}; echo "status $?"`, 'Enter');
    await server.shows(shell, 'status 1');
    expect(await clients()).toBe(shell);
    await server.run('send-keys', '-t', shell, `agentps attach ${id}`, 'Enter');
    await eventually(clients).toBe(pane);
  });
});
