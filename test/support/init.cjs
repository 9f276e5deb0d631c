// The first process of a test's machine. It runs what the test asks for, over lines of JSON.
const { spawn } = require('node:child_process');
const { createInterface } = require('node:readline');

const children = new Map();
const tell = (message) => process.stdout.write(`${JSON.stringify(message)}\n`);

function start({ id, argv, argv0, cwd, env }) {
  const child = spawn(argv[0], argv.slice(1), { argv0, cwd, env, detached: true });
  children.set(id, child);
  for (const stream of ['stdout', 'stderr'])
    child[stream].setEncoding('utf8').on('data', (text) => tell({ id, [stream]: text }));
  child.stdin.on('error', () => {});
  child.on('spawn', () => tell({ id, pid: child.pid }));
  child.on('error', (error) => tell({ id, error: error.message }));
  child.on('close', (status, signal) => tell({ id, ended: { status, signal } }));
}

createInterface({ input: process.stdin })
  .on('line', (line) => {
    const request = JSON.parse(line);
    const stdin = children.get(request.id)?.stdin;
    if (request.argv) start(request);
    else if (request.end) stdin.end(request.input);
    else stdin.write(request.input);
  })
  .on('close', () => process.exit());
