#!/usr/bin/env node
// Runs the bundle from V8's compiled copy of it, which saves about half a `node -e 0` on every command.
// V8 passes over a copy that another version of Node made, and compiles the bundle as usual.
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { Script } = require('node:vm');

const dist = join(__dirname, '../dist');
const filename = join(dist, 'agentps.js');
const cachedData = readFileSync(join(dist, 'agentps.v8'));
const main = new Script(readFileSync(filename, 'latin1'), { filename, cachedData }).runInThisContext();
// On Node 20, import() throws inside such a script, so it is handed ours.
main(require, dist, (url) => import(url));
