import { randomUUID } from 'node:crypto';
import { utimesSync } from 'node:fs';
import { common, writeDated } from '../stores.ts';

/** One event. `fields` go beside its data. */
export function record(type, data = {}, { at = Date.now(), ...fields } = {}) {
  return { type, data, id: randomUUID(), timestamp: new Date(at).toISOString(), ...fields };
}

/** `name` is YAML, as it stands after "name: ". `records` follow the first turn. */
export function session(machine, options = {}) {
  const { id = randomUUID(), cwd, at, prompt, reply, name, records } = common(machine, options);
  const model = 'gpt-5';
  const event = (type, data) => record(type, data, { at });
  const tool = (toolName, input) => [
    event('tool.execution_start', { toolCallId: `call_${toolName}`, toolName, arguments: input }),
    event('tool.execution_complete', { toolCallId: `call_${toolName}`, success: true, result: { content: 'done' } }),
  ];
  const usage = { model, inputTokens: 1100, cacheReadTokens: 1000, outputTokens: 50, reasoningTokens: 5 };
  const lines = [
    event('session.start', { sessionId: id, copilotVersion: '1.0.102', selectedModel: model, context: { cwd } }),
    event('user.message', { content: prompt }),
    event('system.message', { content: 'Made-up boilerplate' }),
    event('assistant.turn_start'),
    ...tool('bash', { command: 'make check' }),
    ...tool('apply_patch', '*** Begin Patch\n*** Add File: notes.md\n+Notes\n*** End Patch'),
    event('session.usage_record', { usage }),
    event('assistant.message', { model, content: reply, toolRequests: [] }),
    event('assistant.turn_end'),
    ...records,
  ];
  const folder = `.copilot/session-state/${id}`;
  const workspace = [`id: ${id}`, `cwd: ${JSON.stringify(cwd)}`, ...(name ? [`name: ${name}`] : []), 'branch: main'];
  const settings = machine.write(`${folder}/workspace.yaml`, `${workspace.join('\n')}\n`);
  utimesSync(settings, new Date(at), new Date(at));
  return { id, cwd, path: writeDated(machine, `${folder}/events.jsonl`, lines, at) };
}
