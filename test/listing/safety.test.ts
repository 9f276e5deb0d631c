// Reading changes nothing, failure is never emptiness, text stays text, and memory is bounded.
import { appendFileSync, chmodSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect } from 'vitest';
import { AGENTPS, test } from '../support/machine.ts';
import { installRecorder, startAgent, startClaude } from '../support/stand-ins.ts';
import {
  append,
  claudeRecords,
  claudeSession,
  codexSession,
  geminiSession,
  opencodeSession,
} from '../support/stores.ts';

const WRITERS = [claudeSession, codexSession, geminiSession, opencodeSession];
const CACHE = '.cache/agentps';
const MIB = 1024 * 1024;

const pathsUnder = (directory) => readdirSync(directory, { recursive: true }).map((name) => `${directory}/${name}`);
const filesUnder = (directory) => pathsUnder(directory).filter((path) => statSync(path).isFile());
const cacheOf = (machine) => filesUnder(machine.path(CACHE));

/** Runs agentps with a script loaded first. */
const withPreload = (machine, script, ...args) =>
  machine.run([AGENTPS[0], '--require', machine.write(`${machine.root}/preload.cjs`, script), AGENTPS[1], ...args]);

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

test("credentials are never opened, and none is kept from a database or a process's environment", async ({
  machine,
}) => {
  const [claude] = WRITERS.map((write) => write(machine));
  const env = { SOME_API_KEY: 'made-up-credential' };
  const [{ pid }] = await Promise.all([
    startClaude(machine, claude, { env }),
    ...['codex', 'gemini', 'opencode'].map((name) => startAgent(machine, name, { env })),
  ]);
  const secrets = [
    '.claude/.credentials.json',
    `.claude/sessions/${pid}.key`,
    '.claude/daemon/key',
    '.claude.json',
    '.codex/auth.json',
    '.gemini/oauth_creds.json',
    '.local/share/opencode/auth.json',
    '.local/state/opencode/service.json',
  ].map((path) => machine.write(path, '{"key":"made-up-credential"}'));
  const log = `${machine.root}/opened`;
  const { stdout, stderr } = await withPreload(
    machine,
    `const fs = require('fs');
    const log = fs.openSync(${JSON.stringify(log)}, 'w');
    for (const [owner, name] of [[fs, 'openSync'], [fs, 'readFileSync'], [fs, 'open'], [fs.promises, 'open'], [fs.promises, 'readFile']]) {
      const real = owner[name];
      owner[name] = (path, ...rest) => (fs.writeSync(log, path + '\\n'), real(path, ...rest));
    }`,
    '--json',
    '--traces',
  );
  const opened = machine.read(log).split('\n');
  expect(opened).toContain(claude.path);
  expect(opened.filter((path) => secrets.includes(path))).toEqual([]);
  expect([stdout, stderr, ...cacheOf(machine).map((path) => machine.read(path))].join()).not.toContain(
    'made-up-credential',
  );
});

test.for([
  ['claude', '.claude/projects'],
  ['codex', '.codex'],
  ['gemini', '.gemini/tmp/app/chats'],
  ['opencode', '.local/share/opencode/opencode.db'],
])(
  'a store of %s that cannot be read is named, with exit 1, and costs nothing else',
  async ([agent, path], { machine }) => {
    for (const write of WRITERS) write(machine);
    await machine.ids();
    const cache = cacheOf(machine).map((file) => machine.read(file));
    chmodSync(machine.path(path), 0);
    const { status, stdout, stderr } = await machine.agentps('--json', '--traces');
    expect([status, JSON.parse(stdout).length]).toEqual([1, 3]);
    expect(stderr).toContain(`${agent}: cannot read ${machine.path(path)}`);
    expect(stderr).toMatch(new RegExp(`^${agent}: .* \\(unreadable\\)$`, 'm'));
    expect(cacheOf(machine).map((file) => machine.read(file))).toEqual(cache);
  },
);

test('a bad file costs that file, and is named each time', async ({ machine }) => {
  const [good, bad] = [0, 1].map(() => WRITERS.slice(0, 3).map((write) => write(machine)));
  for (const { path } of bad) writeFileSync(path, '\x89PNG\r\n\x1a\nnot a transcript');
  const fifo = `${dirname(good[0].path)}/${crypto.randomUUID()}.jsonl`;
  await machine.run(['mkfifo', fifo]);
  for (const cache of ['cold', 'warm']) {
    const { stdout, stderr } = await machine.agentps('-q');
    expect(stdout.trim().split('\n').sort(), cache).toEqual(good.map(({ id }) => id).sort());
    for (const path of [fifo, ...bad.map(({ path }) => path)]) expect(stderr, cache).toContain(path);
  }
});

test('a stale, damaged or unwritable cache never changes the result', async ({ machine }) => {
  const session = claudeSession(machine);
  await machine.ids();
  append(session.path, [claudeRecords(session).user('Newer')]);
  const expected = await machine.agentps('--json');
  expect(JSON.parse(expected.stdout)).toMatchObject([{ title: 'Newer' }]);
  const [file] = cacheOf(machine);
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

test('a line or a document past 128 MiB is skipped with a warning, and never loaded', async ({ machine }) => {
  const session = claudeSession(machine, { mode: 'plan' });
  truncateSync(session.path, 200 * MIB);
  appendFileSync(session.path, '\n');
  append(session.path, [claudeRecords(session).user('After the long line')]);
  const document = machine.write('.gemini/tmp/app/chats/session-2026-03-04T12-00-aaaaaaaa.json', '{');
  truncateSync(document, 200 * MIB);
  const run = async (...args) => {
    const result = await withPreload(
      machine,
      "process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS));",
      ...args,
    );
    expect(Number(/peak (\d+)/.exec(result.stderr)[1]) * 1024).toBeLessThan(150 * MIB);
    return result;
  };

  const listing = await run('--json');
  expect(JSON.parse(listing.stdout)).toMatchObject([{ title: 'After the long line', cwd: session.cwd }]);
  expect(listing.stderr).toContain(`${document}: larger than 128 MiB`);
  // Only a search for the last permission mode goes as far back as the long line.
  const resumed = await run('resume', '--print', session.id);
  expect(resumed.stdout).toContain('--permission-mode plan');
  expect(resumed.stderr).toContain(`${session.path}: a line is larger than 128 MiB`);
});
