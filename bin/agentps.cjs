#!/usr/bin/env node
// Runs the bundle from V8's compiled copy of it, which saves about half a `node -e 0` on every command.
// The build's copy suits only the Node that made it. For any other, one is made on first use in the user's cache.
const fs = require('node:fs');
const { join } = require('node:path');
const { Script } = require('node:vm');

const dist = join(__dirname, '../dist');
const filename = 'agentps.js';
const source = fs.readFileSync(join(dist, filename), 'latin1');

// V8 tells one source from another by length alone, so the name has the build's id, with which the bundle ends.
const build = source.slice(source.lastIndexOf('//') + 2).trim();
const { HOME = '', XDG_CACHE_HOME = '' } = process.env;
const folder = join(XDG_CACHE_HOME.startsWith('/') ? XDG_CACHE_HOME : join(HOME, '.cache'), 'agentps/code');
// A copy holds only the functions that have run, so each command has its own.
const command = /^[a-z]{1,12}$/.exec(process.argv[2] ?? '')?.[0] ?? 'any';
const ownCopy = join(folder, `${build}-${process.arch}-${process.versions.v8}-${command}.v8`);

/** V8 does not check a copy for damage, and would crash on it. */
const checksumOf = (bytes) => require('node:zlib').crc32(bytes);

function readOwnCopy() {
  // It is code, so root must not run what a user has left there.
  if (fs.statSync(ownCopy, { throwIfNoEntry: false })?.uid !== process.getuid()) return undefined;
  const bytes = fs.readFileSync(ownCopy);
  return bytes.readUInt32LE(bytes.length - 4) === checksumOf(bytes.subarray(0, -4)) ? bytes.subarray(0, -4) : undefined;
}

function writeOwnCopy(script) {
  const [data, checksum, draft] = [script.createCachedData(), Buffer.alloc(4), `${ownCopy}.${process.pid}`];
  checksum.writeUInt32LE(checksumOf(data));
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const name of fs.readdirSync(folder)) if (!name.startsWith(build)) fs.rmSync(join(folder, name));
  try {
    fs.writeFileSync(draft, Buffer.concat([data, checksum]), { mode: 0o600 });
    fs.renameSync(draft, ownCopy);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/** Any trouble with a copy costs speed, and nothing else. */
function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

const cachedData = attempt(readOwnCopy) ?? attempt(() => fs.readFileSync(join(dist, 'agentps.v8')));
const script = new Script(source, { filename, cachedData });
if ((!cachedData || script.cachedDataRejected) && folder.startsWith('/')) {
  process.once('exit', (status) => status !== 2 && attempt(() => writeOwnCopy(script)));
}
// On Node 20, import() throws inside such a script, so it is handed ours.
script.runInThisContext()(require, dist, (url) => import(url));
