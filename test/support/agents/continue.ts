import { randomUUID } from 'node:crypto';
import { common, writeDated } from '../stores.ts';

const USAGE = { prompt_tokens: 1000, completion_tokens: 30, prompt_tokens_details: { cached_tokens: 900 } };

export const user = (content) => ({ message: { role: 'user', content }, editorState: content });

export const reply = (content, usage = USAGE) => ({
  message: { role: 'assistant', content, usage: { ...usage, model: 'gpt-4.1' } },
});

export function tool(name, parsedArgs, status = 'done') {
  const toolCall = { id: `call_${name}`, function: { name, arguments: JSON.stringify(parsedArgs) } };
  const state = { toolCallId: toolCall.id, toolCall, parsedArgs, status, output: [{ content: 'ok' }] };
  return { ...reply(''), toolCallStates: [state] };
}

/** `records` follow the first turn, and `history` takes the place of all. `fields` add to the document. */
export function session(machine, options = {}) {
  const { cwd, at, prompt, records, id = randomUUID(), fields, ...rest } = common(machine, options);
  const calls = [tool('Bash', { command: 'make check' }), tool('Write', { filepath: 'notes.md' })];
  const { history = [user(prompt), ...calls, reply(rest.reply), ...records] } = rest;
  const total = (name) => history.reduce((sum, { message }) => sum + (message.usage?.[name] ?? 0), 0);
  const usage = { promptTokens: total('prompt_tokens'), completionTokens: total('completion_tokens') };
  const whole = { sessionId: id, title: 'Untitled Session', workspaceDirectory: cwd, history, usage, ...fields };
  return { id, cwd, path: writeDated(machine, `.continue/sessions/${id}.json`, [whole], at) };
}
