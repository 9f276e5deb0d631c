// Calls the API with this browser's token.
import { asObjects, asText, parseJson, parseObject } from '../../../kit/json.ts';
import { MINUTE } from '../../../model/time.ts';

export interface ApiAnswer {
  /** Null where the server has nothing new. */
  body: unknown;
  headers: Headers;
  /** What the server could not read. */
  problems: string[];
}

/** The server's own no. With any other error, a request may or may not have been carried out. */
export class Refused extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

/** The first search has to wait for the index, and a prompt for its agent. */
const PATIENCE = 2 * MINUTE;

/** Out of the address bar, the token is not bookmarked or shared by mistake. */
let linkToken = new URLSearchParams(location.search).get('token');
history.replaceState(null, '', location.pathname + location.hash);

/** A link's token is kept for other tabs once the server has taken it. So an old link locks nobody out. */
async function withToken(route: string, init: RequestInit): Promise<Response> {
  const tried = linkToken;
  const token = tried ?? localStorage.getItem('token') ?? '';
  const headers = { Authorization: `Bearer ${encodeURIComponent(token)}` };
  const response = await fetch(`api/${route}`, { ...init, headers });
  if (tried === null || !(response.ok || response.status === 401)) return response;
  linkToken = null;
  if (!response.ok) return withToken(route, init);
  localStorage.setItem('token', tried);
  return response;
}

export const sentence = (text: string): string =>
  `${text.charAt(0).toUpperCase()}${text.slice(1)}`.replace(/\.?$/, '.');

async function request<T>(route: string, init: RequestInit, read: (response: Response) => Promise<T>): Promise<T> {
  const signal = AbortSignal.any([AbortSignal.timeout(PATIENCE), ...(init.signal ? [init.signal] : [])]);
  try {
    const response = await withToken(route, { ...init, signal });
    if (response.ok) return await read(response);
    const { error, code } = parseObject(await response.text());
    // Any other body is a proxy's.
    if (typeof error === 'string') throw new Refused(response.status, sentence(error), asText(code));
  } catch (error) {
    if (error instanceof Refused) throw error;
  }
  throw new Error('No answer came from agentps.');
}

export function get(route: string, signal: AbortSignal): Promise<ApiAnswer> {
  return request(route, { signal }, async (response) => ({
    body: response.status === 204 ? null : await response.json(),
    headers: response.headers,
    problems: asObjects(parseJson(response.headers.get('Agentps-Problems'))).map(({ agent, message }) =>
      [asText(agent), asText(message)].filter(Boolean).join(': '),
    ),
  }));
}

export async function submit(method: 'PUT' | 'POST', route: string, body: object = {}): Promise<void> {
  await request(route, { method, body: JSON.stringify(body) }, (response) => response.text());
}

/** A plain link could not send the token. */
export function download(route: string): Promise<void> {
  return request(route, {}, async (response) => {
    const [, name = ''] = /filename="(.*)"/.exec(response.headers.get('Content-Disposition') ?? '') ?? [];
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement('a'), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), MINUTE);
  });
}
