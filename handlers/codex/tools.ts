// A tool call is recorded as the model sent it and, since 0.155, again as an item when it completes. Newer models
// send JavaScript to one tool, `exec`, and then only the items say what was done.
import {
  asList,
  asNumber,
  asObject,
  asText,
  asTexts,
  type Event,
  type Fields,
  message,
  parseObject,
  type Reading,
  type ToolCall,
  textOf,
  toolCall,
} from '../../src/kit/index.ts';

/** More calls than are ever open at once. */
const CALLS_REMEMBERED = 32;
const EXIT_STATUS = /^(?:Exit code:|Process exited with code) (\d+)$/m;

export function rawToolEvents(item: Fields, time: number | undefined, { state }: Reading): Event[] {
  const call = asText(item.call_id);
  if (item.type === 'function_call_output' || item.type === 'custom_tool_call_output') {
    return state.itemised ? [] : [rawResult(item.output, call, time)];
  }
  if (item.type === 'local_shell_call') return [toolCall('shell', item.action, time, call)];
  if (item.type === 'web_search_call') return [toolCall('web_search', item.action, time)];
  if (item.type !== 'function_call' && item.type !== 'custom_tool_call') return [];
  if (item.name === 'exec') return state.itemised ? [] : [toolCall('exec', { command: item.input }, time, call)];

  state.calls = [call, ...asList(state.calls).slice(0, CALLS_REMEMBERED)];
  // Early versions apply a patch through the shell tool.
  const [program, patch] = item.name === 'shell' ? asTexts(parseObject(item.arguments).command) : [];
  if (program === 'apply_patch') return [toolCall(program, patch, time, call)];
  return [toolCall(item.name, item.arguments ?? item.input, time, call)];
}

/** The output is plain text under a heading, or JSON with the status beside it. */
function rawResult(output: unknown, call: string | undefined, time: number | undefined): Event {
  const raw = textOf(output) ?? '';
  const wrapped = raw.startsWith('{') ? parseObject(raw) : {};
  const status =
    asNumber(asObject(wrapped.metadata).exit_code) ?? Number(EXIT_STATUS.exec(raw.slice(0, 200))?.[1] ?? 0);
  const heading = raw.slice(0, 200).indexOf('\nOutput:\n');
  const text = asText(wrapped.output) ?? (heading < 0 ? raw : raw.slice(heading + '\nOutput:\n'.length));
  return { type: 'result', time, call, text, failed: status !== 0 };
}

export function itemEvents(item: Fields, time: number | undefined, { state }: Reading): Event[] {
  if (item.type === 'AgentMessage') return message('reply', time, textOf(item.content));
  const call = callOf(item, time);
  if (!call) return [];
  const text =
    [item.aggregated_output, item.stderr, item.stdout, asObject(item.error).message].map(asText).find(Boolean) ?? '';
  const failed = item.status === 'failed' || item.status === 'declined' || (asNumber(item.exit_code) ?? 0) !== 0;
  const result: Event = { type: 'result', time, call: asText(item.id), text, failed };
  if (!asList(state.calls).includes(asText(item.id) ?? '')) return [call, result];
  return state.itemised ? [result] : [];
}

export function callOf(item: Fields, time: number | undefined): ToolCall | undefined {
  if (item.type === 'CommandExecution') return toolCall('exec_command', item, time, item.id);
  if (item.type === 'McpToolCall') return toolCall(item.tool, item.arguments, time, item.id);
  if (item.type !== 'FileChange') return undefined;
  return { ...toolCall('apply_patch', {}, time, item.id), paths: Object.keys(asObject(item.changes)) };
}
