import { randomUUID } from 'node:crypto';
import { common, uuid7, writeDated } from '../stores.ts';

/** The updates of Grok's history. A session wraps each in a line. */
export const updates = {
  prompt: (text, promptIndex) => ({
    sessionUpdate: 'user_message_chunk',
    content: { type: 'text', text },
    _meta: { modelId: 'grok-4.6', promptIndex },
  }),
  reply: (text) => ({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } }),
  tool: (name, rawInput, toolCallId = randomUUID()) => [
    { sessionUpdate: 'tool_call', toolCallId, rawInput, _meta: { 'x.ai/tool': { name } } },
    { sessionUpdate: 'tool_call_update', toolCallId, status: 'completed' },
  ],
  end: (prompt_id = randomUUID(), usage = {}) => ({
    sessionUpdate: 'turn_completed',
    prompt_id,
    usage: { inputTokens: 310, outputTokens: 20, cachedReadTokens: 300, ...usage },
  }),
};

export const line = (update, at = Date.now()) => ({
  timestamp: Math.floor(at / 1000),
  params: { update, _meta: { agentTimestampMs: at } },
});

/** `records` are updates that follow the first turn, and `summary` adds to summary.json. */
export function session(machine, options = {}) {
  const { cwd, at, prompt, reply, records, summary, id = uuid7(at), store = '.grok' } = common(machine, options);
  const folder = machine.path(`${store}/sessions/${encodeURIComponent(cwd)}/${id}`);
  const time = new Date(at).toISOString();
  const about = { info: { id, cwd }, created_at: time, last_active_at: time, current_model_id: 'grok-4.6', ...summary };
  writeDated(machine, `${folder}/summary.json`, [about], at);
  const turn = [
    updates.prompt(prompt, 0),
    ...updates.tool('run_terminal_command', { command: 'make check' }),
    ...updates.tool('write', { file_path: `${cwd}/notes.md` }),
    updates.reply(reply),
    updates.end(),
  ];
  const lines = [...turn, ...records].map((update) => line(update, at));
  return { id, cwd, folder, path: writeDated(machine, `${folder}/updates.jsonl`, lines, at) };
}
