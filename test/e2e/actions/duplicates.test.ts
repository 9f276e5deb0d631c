import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { act, addInstance, did } from '../../support/actions.ts';
import { test } from '../../support/machine.ts';
import { claudeSession } from '../../support/stores.ts';

test.for(['symlink', 'bind mount'])(
  'two paths to one file, by a %s, are no duplicates',
  async (way, { newMachine }) => {
    const mounts = (home) => {
      mkdirSync(`${home}/.claude/projects`, { recursive: true });
      return ['--bind', `${home}/.claude/projects`, `${home}/work/projects`];
    };
    const machine = newMachine(way === 'symlink' ? {} : { mounts });
    const session = claudeSession(machine);
    if (way === 'symlink') symlinkSync(machine.path('.claude/projects'), `${machine.mkdir('work')}/projects`);
    addInstance(machine, 'work', 'claude', 'work');
    expect(await act(machine, 'delete', '--dupes', '--purge')).toEqual(did());
    expect(existsSync(session.path)).toBe(true);
  },
);
