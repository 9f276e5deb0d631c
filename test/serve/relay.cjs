// Runs on a test's machine, whose loopback the test cannot reach, and passes a socket file on to a port there.
const { connect, createServer } = require('node:net');
const { pipeline } = require('node:stream');

const [path, port] = process.argv.slice(2);
createServer((client) => pipeline(client, connect(Number(port), '127.0.0.1'), client, () => {})).listen(path, () =>
  console.log('ready'),
);
