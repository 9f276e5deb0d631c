// Makes docs/top.svg from the real view over made-up sessions, on a test's machine. Build first.
//
//   node scripts/picture.mjs
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { screenSvg } from './screen-svg.mjs';

const [COLUMNS, ROWS] = [124, 15];
const [MINUTE, HOUR] = [60_000, 3_600_000];

const RUNNING = [
  { cwd: 'src/billing', prompt: 'Move the invoices to the new queue', status: 'waiting', tool: 'Bash', quiet: 3 },
  { cwd: 'src/shop', prompt: 'Fix the flaky checkout test', status: 'busy', tool: 'Bash', quiet: 0 },
  { cwd: 'src/docs', prompt: 'Rewrite the install guide', status: 'busy', tool: 'Edit', quiet: 0 },
  { cwd: 'src/shop', prompt: 'Review the cart refactoring', status: 'idle', tool: 'Read', quiet: 6 },
];
const PAST = [
  ['codexSession', 'src/billing', 'Why does the VAT round twice?', 2],
  ['geminiSession', 'src/docs', '請求書の説明を翻訳して', 5],
  ['opencodeSession', 'src/infra', 'Rotate the staging certificates', 26],
  ['claudeSession', 'src/shop', 'Add paging to the order history', 50],
  ['codexSession', 'src/infra', 'Halve the size of the CI image', 120],
  ['claudeSession', 'src/spike', 'Try the new bundler', 400, true],
];

async function takePicture({ machine }) {
  const stores = await import('../test/support/stores.ts');
  const { registerClaude, startTmux } = await import('../test/support/stand-ins.ts');
  const tmux = await startTmux(machine, { columns: COLUMNS, rows: ROWS });
  const now = Date.now();
  for (const [writer, cwd, prompt, hours, gone] of PAST)
    stores[writer](machine, { cwd, prompt, gone, at: now - hours * HOUR });

  machine.install('claude', '#!/usr/bin/env node\nconsole.log("ready"); setInterval(() => {}, 1e6);');
  for (const [n, { cwd, prompt, status, tool, quiet }] of RUNNING.entries()) {
    const session = stores.claudeSession(machine, { cwd, prompt });
    for (let minutes = 18 - 3 * n; minutes >= quiet; minutes--) {
      const make = stores.claudeRecords({ ...session, at: now - minutes * MINUTE });
      stores.append(
        session.path,
        Array.from({ length: 1 + ((minutes * minutes + n) % 7) }, () => make.tool(tool, {})),
      );
    }
    const { pane, pid } = await tmux.open('exec claude', cwd);
    await tmux.shows(pane, 'ready');
    await registerClaude(machine, pid, session, { status, waitingFor: 'permission to run a command' });
  }

  const { pane } = await tmux.open('agentps');
  await tmux.shows(pane, 'q quit');
  await tmux.run('send-keys', '-t', pane, 'j');
  await tmux.shows(pane, '\n\na attach');
  const capture = await tmux.run('capture-pane', '-p', '-e', '-N', '-t', pane);
  writeFileSync(new URL('../docs/top.svg', import.meta.url), screenSvg(capture, COLUMNS, 'dark'));
}

// The tests' machine works only under vitest, so this file runs itself there.
if (process.env.VITEST) {
  const { test } = await import('../test/support/machine.ts');
  test('docs/top.svg', takePicture, 120_000);
} else {
  const { startVitest } = await import('vitest/node');
  const root = fileURLToPath(new URL('..', import.meta.url));
  await startVitest('test', [], { root, config: false, watch: false, include: ['scripts/picture.mjs'] });
}
