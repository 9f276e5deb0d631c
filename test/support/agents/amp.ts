import { randomUUID } from 'node:crypto';
import { pathToFileURL } from 'node:url';
import { common, uuid7, writeDated } from '../stores.ts';

/** A thread as old builds stored it, and as current ones export it. */
export function thread(machine, options = {}) {
  const { cwd, at, prompt, reply, id = `T-${uuid7(at)}`, v = 1, input } = common(machine, options);
  const counts = { inputTokens: 10, outputTokens: 20, cacheReadInputTokens: 300, cacheCreationInputTokens: 40 };
  const usage = { model: 'claude-sonnet-4-5', timestamp: new Date(at).toISOString(), ...counts };
  const content = [
    { type: 'tool_use', id: 'TU-1', name: 'Bash', input: { cmd: 'make check', ...input } },
    { type: 'tool_use', id: 'TU-2', name: 'create_file', input: { path: `${cwd}/notes.md` } },
    { type: 'text', text: reply },
  ];
  const messages = [
    { role: 'user', content: [{ type: 'text', text: prompt }], meta: { sentAt: at } },
    { role: 'assistant', protocolMessageID: `M-${randomUUID()}`, content, usage },
    { role: 'user', content: [{ type: 'tool_result', toolUseID: 'TU-2', run: { status: 'done', result: 'ok' } }] },
  ];
  return { v, id, created: at, messages, env: { initial: { trees: [{ uri: pathToFileURL(cwd).href }] } } };
}

export function session(machine, options = {}) {
  const { cwd, at, store = '.local/share/amp' } = common(machine, options);
  const document = thread(machine, { ...options, at });
  return { id: document.id, cwd, path: writeDated(machine, `${store}/threads/${document.id}.json`, [document], at) };
}

/** All that a current build leaves of a thread. */
export function log(machine, { at = Date.now() - 60_000, id = `T-${uuid7(at)}`, pid = 99999, state = 'idle' } = {}) {
  const entry = { '@timestamp': new Date(at).toISOString(), message: '[observer] onAgentState', subtype: state, pid };
  return { id, path: writeDated(machine, `.cache/amp/logs/threads/${id}.log`, [entry], at) };
}
