import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { AGENTPS, test as base } from '../../support/machine.ts';

/** Asking for mounts asks for bubblewrap, which alone gives a machine a loopback that is up. */
export const test = base.extend({ machine: ({ newMachine }, use) => use(newMachine({ mounts: [] })) });

/** Resolves to what `serve --json` prints, and its `job`. */
export async function startServer(machine, ...args) {
  const port = args.includes('--port') ? [] : ['--port', '0'];
  const job = await machine.start([...AGENTPS, 'serve', '--json', ...port, ...args]);
  await job.prints('}\n');
  return { job, ...JSON.parse(job.stdout) };
}

/** A server, and ways to call it. A header that is null is left out. */
export async function startApi(machine, ...args) {
  const server = await startServer(machine, ...args);
  const socketPath = `${machine.root}/tmp/relay-${server.job.pid}`;
  const relay = await machine.start(['node', `${import.meta.dirname}/relay.cjs`, socketPath, `${server.port}`]);
  await relay.prints('ready');

  const open = async (path, { method, body, ...given } = {}) => {
    const all = { Host: `127.0.0.1:${server.port}`, Authorization: `Bearer ${server.token}`, ...given };
    const headers = Object.fromEntries(Object.entries(all).filter(([, value]) => value !== null));
    const [response] = await once(request({ socketPath, path, method, headers, agent: false }).end(body), 'response');
    return response;
  };
  const call = async (path, options) => {
    const response = await open(path, options);
    const content = await text(response);
    const isJson = content && response.headers['content-type']?.startsWith('application/json');
    return { status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(content) : content };
  };
  const post = (path, body) => call(path, { method: 'POST', body: JSON.stringify(body) });
  return { ...server, socketPath, open, call, post, get: async (path) => (await call(path)).body };
}
