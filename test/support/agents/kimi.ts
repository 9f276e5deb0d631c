import { createHash, randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { common, writeDated } from '../stores.ts';

export function kimiRecords({ at = Date.now() } = {}) {
  const line = (type, fields) => ({ type, agentId: 'main', ...fields, time: at });
  const loop = (type, fields) => line('context.append_loop_event', { event: { type, ...fields } });
  return {
    line,
    user: (text) => line('turn.prompt', { input: [{ type: 'text', text }], origin: { kind: 'user' } }),
    reply: (text) => loop('content.part', { part: { type: 'text', text } }),
    tool: (name, args) => [
      loop('tool.call', { toolCallId: `call_${name}`, name, args }),
      loop('tool.result', { toolCallId: `call_${name}`, result: { output: 'ok' } }),
    ],
  };
}

/** `state` adds to `state.json`. `records` is a function of the builders above, and follows the first turn. */
export function session(machine, options = {}) {
  const { id = `session_${randomUUID()}`, cwd, at, prompt, reply, records, state } = common(machine, options);
  const workspace = `wd_${basename(cwd)}_${createHash('sha256').update(cwd).digest('hex').slice(0, 12)}`;
  const folder = `.kimi-code/sessions/${workspace}/${id}`;
  const make = kimiRecords({ at });
  const usage = { inputOther: 120, output: 30, inputCacheRead: 900, inputCacheCreation: 0 };
  const lines = [
    { type: 'metadata', protocol_version: '1.5', created_at: at },
    make.user(prompt),
    make.line('context.append_loop_event', { event: { type: 'step.begin', uuid: randomUUID() } }),
    make.line('llm.request', { model: 'kimi-k2.5', modelAlias: 'usual' }),
    make.line('usage.record', { model: 'usual', usage, usageScope: 'turn' }),
    ...make.tool('Bash', { command: 'make check' }),
    ...make.tool('Write', { path: 'notes.md', content: 'Notes\n' }),
    make.reply(reply),
    make.line('turn.ended', { reason: 'completed' }),
    ...(typeof records === 'function' ? records(make) : records),
  ];
  writeDated(machine, `${folder}/state.json`, [{ id, version: 2, cwd, createdAt: at, updatedAt: at, ...state }], at);
  return { id, cwd, path: writeDated(machine, `${folder}/agents/main/wire.jsonl`, lines, at) };
}
