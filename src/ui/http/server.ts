// Starts the server: the guards, the routes of the API, and the files of the page.

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { type AddressInfo, isIP, isIPv6 } from 'node:net';
import { hostname } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import type { Workspace } from '../../config/workspace.ts';
import { errorCode, errorMessage, Failure } from '../../model/errors.ts';
import { newQueue } from '../../model/queue.ts';
import { SECOND } from '../../model/time.ts';
import { SharedReader } from '../../queries/shared-reader.ts';
import { bearer, neverCached, sameSite, smallBody, strictHeaders } from './guards.ts';
import { refuse, respondWithError } from './responses.ts';
import { ROUTES } from './routes.ts';

export interface Listening {
  /** The link to the page, with the token in it. */
  url: string;
  token: string;
  address: string;
  port: number;
  /** False where other machines may be able to connect. */
  isLocal: boolean;
  closed: Promise<unknown>;
}

// A busy server would otherwise close an idle connection just as its client sends on it.
const LIMITS = { maxHeaderSize: 16 * 1024, requestTimeout: 60 * SECOND, keepAliveTimeout: 60 * SECOND };
const EVERY_ADDRESS = ['0.0.0.0', '::'];
const WAYS_OUT: Readonly<Record<string, string>> = {
  EADDRINUSE: 'it is in use: choose another with --port, or any free one with --port 0',
  EACCES: 'it needs privileges: choose one above 1023 with --port',
  EADDRNOTAVAIL: 'this machine has no such address: give one of its own to --listen',
};

const isLoopback = (address: string): boolean => isIP(address) !== 0 && /^(127\.|::1$)/.test(address);

export async function startServer(workspace: Workspace, address: string, port: number): Promise<Listening> {
  const isLocal = isLoopback(address);
  // Only a name can be pointed here by someone else, so any address will do where we listen beyond this machine.
  const isOwnName = (name: string): boolean =>
    name === 'localhost' || (isLocal ? isLoopback(name) : isIP(name) !== 0 || name === hostname().toLowerCase());
  const token = randomBytes(24).toString('hex');
  const app = createApp(new SharedReader(workspace), token, isOwnName);
  const server = createServer(LIMITS, getRequestListener(app.fetch)).listen(port, address);
  await once(server, 'listening').catch((error: unknown) => {
    const cause = WAYS_OUT[errorCode(error) ?? ''] ?? errorMessage(error);
    throw new Failure(`cannot listen on port ${port} of ${address}: ${cause}`);
  });
  const bound = server.address() as AddressInfo;
  const host = EVERY_ADDRESS.includes(bound.address) ? hostname() : isIPv6(address) ? `[${address}]` : address;
  const url = `http://${host}:${bound.port}/?token=${token}`;
  return { url, token, address, port: bound.port, isLocal, closed: once(server, 'close') };
}

/** These hold nothing of the user's, and need no token. */
const PAGE_FILES = [
  ['/', 'index.html', 'text/html'],
  ['/page.js', 'page.js', 'text/javascript'],
  ['/page.css', 'page.css', 'text/css'],
  ['/icon.svg', 'icon.svg', 'image/svg+xml'],
] as const;

function createApp(reader: SharedReader, token: string, isOwnName: (name: string) => boolean): Hono {
  const app = new Hono();
  app.use(strictHeaders, neverCached, sameSite(isOwnName));
  // Node takes one new connection for each turn of its loop, so busy clients must not fill a turn between them.
  const inTurn = newQueue();
  app.use('/api/*', bearer(token), smallBody, (_, next) => inTurn(nextTurn).then(next));
  for (const [method, path, route] of ROUTES) app.on(method, path, (context) => route(context, reader));
  for (const [path, name, type] of PAGE_FILES) {
    const content = readFileSync(`${__dirname}/page/${name}`, 'utf8');
    app.get(path, (context) => context.body(content, 200, { 'Content-Type': `${type}; charset=utf-8` }));
  }
  app.all('*', ({ req }) => refuse(404, `there is no route ${req.method} ${req.path}`));
  return app.onError(respondWithError);
}
