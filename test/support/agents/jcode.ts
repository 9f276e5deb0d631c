import { randomBytes, randomUUID } from 'node:crypto';
import { common, writeDated } from '../stores.ts';

export function message(role, content, at = Date.now()) {
  const usage = { input_tokens: 10, output_tokens: 20, cache_read_input_tokens: 300, cache_creation_input_tokens: 40 };
  return {
    id: `message_${randomUUID()}`,
    role,
    content: typeof content === 'string' ? [{ type: 'text', text: content }] : content,
    timestamp: new Date(at).toISOString(),
    token_usage: role === 'assistant' ? usage : undefined,
  };
}

/** `fields` add to the snapshot. */
export function session(machine, options = {}) {
  const { cwd, at, prompt, reply, fields, store = '.jcode', ...rest } = common(machine, options);
  const { id = `session_fox_${at}_${randomBytes(8).toString('hex')}` } = rest;
  const content = [
    { type: 'tool_use', id: 'call_1', name: 'bash', input: { command: 'make check' } },
    { type: 'tool_use', id: 'call_2', name: 'write', input: { file_path: `${cwd}/notes.md` } },
    { type: 'text', text: reply },
  ];
  const messages = [
    message('user', prompt, at),
    message('assistant', content, at),
    message('user', [{ type: 'tool_result', tool_use_id: 'call_2', content: 'ok' }], at),
  ];
  const about = { id, created_at: new Date(at).toISOString(), working_dir: cwd, provider_key: 'claude' };
  const snapshot = { ...about, model: 'claude-sonnet-4-5', messages, ...fields };
  return { id, cwd, messages, path: writeDated(machine, `${store}/sessions/${id}.json`, [snapshot], at) };
}
