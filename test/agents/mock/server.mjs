// A scripted model that speaks each agent's API on the loopback interface.
//
//   node server.mjs PORT DIR
//
// The last prompt chooses the reply:
//   … run: COMMAND   calls the agent's shell tool
//   … call: TOOL a=1&b=2   calls the tool of that name, on Anthropic's API
//   … ask: QUESTION   asks the user to choose, on Anthropic's API
//   … play: NAME     gives the reply in DIR/NAME.json: { text }, or { tools: [{ name, input }] }.
//                    On Anthropic's API, it may have its own `usage`
//   … fail: WORDS    refuses the request, with an error that no agent retries
//   … hold: NAME     answers only once the file DIR/NAME exists
// An agent's own errands, such as making a title, get the first word of the form topic-NAME in the request.
// Every request is appended to DIR/requests.jsonl, and each held one that the agent gives up to DIR/dropped.jsonl.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { anthropic } from './anthropic.mjs';
import { gemini } from './gemini.mjs';
import { openaiChat } from './openai-chat.mjs';
import { openaiResponses } from './openai-responses.mjs';

const [port, dir] = process.argv.slice(2);
const APIS = [anthropic, gemini, openaiChat, openaiResponses];
const log = (name, entry) => appendFileSync(`${dir}/${name}.jsonl`, `${JSON.stringify(entry)}\n`);

async function answer(incoming, response) {
  const path = incoming.url.split('?')[0];
  const body = Buffer.concat(await incoming.toArray()).toString();
  const api = APIS.find(({ route }) => route.test(path));
  // Letta offers only the models that a server lists.
  if (path === '/listing/v1/models')
    return response.writeHead(200).end(JSON.stringify({ data: [{ id: 'mock-large' }] }));
  if (!api) return response.writeHead(404).end();

  const request = JSON.parse(body);
  const { prompt = '', isErrand, hasCalledTool } = api.read(request);
  log('requests', { path, prompt, isErrand, body });
  const [, verb, value] = (!isErrand && /\b(run|call|ask|play|fail|hold): ([^"\n]+)/.exec(prompt)) || [];
  while (verb === 'hold' && !existsSync(`${dir}/${value}`)) {
    if (response.destroyed) return log('dropped', value);
    await sleep(50);
  }
  if (verb === 'fail') {
    const error = { type: 'invalid_request_error', code: 400, message: value };
    return response
      .writeHead(400, { 'content-type': 'application/json' })
      .end(JSON.stringify({ type: 'error', error }));
  }

  const text = isErrand ? (/topic-\w+/.exec(body)?.[0] ?? 'Untitled') : `Answer to ${/[\w-]+/.exec(prompt)}.`;
  const reply = (!hasCalledTool && replyTo(verb, value)) || { text };
  const { events, json } = api.write(reply, request, path);
  if (json) return response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(json));
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events.map(serverSentEvent).join(''));
}

function replyTo(verb, value) {
  if (verb === 'play') return JSON.parse(readFileSync(`${dir}/${value}.json`, 'utf8'));
  if (verb === 'ask') return { question: value };
  if (verb !== 'call') return verb === 'run' && { command: value };
  const [name, fields] = value.split(' ');
  return { tools: [{ name, input: Object.fromEntries(new URLSearchParams(fields)) }] };
}

function serverSentEvent(event) {
  const data = typeof event === 'string' ? event : JSON.stringify(event);
  return `${event.type ? `event: ${event.type}\n` : ''}data: ${data}\n\n`;
}

createServer((incoming, response) => {
  answer(incoming, response).catch((error) => response.writeHead(400).end(String(error)));
}).listen(Number(port), '127.0.0.1', () => console.log('listening'));
