// Cuts the process of the unit tests off from the real machine, as soon as it is imported: an empty home and
// environment, the fake platform, and no way to start a program, signal a process or open a socket.
import childProcess from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import net from 'node:net';
import tty from 'node:tty';
import threads from 'node:worker_threads';
import { inject } from 'vitest';

/** Every scratch home is made here. unit-run.ts removes it at the end. */
export const SCRATCH = inject('scratch');

export function needsRealMachine(what) {
  throw new Error(`${what} needs a real machine: this test belongs in test/e2e`);
}

function forbid(owner, ...names) {
  for (const name of names) {
    owner[name] = function forbidden() {
      needsRealMachine(name);
    };
  }
}

function setEnvironment(variables) {
  // Node must see each change, since the home directory and the time zone are read from the real environment.
  for (const name of Object.keys(process.env)) if (!(name in variables)) delete process.env[name];
  for (const [name, value] of Object.entries(variables)) if (process.env[name] !== value) process.env[name] = value;
}

const home = fs.mkdtempSync(`${SCRATCH}/home-`);
const env = { HOME: home, TMPDIR: home, TZ: 'UTC', LANG: 'C.UTF-8' };
setEnvironment(env);
forbid(childProcess, 'spawn', 'spawnSync', 'exec', 'execSync', 'execFile', 'execFileSync', 'fork');
forbid(threads, 'Worker');
forbid(net.Socket.prototype, 'connect');
forbid(net.Server.prototype, 'listen');
forbid(process, 'kill');
// The command ends its process where a user's handler may have left a timer. vitest would put the real one back.
Object.defineProperty(process, 'exit', { get: () => () => {}, set() {} });
tty.isatty = () => false;
// No power is cut here, and waiting for the disk is slow.
fs.fsyncSync = () => {};
// A listing writes its JSON straight to the descriptor.
const { writeSync } = fs;
fs.writeSync = (fd, data, ...rest) => {
  if (fd !== 1) return writeSync(fd, data, ...rest);
  process.stdout.write(data);
  return Buffer.byteLength(data);
};
syncBuiltinESMExports();
// What the bundler and the launcher supply.
const { version, dependencies } = JSON.parse(fs.readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
Object.assign(globalThis, {
  VERSION: version,
  PRICES_VERSION: dependencies['@pydantic/genai-prices'],
  BUILD_ID: 'unit',
  importModule: () => needsRealMachine('a module with a top-level await'),
});

// Only now may any of the product be loaded.
const { usePlatform } = await import('../../src/platform/index.ts');
const { fakePlatform } = await import('../../src/platform/fake.ts');

const { now } = Date;
const stack = [
  {
    platform: fakePlatform({ boot: 0, processes: [] }),
    env,
    cwd: home,
    streams: { stdin: process.stdin, stdout: process.stdout, stderr: process.stderr },
    console,
    clockShift: 0,
  },
];

function applyLatest() {
  const { platform, env, cwd, streams, console, clockShift } = stack.at(-1);
  usePlatform(platform);
  setEnvironment(env);
  process.chdir(cwd);
  for (const [name, value] of Object.entries(streams))
    Object.defineProperty(process, name, { value, configurable: true });
  globalThis.console = console;
  Date.now = clockShift ? () => now() + clockShift : now;
}
applyLatest();

/** Gives this process the surroundings of one run of agentps. Returns a function that takes them away again. */
export function enter(surroundings) {
  stack.push(surroundings);
  applyLatest();
  return () => {
    stack.splice(stack.indexOf(surroundings), 1);
    applyLatest();
  };
}
