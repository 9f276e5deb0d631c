// Reading changes nothing, failure is never emptiness, text stays text, and memory is bounded.
import { appendFileSync, chmodSync, readdirSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect } from 'vitest';
import { AGENTPS, test } from '../../support/machine.ts';
import { startAgent, startClaude } from '../../support/stand-ins.ts';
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
const MIB = 1024 * 1024;

const pathsUnder = (directory) => readdirSync(directory, { recursive: true }).map((name) => `${directory}/${name}`);
const filesUnder = (directory) => pathsUnder(directory).filter((path) => statSync(path).isFile());
const cacheOf = (machine) => filesUnder(machine.path(CACHE));

/** Runs agentps with a script loaded first. */
const withPreload = (machine, script, ...args) =>
  machine.run([AGENTPS[0], '--require', machine.write(`${machine.root}/preload.cjs`, script), AGENTPS[1], ...args]);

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
