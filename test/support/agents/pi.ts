import { randomUUID } from 'node:crypto';
import { common, uuid7, writeDated } from '../stores.ts';

const iso = (time) => new Date(time).toISOString();

/** Each builder takes fields to add to the entry. An entry follows the one made before it, unless they say otherwise. */
export function piRecords({ at = Date.now() } = {}) {
  let leaf = null;
  const entry = (type, fields) => {
    const made = { type, id: randomUUID().slice(0, 8), parentId: leaf, timestamp: iso(at), ...fields };
    leaf = made.id;
    return made;
  };
  const usage = { input: 120, output: 30, cacheRead: 900, cacheWrite: 0 };
  const message = (role, body, fields) => entry('message', { ...fields, message: { role, ...body } });
  const assistant = (block, stopReason, fields) =>
    message('assistant', { content: [block], model: 'gpt-5', usage, stopReason }, fields);
  return {
    entry,
    user: (text, fields) => message('user', { content: [{ type: 'text', text }] }, fields),
    reply: (text, fields) => assistant({ type: 'text', text }, 'stop', fields),
    tool: (name, input) => [
      assistant({ type: 'toolCall', id: `call_${name}`, name, arguments: input }, 'toolUse'),
      message('toolResult', { toolCallId: `call_${name}`, content: [{ type: 'text', text: 'ok' }], isError: false }),
    ],
  };
}

/** `records` is a function of the builders above, and follows the first turn, whose last entry has the id `first`. */
export function session(machine, options = {}) {
  const { cwd, at, prompt, reply, records, began = at - 5000, id = uuid7(began), ...rest } = common(machine, options);
  const { folder = `.pi/agent/sessions/-${cwd.replace(/[/:]/g, '-')}--` } = rest;
  const make = piRecords({ at });
  const lines = [
    { type: 'session', version: 3, id, timestamp: iso(began), cwd },
    make.entry('model_change', { timestamp: iso(began), provider: 'openai', modelId: 'gpt-5' }),
    make.user(prompt),
    ...make.tool('bash', { command: 'make check' }),
    ...make.tool('write', { path: 'notes.md', content: 'Notes\n' }),
    make.reply(reply, { id: 'first' }),
    ...(typeof records === 'function' ? records(make) : records),
  ];
  const name = `${iso(began).replace(/[:.]/g, '-')}_${id}.jsonl`;
  return { id, cwd, path: writeDated(machine, `${folder}/${name}`, lines, at) };
}
