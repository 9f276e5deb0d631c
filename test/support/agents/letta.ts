import { randomUUID } from 'node:crypto';
import { common, writeDated } from '../stores.ts';
import { piRecords } from './pi.ts';

export const STORE = '.letta/lc-local-backend';
export const AGENT = 'agent-local-3f2c9d1e-5b7a-4c60-9e21-7d4a8b0c6f15';

const iso = (time) => new Date(time).toISOString();
export const reminder = (text) => `<system-reminder>\n${text}\n</system-reminder>`;

let count = 0;

/**
 * `records` is a function of pi's builders, and `about` adds to conversation.json. `notes` come before the prompt.
 * One that is `typed` was held in the terminal interface, and one that is `empty` has no messages.
 */
export function session(machine, options = {}) {
  const { cwd, at, prompt, reply, records, began = at - 5000, ...rest } = common(machine, options);
  const { conversation = `local-conv-${++count}`, agent = AGENT, notes = [], about, typed, empty } = rest;
  const key = conversation === 'default' ? `default:${agent}` : `conversation:${conversation}`;
  const folder = `${STORE}/conversations/${Buffer.from(key).toString('base64url')}`;
  const make = piRecords({ at });
  const content = [...notes.map(reminder), prompt].map((text) => ({ type: 'text', text }));
  const entries = [
    make.entry('message', { message: { role: 'user', content } }),
    ...make.tool('Bash', { command: 'make check' }),
    ...make.tool('Write', { file_path: 'notes.md', content: 'Notes\n' }),
    make.reply(reply),
    ...(typeof records === 'function' ? records(make) : records),
  ];
  for (const { message } of entries) if (message?.role === 'assistant') message.responseId ??= randomUUID();
  const record = { id: conversation, agent_id: agent, created_at: iso(began), summary: null, ...about };
  writeDated(machine, `${folder}/conversation.json`, [record], at);
  if (typed) machine.write(`.letta/transcripts/${agent}/${conversation}/transcript.jsonl`, reply);
  const header = { type: 'session', version: 3, id: conversation, timestamp: iso(began), cwd };
  const path = !empty && writeDated(machine, `${folder}/messages.jsonl`, [header, ...entries], at);
  return { id: conversation === 'default' ? `default@${agent}` : conversation, cwd, path, entries };
}
