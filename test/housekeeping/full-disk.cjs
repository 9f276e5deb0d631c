// Preloaded into agentps, this fills the disk just before its Nth need for space. N is CRASH_AT. It then stays full.
const fs = require('node:fs');
const Sqlite = require('better-sqlite3');

let remaining = Number(process.env.CRASH_AT);

function failCalls(owner, name, code, needsSpace) {
  const original = owner[name];
  owner[name] = function (...args) {
    if (!needsSpace(this, ...args) || --remaining > 0) return original.apply(this, args);
    throw Object.assign(new Error(`${code}: no space left on device, ${name}`), { code });
  };
}

const isUserData = (file) =>
  !(typeof file === 'number' ? fs.readlinkSync(`/proc/self/fd/${file}`) : file).includes('/.cache/');
for (const name of ['appendFile', 'copyFile', 'link', 'symlink', 'writeFile']) {
  failCalls(fs, `${name}Sync`, 'ENOSPC', (_, file) => isUserData(file));
}
failCalls(fs, 'mkdirSync', 'ENOSPC', (_, path) => isUserData(path) && !fs.existsSync(path));

const statement = Object.getPrototypeOf(new Sqlite(':memory:').prepare('SELECT 1'));
failCalls(statement, 'run', 'SQLITE_FULL', ({ source }) => source.startsWith('UPDATE'));
