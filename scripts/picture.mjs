// Makes docs/top.svg from the real view over made-up sessions, on a test's machine. Build first.
//
//   node scripts/picture.mjs
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { screenSvg } from './screen-svg.mjs';

const [COLUMNS, ROWS] = [124, 21];
const [MINUTE, HOUR] = [60_000, 3_600_000];

const RUNNING = [
  {
    cwd: 'src/billing',
    branch: 'queue',
    prompt: 'Move the invoices to the new queue',
    asks: 'npm run migrate -- --env staging',
    quiet: 3,
  },
  {
    cwd: 'src/shop',
    branch: 'deps',
    prompt: 'Upgrade the test runner',
    asks: 'rm -rf node_modules && npm ci',
    quiet: 1,
  },
  { cwd: 'src/shop', branch: 'fix/flaky', prompt: 'Fix the flaky checkout test', tool: 'Bash', quiet: 0 },
  { cwd: 'src/docs', branch: 'main', prompt: 'Rewrite the install guide', tool: 'Edit', quiet: 0 },
  { cwd: 'src/shop', branch: 'cart', prompt: 'Review the cart refactoring', quiet: 0 },
];
const PAST = [
  ['codexSession', 'src/billing', 'Why does the VAT round twice?', 2],
  ['geminiSession', 'src/docs', '請求書の説明を翻訳して', 5],
  ['opencodeSession', 'src/infra', 'Rotate the staging certificates', 26],
  ['claudeSession', 'src/shop', 'Add paging to the order history', 50],
  ['codexSession', 'src/infra', 'Halve the size of the CI image', 120],
  ['claudeSession', 'src/spike', 'Try the new bundler', 400, true],
];

function dialogFor(command) {
  const [rule, dashes] = ['─', '╌'].map((char) => char.repeat(COLUMNS));
  const options = [' ❯ 1. Yes', "   2. Yes, and don't ask again for this command", '   3. No'];
  const lines = [rule, ' Bash command', dashes, ` ${command}`, dashes, ' Do you want to proceed?', ...options];
  return [...lines, '', ' esc to cancel'].join('\n');
}

async function takePicture({ machine }) {
  const stores = await import('../test/support/stores.ts');
  const { registerClaude, startTmux } = await import('../test/support/stand-ins.ts');
  const tmux = await startTmux(machine, { columns: COLUMNS, rows: ROWS });
  const now = Date.now();
  for (const [writer, cwd, prompt, hours, gone] of PAST)
    stores[writer](machine, { cwd, prompt, gone, at: now - hours * HOUR });

  machine.install(
    'claude',
    '#!/usr/bin/env node\nprocess.stdout.write(process.env.SCREEN); setInterval(() => {}, 1e6);',
  );
  for (const [n, { cwd, branch, prompt, asks, tool, quiet }] of RUNNING.entries()) {
    const session = stores.claudeSession(machine, { cwd, prompt });
    const recordsAt = (at) => stores.claudeRecords({ ...session, at });
    const add = (records) =>
      stores.append(
        session.path,
        records.map((record) => ({ ...record, gitBranch: branch })),
      );
    for (let minutes = 18 - 3 * n; minutes > quiet; minutes--) {
      const make = recordsAt(now - minutes * MINUTE);
      add(Array.from({ length: 1 + ((minutes * minutes + n) % 7) }, () => make.assistant('Still at it.')));
    }
    const screen = machine.write(`../screen-${n}`, asks ? dialogFor(asks) : 'ready');
    const { pane, pid } = await tmux.open(`SCREEN=$(cat ${screen}) exec claude`, cwd);
    await tmux.shows(pane, asks ?? 'ready');
    const make = recordsAt(Date.now());
    add([asks || tool ? make.tool(tool ?? 'Bash', { command: asks }) : make.assistant('It looks right.')]);
    await registerClaude(machine, pid, session, { status: asks ? 'waiting' : tool ? 'busy' : 'idle' });
  }

  const { pane } = await tmux.open('agentps');
  await tmux.shows(pane, 'y yes');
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
