// What a request must pass before any route sees it.
import { createHash, timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { refuse } from './responses.ts';

const [NONE, SELF] = [["'none'"], ["'self'"]];

export const strictHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    // With these the browser itself refuses to make HTML from a string.
    requireTrustedTypesFor: ["'script'"],
    trustedTypes: NONE,
  },
  xFrameOptions: 'DENY',
  strictTransportSecurity: false,
});

export const neverCached: MiddlewareHandler = (context, next) => {
  context.header('Cache-Control', 'no-store');
  return next();
};

export const bodyOfAtMost = (bytes: number): MiddlewareHandler =>
  bodyLimit({ maxSize: bytes, onError: () => refuse(413, `the body is too large: send at most ${bytes} bytes`) });

/** A host without its port, and without the brackets of an IPv6 address. */
export const nameIn = (host: string): string => host.replace(/:\d+$/, '').replace(/^\[(.*)\]$/, '$1');

/**
 * Another site can point its own name at this address, or call from its own page. Any port will do, for tunnels.
 * A proxy passes the public name on as Host, or puts ours in its place.
 */
export function sameSite(isOwnName: (name: string) => boolean, publicUrl?: URL): MiddlewareHandler {
  return (context, next) => {
    const [host = '', origin] = [context.req.header('Host')?.toLowerCase(), context.req.header('Origin')];
    const isPublic = publicUrl !== undefined && nameIn(host) === nameIn(publicUrl.host);
    if (!isPublic && !isOwnName(nameIn(host)))
      refuse(403, 'the Host header does not name this server: use the link that it printed');
    if (origin !== undefined && ![`http://${host}`, `https://${host}`, publicUrl?.origin].includes(origin))
      refuse(403, 'requests from other sites are refused');
    return next();
  };
}

/** hono's own check answers a malformed header with 400, where we promise 401. */
export function bearer(token: string): MiddlewareHandler {
  // Digests are of one length, whatever was sent.
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  const expected = digest(token);
  return (context, next) => {
    const [, given = ''] = /^Bearer +(\S+)$/i.exec(context.req.header('Authorization') ?? '') ?? [];
    if (timingSafeEqual(digest(given), expected)) return next();
    context.header('WWW-Authenticate', 'Bearer');
    return refuse(401, 'send "Authorization: Bearer TOKEN", with the token from the link that "agentps serve" printed');
  };
}
