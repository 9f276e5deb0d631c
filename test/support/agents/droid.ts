import { randomUUID } from 'node:crypto';
import { common, jsonLines } from '../stores.ts';

export const said = (at, role, block, fields) => ({
  type: 'message',
  id: randomUUID(),
  timestamp: new Date(at).toISOString(),
  message: { role, content: [typeof block === 'string' ? { type: 'text', text: block } : block], ...fields },
});

/** `header` adds to its first line, `settings` to its settings, and `more` to its records. */
export function session(machine, options = {}) {
  const { id = randomUUID(), cwd, at, prompt, reply, header, settings, more = [] } = common(machine, options);
  const tool = (name, input) => [
    said(at, 'assistant', { type: 'tool_use', id: name, name, input }),
    said(at, 'user', { type: 'tool_result', tool_use_id: name, content: 'done' }),
  ];
  const reminder = '<system-reminder>\n% git status --short --branch\n## topic...origin/topic\n</system-reminder>';
  const records = [
    { type: 'session_start', id, title: 'New Session', cwd, ...header },
    said(at, 'user', reminder, { visibility: 'llm_only' }),
    said(at, 'user', prompt),
    ...tool('Execute', { command: 'make check' }),
    ...tool('Create', { file_path: 'notes.md', content: 'Notes' }),
    said(at, 'assistant', reply, { modelId: 'gpt-5' }),
    { type: 'agent_turn_outcome', reason: 'completed' },
    ...more,
  ];
  const base = `.factory/sessions/${cwd.replaceAll('/', '-')}/${id}`;
  const tokenUsage = { inputTokens: 500, outputTokens: 30, cacheReadTokens: 200 };
  machine.write(`${base}.settings.json`, JSON.stringify({ tokenUsage, ...settings }));
  return { id, cwd, path: machine.write(`${base}.jsonl`, jsonLines(records)) };
}
