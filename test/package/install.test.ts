// The package as a user gets it. Packing rebuilds dist/, and installing needs the registry, so this runs by itself.
import { execFileSync } from 'node:child_process';
import { readdirSync, realpathSync } from 'node:fs';
import { expect } from 'vitest';
import { PROJECT, test } from '../support/machine.ts';
import { claudeSession, codexSession } from '../support/stores.ts';

const npm = (cwd, ...args) => execFileSync('npm', args, { cwd, stdio: 'pipe' });

test('the packed package installs elsewhere, and lists a store', async ({ machine }) => {
  const prefix = machine.mkdir(`${machine.root}/installed`);
  npm(PROJECT, 'pack', '--pack-destination', prefix);
  const [tarball] = readdirSync(prefix);
  // The only script among the dependencies compiles SQLite, which a store of files does not need.
  npm(prefix, 'install', '--global', '--prefix', prefix, '--ignore-scripts', '--no-audit', '--no-fund', `./${tarball}`);
  const command = `${prefix}/bin/agentps`;
  expect(realpathSync(command)).toContain(prefix);

  const [claude, codex] = [claudeSession(machine, { at: Date.now() }), codexSession(machine)];
  machine.write('.config/agentps/config.toml', '[ui]\nsort = "date"\n');
  const { stdout, ...ending } = await machine.run([command, 'list', '--json']);
  expect(ending).toMatchObject({ status: 0, stderr: '' });
  expect(JSON.parse(stdout)).toMatchObject([
    { agent: 'claude', session: claude.id, title: 'Fix the build' },
    { agent: 'codex', session: codex.id, title: 'Fix the build' },
  ]);
});
