// Preloaded into agentps, this kills it just before its Nth change to a file or a database. N is CRASH_AT.
const fs = require('node:fs');
const Sqlite = require('better-sqlite3');

let remaining = Number(process.env.CRASH_AT);

function countCalls(owner, name, isChange) {
  const original = owner[name];
  owner[name] = function (...args) {
    if (isChange(this, ...args) && --remaining === 0) process.kill(process.pid, 'SIGKILL');
    return original.apply(this, args);
  };
}

const isUserData = (path) => !String(path).includes('/.cache/');
const names = 'appendFile chmod copyFile link rename rmdir symlink unlink utimes writeFile'.split(' ');
for (const name of names) countCalls(fs, `${name}Sync`, (_, path) => isUserData(path));
countCalls(fs, 'mkdirSync', (_, path) => isUserData(path) && !fs.existsSync(path));
countCalls(fs, 'rmSync', (_, path) => isUserData(path) && fs.existsSync(path));

const statement = Object.getPrototypeOf(new Sqlite(':memory:').prepare('SELECT 1'));
countCalls(statement, 'run', ({ source }) => source === 'COMMIT');
countCalls(Sqlite.prototype, 'exec', () => true);
countCalls(Sqlite.prototype, 'close', ({ readonly }) => !readonly);
