import { randomUUID } from 'node:crypto';
import { common, writeDated } from '../stores.ts';

/** A record follows the one made before it, unless its fields say otherwise. */
export function qwenRecords({ id, cwd, at = Date.now() }) {
  let leaf = null;
  const line = (type, fields) => {
    const about = { sessionId: id, timestamp: new Date(at).toISOString(), cwd, version: '0.24.4', gitBranch: 'main' };
    const made = { uuid: randomUUID(), parentUuid: leaf, type, ...about, ...fields };
    leaf = made.uuid;
    return made;
  };
  const assistant = (part, fields) =>
    line('assistant', { model: 'qwen3-coder-plus', message: { role: 'model', parts: [part] }, ...fields });
  const fromUser = (type, part, fields) => line(type, { message: { role: 'user', parts: [part] }, ...fields });
  return {
    line,
    user: (text, fields) => fromUser('user', { text }, fields),
    reply: (text, fields) => assistant({ text }, fields),
    telemetry: (name, fields) =>
      line('system', { subtype: 'ui_telemetry', systemPayload: { uiEvent: { 'event.name': name, ...fields } } }),
    tool: (name, args) => [
      assistant({ functionCall: { id: `call_${name}`, name, args } }),
      fromUser('tool_result', { functionResponse: { id: `call_${name}`, name, response: { output: 'ok' } } }),
    ],
  };
}

/** `records` is a function of the builders above, and follows the first turn, whose last record has the uuid `first`. */
export function session(machine, options = {}) {
  const { id = randomUUID(), store = '.qwen', chats = 'chats', ...rest } = common(machine, options);
  const { cwd, at, prompt, reply, records } = rest;
  const make = qwenRecords({ id, cwd, at });
  const counts = { input_token_count: 1020, cached_content_token_count: 900, output_token_count: 30 };
  const lines = [
    make.user(prompt),
    make.telemetry('qwen-code.api_response', { model: 'qwen3-coder-plus', ...counts }),
    ...make.tool('run_shell_command', { command: 'make check' }),
    ...make.tool('write_file', { file_path: `${cwd}/notes.md`, content: 'Notes\n' }),
    make.reply(reply, { uuid: 'first' }),
    ...(typeof records === 'function' ? records(make) : records),
  ];
  const path = `${store}/projects/${cwd.replace(/[^a-zA-Z0-9]/g, '-')}/${chats}/${id}.jsonl`;
  return { id, cwd, path: writeDated(machine, path, lines, at) };
}
