// What history commands print for a person to read or paste.
import { expect } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import { installRecorder } from '../../support/stand-ins.ts';

test('completion offers only what the command takes', async ({ machine }) => {
  installRecorder(machine, 'codex');
  const offered = async (...words) =>
    (await machine.agentps('completion', 'bash', '--', ...words, '')).stdout.split(/\s+/).filter(Boolean);
  expect(await offered('du', '--by')).toEqual(['agent', 'project', 'session']);
  expect(await offered('handoff', '--to')).toEqual(['codex']);
  expect(await offered('index', '--fetch')).toEqual(['amp']);
});
