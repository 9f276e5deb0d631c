// npm run bench [-- SUITE…]. It runs itself again under bubblewrap, with no network and no other process in sight.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { CACHE, install } from '../test/agents/support/install.mjs';
import { heading } from './scores.mjs';

const SUITES = {
  list: ['everyday', 'Listing 5,000 sessions'],
  index: ['everyday', 'Their history'],
  top: ['everyday', '`top` on them'],
  serve: ['everyday', '`serve` on them'],
  housekeeping: ['everyday', 'Housekeeping on them'],
  fleet: ['fleet', '20 agents in tmux, five of them blocked'],
  actions: ['actions', 'Actions on 3,000 sessions, against 300'],
  compact: ['scale', '`compact` of a 1 GB transcript'],
  many: ['scale', '50,000 short sessions, against 5,000'],
  huge: ['scale', 'A 5 GB transcript with a 55 MB line'],
  database: ['database', 'A 5 GB opencode.db with a writer'],
  processes: ['scale', '2,000 processes, 40 of them agents'],
};
const PEERS = ['ccusage@20.0.24', `@tokscale/cli-linux-${process.arch}-gnu@4.17.0`];

const asked = process.argv.slice(2);
const chosen = Object.keys(SUITES).filter((name) => asked.length === 0 || asked.includes(name));

async function measure(scratch) {
  console.log(`Node ${process.versions.node}, ${availableParallelism()} cores of ${cpus()[0].model}`);
  for (const name of chosen) {
    const [file, title] = SUITES[name];
    if (file !== 'everyday') (await import('./suites/everyday.mjs')).removeHistory();
    heading(title);
    await (await import(`./suites/${file}.mjs`))[name](scratch);
  }
}

async function isolate() {
  const [ccusage, tokscale] = chosen.includes('index') ? await Promise.all(PEERS.map(install)) : [];
  // Its package declares no command.
  const peers = tokscale
    ? [ccusage, `${dirname(tokscale)}/lib/node_modules/${PEERS[1].replace(/@[\d.]+$/, '')}/bin`]
    : [];
  const scratch = mkdtempSync(`${tmpdir()}/agentps-bench-`);
  const writable = [scratch, ...(tokscale ? [CACHE] : [])].flatMap((path) => ['--bind', path, path]);
  const sandbox = ['--unshare-all', '--die-with-parent', '--ro-bind', '/', '/', '--proc', '/proc', '--dev', '/dev'];
  const env = {
    BENCH_SCRATCH: scratch,
    HOME: scratch,
    TMPDIR: scratch,
    TMUX_TMPDIR: scratch,
    PATH: [...peers, dirname(process.execPath), '/usr/bin', '/bin'].join(':'),
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    TOKSCALE_PRICING_CACHE_ONLY: '1',
  };
  // Ctrl-C ends the sandbox, and we stay to remove its files.
  process.on('SIGINT', () => {});
  const argv = [...sandbox, ...writable, process.execPath, import.meta.filename, ...chosen];
  const { status, error } = spawnSync('bwrap', argv, { env, stdio: 'inherit' });
  rmSync(scratch, { recursive: true, force: true });
  if (error) console.error(`The benchmark needs bubblewrap: ${error.message}`);
  process.exitCode = status ?? 1;
}

if (asked.some((name) => !(name in SUITES))) {
  console.error(`The suites are ${Object.keys(SUITES).join(', ')}.`);
  process.exitCode = 2;
} else await (process.env.BENCH_SCRATCH ? measure(process.env.BENCH_SCRATCH) : isolate());
