// What is checked of the answers of a user's handler.
import { expect, test } from 'vitest';
import { guard } from '../../../src/config/user-handlers/guard.ts';

const BASE = { name: 'own', command: 'own', locate: () => '/store', discover: () => [], summarise: () => ({}) };
const COMMAND = { program: 'own', args: [] };
const CLAIM = { session: 'one', pids: [7], match: 'exact', evidence: 'registry', status: 'idle' };
const USAGE = { type: 'usage', request: 'one', tokens: null };

async function ask(ability, answer) {
  const result = await guard({ ...BASE, [ability]: () => answer }, 'edition')[ability]();
  return ability === 'events' ? [...result] : result;
}

test.for([
  ['summarise', { title: null, own: 'field' }],
  ['claims', [{ ...CLAIM, session: undefined, leavesTools: 1, stop: { command: COMMAND } }]],
  ['claims', [{ session: 'one', held: 'is loaded', certain: true, resumeJoins: '' }]],
  ['resume', { ...COMMAND, env: process.env, mayPrune: 'yes', warning: false }],
  ['owns', { paths: [], complete: ['a match'], rows: [{ database: '/db', roots: [], expendable: 0 }] }],
  ['move', { files: [{ path: '/file', relink: null }] }],
  ['retention', undefined],
  [
    'events',
    [
      { ...USAGE, copy: 1 },
      { type: 'facts', facts: { origin: 'phone' } },
    ],
  ],
])('a loose answer of %s is passed on as it is', async ([ability, answer]) => {
  expect(await ask(ability, answer)).toEqual(answer);
});

test.for([
  ['summarise().cwd must be an absolute path, not this string', { cwd: 'a secret' }],
  ['summarise().hidden must be one of archived, empty, not this string', { hidden: 'a secret' }],
  ['discover()[0].id must be a string with something in it, not undefined', [{}]],
  ['start() must be an object, not a promise', Promise.resolve(COMMAND)],
  ['pointAt().OWN_HOME must be a string, not this number', { OWN_HOME: 1 }],
  ['claims()[0].certain must be true or false, not undefined', [{ session: 'one', held: 'is loaded' }]],
  [
    'claims()[0].stop.command.args must be an array, not empty',
    [{ ...CLAIM, stop: { command: { ...COMMAND, args: '' } } }],
  ],
  [
    'claims()[0].stop.endsProcesses must be true or false, not this function',
    [{ ...CLAIM, stop: { request() {}, endsProcesses() {} } }],
  ],
  ['owns().complete must be true or false, not a promise', { paths: [], complete: Promise.resolve(false) }],
  ['resume().warning must be a string, not an array', { ...COMMAND, warning: ['a secret'] }],
  ['move().files[0].relink must be a function, not this string', { files: [{ path: '/file', relink: '/target' }] }],
  ['events()[1].tokens.input must be a number, not NaN', [USAGE, { ...USAGE, tokens: { input: Number.NaN } }]],
  ['events()[0] must be an object, not null', [null]],
])('%s', async ([message, answer]) => {
  await expect(ask(message.split('(')[0], answer)).rejects.toThrow(new Error(message));
});
