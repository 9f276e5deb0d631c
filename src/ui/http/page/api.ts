// Calls the API with the page's token.
import { asObject, asObjects, asText, parseJson } from '../../../kit/json.ts';

export interface ApiAnswer {
  body: unknown;
  headers: Headers;
  /** What the server could not read. */
  problems: string[];
}

export class Unauthorised extends Error {}

/** Out of the address bar, the token is not bookmarked or shared by mistake. This tab keeps it for a reload. */
function takeToken(): string {
  const given = new URLSearchParams(location.search).get('token');
  if (given) {
    sessionStorage.setItem('token', given);
    history.replaceState(null, '', location.pathname + location.hash);
  }
  return sessionStorage.getItem('token') ?? '';
}

const headers = { Authorization: `Bearer ${encodeURIComponent(takeToken())}` };

async function request(path: string, init: RequestInit): Promise<Response> {
  const response = await fetch(`api/${path}`, { ...init, headers }).catch(() => {
    throw new Error('agentps does not answer. Is "agentps serve" still running?');
  });
  if (response.ok) return response;
  if (response.status === 401)
    throw new Unauthorised('Open the link that "agentps serve" printed. Each run has a new one.');
  const { error } = asObject(parseJson(await response.text()));
  throw new Error(asText(error) ?? `agentps answered with status ${response.status}`);
}

export async function get(path: string, query: Record<string, string | number> = {}): Promise<ApiAnswer> {
  const search = new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]));
  const response = await request(`${path}?${search}`, {});
  const problems = asObjects(parseJson(response.headers.get('Agentps-Problems'))).map(({ agent, message }) =>
    [asText(agent), asText(message)].filter(Boolean).join(': '),
  );
  return { body: await response.json(), headers: response.headers, problems };
}

export async function put(path: string, body: object): Promise<void> {
  await request(path, { method: 'PUT', body: JSON.stringify(body) });
}

/** Calls back on connecting and after each change, until the stream ends. EventSource could not send the token. */
export async function listen(signal: AbortSignal, onChange: () => void): Promise<void> {
  const { body } = await request('events', { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  onChange();
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    // Between events there come only empty comments.
    if (/[^:\n]/.test(chunk.value)) onChange();
  }
}
