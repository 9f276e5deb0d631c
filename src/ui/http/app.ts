import { readFileSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Hono } from 'hono';
import { newQueue } from '../../model/queue.ts';
import type { Backend, Route } from './backend.ts';
import { sendEvents } from './events.ts';
import { bearer, neverCached, sameSite, smallBody, strictHeaders } from './guards.ts';
import { searchSessions, sumUsage } from './history.ts';
import { answerError, refuse } from './responses.ts';
import { listSessions, nameSession, showSession } from './sessions.ts';
import { readTranscript } from './transcript.ts';

const ROUTES: readonly [method: string, path: string, route: Route][] = [
  ['GET', '/api/sessions', listSessions],
  ['GET', '/api/sessions/:id', showSession],
  ['GET', '/api/sessions/:id/transcript', readTranscript],
  ['PUT', '/api/sessions/:id/name', nameSession],
  ['GET', '/api/search', searchSessions],
  ['GET', '/api/usage', sumUsage],
  ['GET', '/api/events', sendEvents],
];

/** These hold nothing of the user's, and need no token. */
const PAGE_FILES = [
  ['/', 'index.html', 'text/html'],
  ['/page.js', 'page.js', 'text/javascript'],
  ['/page.css', 'page.css', 'text/css'],
  ['/icon.svg', 'icon.svg', 'image/svg+xml'],
] as const;

export function createApp(backend: Backend, token: string, isOwnName: (name: string) => boolean): Hono {
  const app = new Hono();
  app.use(strictHeaders, neverCached, sameSite(isOwnName));
  // Node takes one new connection for each turn of its loop, so busy clients must not fill a turn between them.
  const inTurn = newQueue();
  app.use('/api/*', bearer(token), smallBody, (_, next) => inTurn(nextTurn).then(next));
  for (const [method, path, route] of ROUTES) app.on(method, path, (context) => route(context, backend));
  for (const [path, name, type] of PAGE_FILES) {
    const content = readFileSync(`${__dirname}/page/${name}`, 'utf8');
    app.get(path, (context) => context.body(content, 200, { 'Content-Type': `${type}; charset=utf-8` }));
  }
  app.all('*', ({ req }) => refuse(404, `there is no route ${req.method} ${req.path}`));
  return app.onError(answerError);
}
