// Starts the server: the guards, the routes of the API, and the files of the page.

import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type RequestListener, type Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { type AddressInfo, isIP, isIPv6 } from 'node:net';
import { hostname } from 'node:os';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { errorCode, errorMessage, Failure, UsageError } from '../../model/errors.ts';
import { SECOND } from '../../model/time.ts';
import { agentAbove } from '../../queries/own.ts';
import type { SharedReader } from '../../queries/shared-reader.ts';
import { controlRoutes } from './control.ts';
import { CONVERSATION_ROUTES } from './conversation.ts';
import { bearer, bodyOfAtMost, nameIn, neverCached, sameSite, strictHeaders } from './guards.ts';
import { inboxRoute } from './inbox.ts';
import type { RouteEntry } from './requests.ts';
import { refuse, respondWithError } from './responses.ts';
import { ROUTES } from './routes.ts';
import { newToken, tokenIn } from './token.ts';

export interface ServerOptions {
  address: string;
  port: number;
  /** Whether agents can be answered and sent prompts. */
  control: boolean;
  /** The paths of two PEM files. */
  tls?: { cert: string; key: string };
  /** Where a proxy shows the page. */
  publicUrl?: URL;
  tokenFile?: string;
  log(line: string): void;
}

export interface Listening {
  /** The link to the page, with the token in it. */
  url: string;
  token: string;
  port: number;
  /** Where the traffic can leave this machine without encryption, if it can. */
  exposedAt: string | null;
  closed: Promise<unknown>;
}

// A busy server would otherwise close an idle connection just as its client sends on it.
const LIMITS = { maxHeaderSize: 16 * 1024, requestTimeout: 60 * SECOND, keepAliveTimeout: 60 * SECOND };
const LARGEST_BODY = 4096;
const EVERY_ADDRESS = ['0.0.0.0', '::'];
const WAYS_OUT: Readonly<Record<string, string>> = {
  EADDRINUSE: 'it is in use: choose another with --port, or any free one with --port 0',
  EACCES: 'it needs privileges: choose one above 1023 with --port',
  EADDRNOTAVAIL: 'this machine has no such address: give one of its own to --listen',
};

const isLoopback = (name: string): boolean => name === 'localhost' || (isIP(name) !== 0 && /^(127\.|::1$)/.test(name));

function exposureOf({ address, tls, publicUrl }: ServerOptions): string | null {
  if (!tls && !isLoopback(address)) return address;
  return publicUrl?.protocol === 'http:' && !isLoopback(nameIn(publicUrl.host)) ? publicUrl.origin : null;
}

/** Whoever has the token of such a server can run commands here. */
async function checkControl({ workspace }: SharedReader, exposedAt: string | null): Promise<void> {
  if (exposedAt)
    throw new UsageError(
      `--control needs encryption, which ${exposedAt} would lack: use an SSH tunnel, a proxy with TLS, or --cert and --key`,
    );
  const agent = await agentAbove(workspace);
  if (agent) throw new Failure(`only a person may start --control, and agentps runs under ${agent}`);
}

export async function startServer(reader: SharedReader, options: ServerOptions): Promise<Listening> {
  const { address, port, tls, publicUrl, tokenFile } = options;
  const exposedAt = exposureOf(options);
  if (options.control) await checkControl(reader, exposedAt);
  const token = tokenFile === undefined ? newToken() : tokenIn(tokenFile);
  const server = serverFor(getRequestListener(createApp(reader, token, options).fetch), tls).listen(port, address);
  await once(server, 'listening').catch((error: unknown) => {
    const cause = WAYS_OUT[errorCode(error) ?? ''] ?? errorMessage(error);
    throw new Failure(`cannot listen on port ${port} of ${address}: ${cause}`);
  });
  const bound = server.address() as AddressInfo;
  const host = EVERY_ADDRESS.includes(bound.address) ? hostname() : isIPv6(address) ? `[${address}]` : address;
  const page = publicUrl?.href ?? `${tls ? 'https' : 'http'}://${host}:${bound.port}/`;
  return { url: `${page}?token=${token}`, token, port: bound.port, exposedAt, closed: once(server, 'close') };
}

function serverFor(listener: RequestListener, tls: ServerOptions['tls']): Server {
  if (!tls) return createServer(LIMITS, listener);
  try {
    return createTlsServer({ ...LIMITS, cert: readFileSync(tls.cert), key: readFileSync(tls.key) }, listener);
  } catch (error) {
    throw new UsageError(`--cert and --key take a certificate and its key, as PEM files: ${errorMessage(error)}`);
  }
}

/** These hold nothing of the user's, and need no token. */
const PAGE_FILES = [
  ['/', 'index.html', 'text/html'],
  ['/page.js', 'page.js', 'text/javascript'],
  ['/page.css', 'page.css', 'text/css'],
  ['/icon.svg', 'icon.svg', 'image/svg+xml'],
] as const;

const pageFile = (name: string): string => readFileSync(`${__dirname}/page/${name}`, 'utf8');

function createApp(reader: SharedReader, token: string, { address, publicUrl, control, log }: ServerOptions): Hono {
  // Only a name can be pointed here by someone else, so any address will do where we listen beyond this machine.
  const isOwnName = (name: string): boolean =>
    isLoopback(name) || (!isLoopback(address) && (isIP(name) !== 0 || name === hostname().toLowerCase()));
  const app = new Hono();
  app.use(strictHeaders, neverCached, sameSite(isOwnName, publicUrl));
  app.use('/api/*', bearer(token), (_, next) => reader.turn().then(next));
  const routes: RouteEntry[] = [
    ...ROUTES,
    ...CONVERSATION_ROUTES,
    ...controlRoutes(reader, control, log),
    ['GET', '/api/inbox', inboxRoute(reader, control)],
  ];
  for (const [method, path, route, largestBody = LARGEST_BODY] of routes)
    app.on(method, path, bodyOfAtMost(largestBody), (context) => route(context, reader));

  for (const [path, name, type] of PAGE_FILES) {
    const content = pageFile(name);
    app.get(path, (context) => context.body(content, 200, { 'Content-Type': `${type}; charset=utf-8` }));
  }
  // The page may not draw an icon of its own, since its policy allows no image from a data: address.
  const countIcon = pageFile('count.svg');
  app.get('/count/:count{[0-9]{1,2}}', (context) =>
    context.body(countIcon.replace('COUNT', context.req.param('count')), 200, { 'Content-Type': 'image/svg+xml' }),
  );
  app.all('*', ({ req }) => refuse(404, `there is no route ${req.method} ${req.path}`));
  return app.onError(respondWithError);
}
