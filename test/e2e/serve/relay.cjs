// Runs on a test's machine, whose loopback the test cannot reach, and passes a socket file on to a port there.
const { connect, createServer } = require('node:net');

const [path, port] = process.argv.slice(2);

// A pipeline would destroy the client as soon as the server closed, and drop the end of a long answer.
function relay(client) {
  const server = connect(Number(port), '127.0.0.1');
  client.pipe(server).pipe(client);
  client.on('error', () => {}).on('close', () => server.destroy());
  server.on('error', () => client.destroy());
}

createServer(relay).listen(path, () => console.log('ready'));
