// What scripts and stored data rely on for starting and reviving. Add to it, and never take anything from it.
import { expect } from 'vitest';
import { test } from '../support/machine.ts';
import { installRecorder } from '../support/stand-ins.ts';
import { claudeSession } from '../support/stores.ts';

test('the parents and the note of format 1 open, and the commands keep their options and keys', async ({ machine }) => {
  const { id: session } = claudeSession(machine);
  for (const program of ['claude', 'tmux']) installRecorder(machine, program);
  machine.write(
    '.local/share/agentps/parents.json',
    JSON.stringify({ format: 1, parents: [{ handler: 'claude', session, parent: 'origin' }] }),
  );
  const sighting = {
    ...{ handler: 'claude', store: machine.path('.claude'), session, host: (await machine.json('list'))[0].host },
    ...{ boot: 'earlier', namespace: 'pid:[1]', processes: ['7:70'], isScript: false, restrictions: [] },
    tmux: { socket: machine.path('socket'), session: 'work', window: 'api', server: '5:50' },
  };
  machine.write(
    '.local/state/agentps/running.json',
    JSON.stringify({ format: 1, boot: 'earlier', began: 1, sightings: [sighting], settled: [] }),
  );
  // The session's prompt must be older than this boot, whenever that was.
  claudeSession(machine, { id: session, at: Date.UTC(2024, 0) });

  expect(await machine.json('show', session)).toMatchObject({ parent: 'origin' });
  expect(await machine.json('revive', '--dry-run')).toMatchObject({
    dry_run: true,
    planned: [{ session, inferred: false, cut_turn: false, tmux_session: 'work', tmux_window: 'api', where: null }],
  });
  expect(await machine.json('new', 'claude', 'Hello there')).toMatchObject({
    agent: 'claude',
    session: null,
    argv: ['claude', '--', 'Hello there'],
    cwd: machine.home,
  });
  const options = {
    new: '--in --worktree --name --window --print',
    resume: '--last --fork --name --window',
    handoff: '--window',
    revive: '--yes --dry-run --forget --host --agent',
  };
  for (const [command, names] of Object.entries(options))
    expect((await machine.agentps(command, '--help')).stdout.match(/--[\w-]+/g)).toEqual(
      expect.arrayContaining(names.split(' ')),
    );
});
