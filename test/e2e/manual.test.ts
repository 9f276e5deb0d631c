// The manual is true: its examples run, its links lead somewhere, and what is generated is current.
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { expect } from 'vitest';
import { toolUse } from '../support/history.ts';
import { hasTmux, PROJECT, test } from '../support/machine.ts';
import { startClaude, startTmux } from '../support/stand-ins.ts';
import { claudeSession } from '../support/stores.ts';

const NAMES = [
  'README.md',
  'CONTRIBUTING.md',
  'AGENTS.md',
  ...readdirSync(`${PROJECT}/docs`).map((name) => `docs/${name}`),
];
const PAGES = Object.fromEntries(
  NAMES.filter((name) => name.endsWith('.md')).map((name) => [name, readFileSync(`${PROJECT}/${name}`, 'utf8')]),
);

const blocksOf = (page, language) =>
  Array.from(page.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms')), ([, block]) => block);
const everywhere = (language) => Object.values(PAGES).flatMap((page) => blocksOf(page, language));

/** The commands of a page that run agentps. One goes on while its line ends in a pipe, `&&` or a backslash. */
function examplesIn(page) {
  const commands = blocksOf(page, 'sh').flatMap((block) => block.split(/(?<![|&\\])\n/));
  const scheduled = blocksOf(page, 'crontab').flatMap((block) => block.match(/agentps .*/g) ?? []);
  return [...commands, ...scheduled].filter((command) => command.startsWith('agentps') && !ELSEWHERE.test(command));
}

/** These never end by themselves. */
const ENDLESS = /^agentps (watch|serve|wait)\b|--follow/;
/** These are for a terminal, or for another shell. */
const ELSEWHERE = /^agentps answer *(#|$)|fish \| source/;
/** Why an example may be refused on this machine, which has no real agent, no other host, and nobody to say yes. */
const EXCUSES = new RegExp(
  [
    'no answer came',
    'has no tmux pane',
    'is not running',
    'is running',
    'nothing in the trash',
    'no session is waiting',
    'no session matches "work:1.0"',
    'no session wrote or made it',
    'ssh: no such host',
  ].join('|'),
);

/** An agent that stays while it has a terminal, and enters itself in Claude's registry. */
const AGENT = `#!/usr/bin/env node
const fs = require('node:fs');
const sessionId = process.argv.findLast((word) => /^[-0-9a-f]{36}$/.test(word));
const procStart = fs.readFileSync('/proc/self/stat', 'utf8').split(') ')[1].split(' ')[19];
const entry = { pid: process.pid, sessionId, cwd: process.cwd(), procStart, kind: 'interactive', status: 'idle' };
if (process.stdin.isTTY) {
  if (sessionId) fs.writeFileSync(process.env.HOME + '/.claude/sessions/' + process.pid + '.json', JSON.stringify(entry));
  console.log('ready');
  process.stdin.resume();
}`;

async function furnish(machine) {
  const records = (make) => toolUse(make, 'Write', { file_path: 'src/db.ts' });
  for (const [start, title] of [
    ['3f9c', 'Fix the invoice rounding'],
    ['81ab', 'Say hello'],
  ])
    claudeSession(machine, { id: `${start}0000-0000-4000-8000-000000000000`, title, records });
  await startClaude(machine, claudeSession(machine));
  for (const name of ['claude', 'codex']) machine.install(name, AGENT);
  for (const name of ['notify-send', 'npm']) machine.install(name, '#!/bin/sh');
  chmodSync(machine.write('bin/my-line', '#!/bin/sh'), 0o755);
  machine.install('fzf', '#!/bin/sh\nhead -n 0');
  machine.install('ssh', '#!/bin/sh\necho "ssh: no such host" >&2; exit 255');
  machine.write('.config/agentps/handlers/notebook.mjs', readFileSync(`${PROJECT}/docs/examples/notebook.mjs`));
  machine.write(
    '.notebook/first.jsonl',
    '{"role": "user", "text": "Hello", "time": "2026-01-31T09:00:00Z", "cwd": "/"}\n',
  );
  machine.write('src/app/task.md', 'Add a test');
  machine.mkdir('work/shop');
  await machine.sh('openssl req -x509 -nodes -subj /CN=devbox -newkey ed25519 -keyout key.pem -out cert.pem', {
    cwd: 'src/app',
  });
  await machine.sh(
    'git init -q . && git -c user.name=dev -c user.email=dev@example.org commit -q --allow-empty -m Start',
    { cwd: 'src/app' },
  );
}

test.for(Object.keys(PAGES).filter((name) => examplesIn(PAGES[name]).length > 0))(
  'the examples of %s run',
  { timeout: 180_000 },
  async (name, { machine }) => {
    await furnish(machine);
    const failures = [];
    for (const example of new Set(examplesIn(PAGES[name]))) {
      const limit = ENDLESS.test(example) ? '1' : '60';
      const { status, stderr } = await machine.run(
        ['timeout', limit, 'bash', '-o', 'pipefail', '-c', `name=3f9c; ${example}`],
        { cwd: 'src/app', input: example.includes('statusline') ? '{}' : '' },
      );
      const isFine = status === 0 || (status === 124 && limit === '1') || (status === 1 && EXCUSES.test(stderr));
      if (!isFine) failures.push(`${example}: ${status} ${stderr}`);
    }
    expect(failures).toEqual([]);
  },
);

test('its settings load: those of tmux, of agentps and of Claude', async ({ machine, skip }) => {
  skip(!hasTmux, 'needs tmux');
  const tmux = await startTmux(machine);
  await tmux.open('sh');
  for (const block of everywhere('tmux')) await tmux.run('source-file', machine.write('tmux.conf', block));
  expect(await tmux.run('list-keys', '-T', 'prefix', 'a')).toContain('agentps top');
  const bar = /#\((.*)\)/.exec(await tmux.run('show-options', '-gv', 'status-right'))[1];
  expect(await machine.sh(bar)).toMatchObject({ status: 0, stdout: '0/0 working $0.00\n' });

  for (const block of everywhere('toml')) {
    const path = machine.write('settings.toml', block);
    expect(await machine.agentps('status', '--config', path)).toMatchObject({ status: 0, stderr: '' });
  }
  const commands = everywhere('json').flatMap((block) => JSON.parse(block).statusLine?.command ?? []);
  expect(await machine.sh(commands.join(' && '), { input: '{}' })).toMatchObject({ status: 0, stdout: 'agentps\n' });
});

test('every link leads to a page and a heading that exist', () => {
  const anchorsOf = (path) =>
    Array.from(readFileSync(path, 'utf8').matchAll(/^#+ (.*)/gm), ([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const links = Object.entries(PAGES).flatMap(([name, page]) =>
    Array.from(page.matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g), ([, file, anchor]) => ({ name, file, anchor })),
  );
  const broken = links.filter(({ name, file, anchor }) => {
    const path = file ? resolve(PROJECT, dirname(name), file) : `${PROJECT}/${name}`;
    return !existsSync(path) || (anchor && !anchorsOf(path).includes(anchor));
  });
  expect([links.length > 0, broken]).toEqual([true, []]);
});

test.for([
  ['docs/agents.md', 'agents-table.mjs'],
  ['docs/commands.md', 'reference.mjs'],
])('%s is what scripts/%s makes', ([name, script]) => {
  expect(PAGES[name]).toBe(execFileSync(process.execPath, [`${PROJECT}/scripts/${script}`], { encoding: 'utf8' }));
});
