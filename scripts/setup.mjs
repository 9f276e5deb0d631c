// Installs what a checkout lacks, then builds. With --tools-only it leaves the SQLite addon to whoever called it.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const { dependencies, devDependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

function npm(...args) {
  // During "npm install --global git+…" we inherit --global. Standard output is kept for the command that follows.
  const { status } = spawnSync('npm', [...args, '--global=false', `--prefix=${root}`], { cwd: root, stdio: [0, 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

const isInstalled = (name) => existsSync(join(root, 'node_modules', name));
const sqliteLoads = () =>
  spawnSync(process.execPath, ['-e', "require('better-sqlite3')()"], { cwd: root }).status === 0;

if (!Object.keys({ ...dependencies, ...devDependencies }).every(isInstalled)) {
  npm('install', '--include=dev', '--ignore-scripts', '--no-save', '--no-audit', '--no-fund');
}
if (!process.argv.includes('--tools-only') && !sqliteLoads()) {
  console.error('Building SQLite for this version of Node. Without a prebuilt binary, that takes a minute or two.');
  // With two Nodes on a machine, npm may be set to compile against the other one's headers.
  const prefix = join(process.execPath, '../..');
  if (existsSync(join(prefix, 'include/node/node.h'))) process.env.npm_config_nodedir = prefix;
  npm('rebuild', 'better-sqlite3');
  if (!sqliteLoads()) {
    console.error(`SQLite was built, but not for Node ${process.versions.node}: check "npm config get nodedir".`);
    process.exit(1);
  }
}
await import('./build.mjs');
