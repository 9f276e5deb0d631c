// Preloaded into agentps. CRASH_AT=N kills it just before its Nth change to a file or a database.
// FULL_AT=N fails its Nth call that needs room on the disk, and every later one.
const fs = require('node:fs');
const Module = require('node:module');

const { CRASH_AT, FULL_AT } = process.env;
let remaining = Number(CRASH_AT ?? FULL_AT);

/** `counts` says whether a call is a step. Without a `code` to fail with, it needs no room. */
function intercept(owner, name, counts, code) {
  if (FULL_AT && !code) return;
  const original = owner[name];
  owner[name] = function (...args) {
    if (!counts(this, ...args) || --remaining > 0) return original.apply(this, args);
    if (CRASH_AT) process.kill(process.pid, 'SIGKILL');
    throw Object.assign(new Error(`${code}: no space left on device, ${name}`), { code });
  };
}

const isUserData = (_, file) =>
  !(typeof file === 'number' ? fs.readlinkSync(`/proc/self/fd/${file}`) : String(file)).includes('/.cache/');
for (const name of ['appendFile', 'copyFile', 'link', 'symlink', 'writeFile'])
  intercept(fs, `${name}Sync`, isUserData, 'ENOSPC');
for (const name of ['chmod', 'rename', 'rmdir', 'unlink', 'utimes']) intercept(fs, `${name}Sync`, isUserData);
intercept(fs, 'mkdirSync', (_, path) => isUserData(_, path) && !fs.existsSync(path), 'ENOSPC');
intercept(fs, 'rmSync', (_, path) => isUserData(_, path) && fs.existsSync(path));

// A killed process loses nothing that it has written, so hundreds of runs need not wait for the disk.
fs.fsyncSync = () => {};

function interceptSqlite(Sqlite) {
  const statement = Object.getPrototypeOf(new Sqlite(':memory:').prepare('SELECT 1'));
  intercept(statement, 'run', ({ source }) => source.startsWith(CRASH_AT ? 'COMMIT' : 'UPDATE'), 'SQLITE_FULL');
  // The lock is a database too, and holds nothing.
  const hasData = ({ name }) => !name.endsWith('/lock');
  intercept(Sqlite.prototype, 'exec', hasData);
  intercept(Sqlite.prototype, 'close', (database) => !database.readonly && hasData(database));
}

// SQLite is slow to load, and most runs never do.
const load = Module.prototype.require;
Module.prototype.require = function (name) {
  const loaded = load.call(this, name);
  if (name !== 'better-sqlite3') return loaded;
  Module.prototype.require = load;
  interceptSqlite(loaded);
  return loaded;
};
