// Reading changes nothing, failure is never emptiness, text stays text, and memory is bounded.
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import { installRecorder, startClaude } from '../../support/stand-ins.ts';
import {
  append,
  claudeRecords,
  claudeSession,
  codexSession,
  geminiSession,
  opencodeSession,
} from '../../support/stores.ts';

const WRITERS = [claudeSession, codexSession, geminiSession, opencodeSession];
const CACHE = '.cache/agentps';

const pathsUnder = (directory) => readdirSync(directory, { recursive: true }).map((name) => `${directory}/${name}`);
const filesUnder = (directory) => pathsUnder(directory).filter((path) => statSync(path).isFile());
const cacheOf = (machine) => filesUnder(machine.path(CACHE));

test('listing changes no store and starts no agent', async ({ machine }) => {
  const [claude] = WRITERS.map((write) => write(machine));
  await startClaude(machine, claude);
  const calls = ['claude', 'codex', 'gemini', 'opencode'].map((name) => installRecorder(machine, name));
  const snapshot = () =>
    filesUnder(machine.home)
      .filter(
        (path) =>
          !path.includes('/agentps/') &&
          !path.endsWith('-shm') &&
          !(path.endsWith('-wal') && statSync(path).size === 0),
      )
      .map((path) => [path, statSync(path).ctimeMs, readFileSync(path, 'latin1')]);
  const before = snapshot();
  expect(await machine.ids('--all', '--traces')).toHaveLength(4);
  expect(snapshot()).toEqual(before);
  expect(calls.flatMap((read) => read())).toEqual([]);
  expect(statSync(machine.path(CACHE)).mode & 0o777).toBe(0o700);
  expect(new Set(cacheOf(machine).map((path) => statSync(path).mode & 0o777))).toEqual(new Set([0o600]));
});

test('a stale, damaged or unwritable cache never changes the result', async ({ machine }) => {
  const session = claudeSession(machine);
  await machine.ids();
  append(session.path, [claudeRecords(session).user('Newer')]);
  const expected = await machine.agentps('--json');
  expect(JSON.parse(expected.stdout)).toMatchObject([{ title: 'Newer' }]);
  const file = cacheOf(machine).find((path) => path.includes('/summaries/'));
  for (const damage of [machine.read(file).slice(0, -9), 'null', '{"entries":[7]}']) {
    writeFileSync(file, damage);
    expect(await machine.agentps('--json')).toEqual(expected);
    expect(machine.read(file)).toContain('Newer');
  }
  expect(await machine.agentps('--json', { env: { XDG_CACHE_HOME: session.path } })).toEqual(expected);
});

test('no control or bidi character reaches the terminal, from a title, a path or a message', async ({ machine }) => {
  const nasty = '\x1b]0;x\x07\x9b2J\u202e\u2066\r\b';
  const [cwd, prompt] = [`src/a${nasty}\nb`, `Fix${nasty} it`];
  const sessions = ['abcd1', 'abcd2'].map((start) =>
    claudeSession(machine, { id: start + nasty, cwd, prompt, model: nasty, branch: nasty }),
  );
  machine.write(`.claude/projects/${nasty}/bad.jsonl`, 'junk');
  for (const line of ['--columns +model,branch --traces', '--json', '-q', 'list abcd', 'resume --print abcd1']) {
    const { stdout, stderr } = await machine.agentps(...line.split(' '));
    expect(stdout + stderr, line).toContain('abcd1');
    expect(
      [...nasty].filter((char) => /\P{ASCII}|\p{Cc}/u.test(char) && (stdout + stderr).includes(char)),
      line,
    ).toEqual([]);
  }
  expect(await machine.json('list', 'abcd1')).toMatchObject([{ cwd: sessions[0].cwd }]);
});

test('a secret in a title reaches neither the listing nor the cache, even where the title is cut', async ({
  machine,
}) => {
  const tail = 'Zq7'.repeat(12);
  const prompts = [
    `Use sk-ant-${tail} now`,
    `${'word '.repeat(13)}ghp_${tail}`,
    `curl -H "Authorization: Bearer ${tail}"`,
    `password=${tail}`,
  ];
  for (const [at, write] of WRITERS.entries()) write(machine, { prompt: prompts[at] });
  opencodeSession(machine, { title: `postgres://me:${tail}@db` });
  const titles = (await machine.json('list')).map(({ title }) => title);
  expect(titles).toEqual(Array(5).fill(expect.stringContaining('[redacted]')));
  expect([...titles, ...cacheOf(machine).map((path) => machine.read(path))].join()).not.toContain('Zq7');
});
