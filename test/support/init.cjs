// The first process of a test's machine. It runs what the test asks for.
const { spawn } = require('node:child_process');

const children = new Map();
const tell = (message) => process.send(message);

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

process
  .on('message', (request) => {
    const stdin = children.get(request.id)?.stdin;
    if (request.argv) start(request);
    else if (request.end) stdin.end(request.input);
    else stdin.write(request.input);
  })
  .on('disconnect', () => process.exit());
