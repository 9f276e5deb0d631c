// This file asks for no machine, and is cut off from the real one all the same.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { expect, inject, test } from 'vitest';
import { platform } from '../../src/platform/index.ts';

test('a unit test has an empty home, no processes and none of the real environment', () => {
  expect(homedir()).toContain(inject('scratch'));
  expect(readdirSync(homedir())).toEqual([]);
  expect([...platform.processes().all]).toEqual([]);
  expect(Object.keys(process.env).filter((name) => /^(PATH|TMUX|XDG_.*|.*_HOME|CLAUDE.*)$/.test(name))).toEqual([]);
});

test('it can neither start a program nor send a signal', () => {
  expect(() => spawnSync('/bin/true')).toThrow('needs a real machine');
  expect(() => process.kill(process.pid, 0)).toThrow('needs a real machine');
});
