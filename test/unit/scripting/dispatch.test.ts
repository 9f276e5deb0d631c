// Names, aliases and mistakes on the command line.
import { expect } from 'vitest';
import { act, did } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { installRecorder, startClaude } from '../../support/stand-ins.ts';
import { claudeSession, DAY } from '../../support/stores.ts';

test('the names that fingers expect all work', async ({ machine }) => {
  const [here, other] = [
    claudeSession(machine, { prompt: 'Ask for help' }),
    claudeSession(machine, { cwd: 'src/b', at: Date.now() }),
  ];
  const idsOf = async (...args) => (await machine.json(...args)).map(({ session }) => session);
  for (const name of ['ls', 'ps']) expect(await idsOf(name)).toEqual([other.id, here.id]);
  for (const args of [
    ['list', '-n', '1'],
    ['-n', '1', 'ls'],
  ])
    expect(await idsOf(...args)).toEqual([other.id]);
  expect(await idsOf('.', { cwd: 'src/app' })).toEqual([here.id]);
  expect(await idsOf('grep', 'help')).toEqual([here.id]);
  expect((await machine.agentps('-v')).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
  expect(await act(machine, 'rm', here.id)).toEqual(did(here));
  expect(await act(machine, 'undo')).toEqual(did(here));
  await startClaude(machine, here);
  expect(await act(machine, 'stop', here.id)).toEqual(did(here));
  expect((await machine.agentps('help', 'rm')).stdout).toMatch(/^agentps delete .*Also: rm\./s);
});

test('today and yesterday begin at midnight', async ({ machine }) => {
  const midnight = new Date().setUTCHours(0, 0, 0, 0);
  const ids = [midnight + DAY, midnight - 1000, midnight - DAY - 1000].map((at) => claudeSession(machine, { at }).id);
  expect(await machine.ids('--since', 'today')).toEqual(ids.slice(0, 1));
  expect(await machine.ids('--since', 'yesterday')).toEqual(ids.slice(0, 2));
});

test.for([
  ['lsit', 'did you mean "list"?'],
  ['resum', 'did you mean "resume"?'],
  ['list --staus blocked', 'did you mean --status?'],
  ['delete --dryrun abcd', 'did you mean --dry-run?'],
  ['frobnicate', '"agentps --help" lists them'],
  ['constructor', 'there is no command'],
  ['list --frobnicate', 'see "agentps list --help"'],
  ['top abcd', 'top takes no selector'],
])('%s gets one line: %s', async ([line, hint], { machine }) => {
  const { status, stdout, stderr } = await machine.agentps(...line.split(' '));
  expect([status, stdout, stderr.trimEnd().split('\n')]).toEqual([2, '', [expect.stringContaining(hint)]]);
});

test('help has the commands by task, and a home with no session is told what to do', async ({ machine }) => {
  expect((await machine.agentps('--help')).stdout).toMatch(/\nEvery day:\n {2}top +\w.*\nClean up:\n {2}delete /s);
  expect((await machine.agentps('list')).stderr).toMatch(
    /\.claude \(absent\).*No agent that agentps knows is on PATH/s,
  );
  installRecorder(machine, 'codex');
  expect((await machine.agentps('list')).stderr).toContain('"agentps new codex"');
});
