// Decodes the records of a rollout into events. Most lines are never parsed, since indexing reads gigabytes of them.

import type { Event, Fields, Line, Origin, Reading, Transcript } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asCount, asList, asNumber, asObject, asText, asTexts, asTime } from '../../src/kit/index.ts';
import { typedPrompt } from './records.ts';
import { callOf, endOfScript, noteScript, pendingCall, withoutPending } from './scripts.ts';

/** Records that repeat others, or hold instructions, told by their first bytes. */
const REDUNDANT =
  /"type":"(world_state|task_complete|Reasoning|agent_reasoning|thread_settings_applied)"|"response_item","payload":\{"type":"(message|reasoning|additional_tools|agent_message)"/;

const COMMAND_ITEM = /"type":"CommandExecution","id":"([^"]+)"/;

export function* events({ path }: Transcript, reading: Reading): Generator<Event> {
  const { state } = reading;
  for (const line of kit.unreadLines(path, reading)) {
    yield* endOfScript(line, reading);
    const record = isWorthParsing(line, reading) ? line.record() : undefined;
    if (!record) continue;
    // A sub-agent's file begins with a copy of its parent's conversation.
    if ((asNumber(record.ordinal) ?? Infinity) < (asNumber(state.ownFrom) ?? 0)) continue;
    const time = asTime(record.timestamp);
    const payload = asObject(record.payload);
    noteScript(payload, line, reading);
    yield* kit.message('prompt', time, typedPrompt(record));
    if (record.type === 'session_meta') yield* metaEvents(payload, reading);
    else if (record.type === 'turn_context') yield contextFacts(payload, reading);
    else if (record.type === 'compacted') yield { type: 'compaction', time };
    else if (record.type === 'token_usage_record') yield* recordedUsage(payload, time, reading);
    else if (record.type === 'event_msg') yield* eventMessageEvents(payload, time, reading);
    else if (record.type === 'response_item') yield* rawToolEvents(payload, time, reading);
    // 0.20 has no envelope.
    else if (record.role === 'assistant') yield* kit.message('reply', time, kit.textOf(record.content));
    else yield* rawToolEvents(record, time, reading);
  }
  if (reading.offset < reading.until) yield* pendingCall(path, reading);
}

function isWorthParsing(line: Line, { state, outputs }: Reading): boolean {
  const { opening } = line;
  if (REDUNDANT.test(opening)) return false;
  if (!state.itemised) return true;
  if (opening.includes('"type":"token_count"')) return line.includes('used_percent');
  if (outputs) return true;
  // A command that went well, and whose call has been seen, has only its output to add.
  const command = COMMAND_ITEM.exec(opening)?.[1];
  if (command && asList(state.calls).includes(command)) return !line.includes('"exit_code":0');
  return !opening.includes('_call_output"');
}

function originOf({ source, originator }: Fields): Origin | undefined {
  if (source === 'exec') return 'headless';
  // The daemon calls every client vscode, a terminal too.
  if (source === 'cli' || originator === 'codex-tui') return 'terminal';
  if (/desktop/i.test(asText(originator) ?? '')) return 'desktop';
  return source === 'vscode' ? 'editor' : undefined;
}

function metaEvents(meta: Fields, { state }: Reading): Event[] {
  const isOwn = state.family === undefined;
  // A 0.130 fork copies its ancestors' records, their descriptions too, so the last of these names the first ancestor.
  state.family = asText(meta.forked_from_id) ?? asText(meta.id) ?? '';
  if (!isOwn) return [];
  state.itemised = meta.history_mode === 'paginated';
  state.ownFrom = asNumber(meta.subagent_history_start_ordinal);
  const facts = { version: asText(meta.cli_version), origin: originOf(meta), began: asTime(meta.timestamp) };
  return [{ type: 'facts', facts }];
}

function contextFacts(turn: Fields, { state }: Reading): Event {
  state.model = asText(turn.model) ?? state.model;
  const parts = [turn.approval_policy, asObject(turn.sandbox_policy).type].flatMap((part) => asText(part) ?? []);
  return { type: 'facts', facts: { permissionMode: asText(parts.join(', ')) } };
}

function usageEvent(request: string, usage: Fields, model: unknown, time: number | undefined): Event {
  const { input_tokens, cached_input_tokens, cache_write_input_tokens } = usage;
  const output = asCount(usage.output_tokens);
  const tokens = kit.tokensFromTotalInput(input_tokens, output, cached_input_tokens, cache_write_input_tokens);
  return { type: 'usage', time, request, model: asText(model), tokens };
}

function recordedUsage({ response_id, usage, model }: Fields, time: number | undefined, { state }: Reading): Event[] {
  state.hasUsageRecords = true;
  const request = asText(response_id) ?? `${state.family} ${time}`;
  return [usageEvent(request, asObject(usage), model ?? state.model, time)];
}

function* eventMessageEvents(payload: Fields, time: number | undefined, reading: Reading): Generator<Event> {
  if (payload.type === 'agent_message') yield* kit.message('reply', time, asText(payload.message));
  else if (payload.type === 'item_completed')
    yield* withoutPending(itemEvents(asObject(payload.item), time, reading), reading);
  else if (payload.type === 'thread_rolled_back') yield { type: 'rewind', time, prompts: asCount(payload.num_turns) };
  else if (payload.type === 'token_count') {
    yield* countedUsage(asObject(payload.info), time, reading);
    yield* limitsOf(asObject(payload.rate_limits), time);
  }
}

/** Before 0.155 there are only running counts, which are repeated at will and copied into forks. */
function countedUsage(info: Fields, time: number | undefined, { state }: Reading): Event[] {
  if (state.itemised || state.hasUsageRecords || !info.last_token_usage) return [];
  const counts = [info.total_token_usage, info.last_token_usage].map(asObject);
  const request = [
    state.family,
    ...counts.flatMap((count) => [count.input_tokens, count.output_tokens].map(asCount)),
  ].join(' ');
  if (request === state.lastCount) return [];
  state.lastCount = request;
  return [usageEvent(request, asObject(info.last_token_usage), state.model, time)];
}

function limitsOf(limits: Fields, time: number | undefined): Event[] {
  const windows = ['primary', 'secondary'].flatMap((name) => {
    const { used_percent, window_minutes, resets_at } = asObject(limits[name]);
    const [usedPercent, resets] = [asNumber(used_percent), asNumber(resets_at)];
    return usedPercent === undefined
      ? []
      : { name, usedPercent, minutes: asNumber(window_minutes), resets: resets && resets * 1000 };
  });
  return windows.length > 0 ? [{ type: 'limits', time, windows }] : [];
}

// A tool call is recorded as the model sent it and, since 0.155, again as an item when it completes. Newer models
// send JavaScript to one tool, `exec`, and then only the items say what was done.

/** More calls than are ever open at once. */
const CALLS_REMEMBERED = 32;
/** The tools of the conversation itself. No item says that one has ended, and so its output has to. */
const ITEMLESS =
  /^(wait|sleep|update_plan|request_user_input\w*|send_\w+|followup_task|\w+_agents?|list_agent_models)$/;
const EXIT_STATUS = /^(?:Exit code:|Process exited with code) (\d+)$/m;

function rawToolEvents(item: Fields, time: number | undefined, { state }: Reading): Event[] {
  const call = asText(item.call_id);
  if (item.type === 'function_call_output' || item.type === 'custom_tool_call_output') {
    return state.itemised && !asList(state.itemless).includes(call) ? [] : [rawResult(item.output, call, time)];
  }
  if (item.type === 'local_shell_call') return [kit.toolCall('shell', item.action, time, call)];
  if (item.type === 'web_search_call') return [kit.toolCall('web_search', item.action, time)];
  if (item.type !== 'function_call' && item.type !== 'custom_tool_call') return [];
  if (item.name === 'exec') return state.itemised ? [] : [kit.toolCall('exec', { command: item.input }, time, call)];

  state.calls = [call, ...asList(state.calls).slice(0, CALLS_REMEMBERED)];
  if (ITEMLESS.test(asText(item.name) ?? ''))
    state.itemless = [call, ...asList(state.itemless).slice(0, CALLS_REMEMBERED)];
  // Early versions apply a patch through the shell tool.
  const [program, patch] = item.name === 'shell' ? asTexts(kit.parseObject(item.arguments).command) : [];
  if (program === 'apply_patch') return [kit.toolCall(program, patch, time, call)];
  return [kit.toolCall(item.name, item.arguments ?? item.input, time, call)];
}

/** The output is plain text under a heading, or JSON with the status beside it. */
function rawResult(output: unknown, call: string | undefined, time: number | undefined): Event {
  const raw = kit.textOf(output) ?? '';
  const wrapped = raw.startsWith('{') ? kit.parseObject(raw) : {};
  const status =
    asNumber(asObject(wrapped.metadata).exit_code) ?? Number(EXIT_STATUS.exec(raw.slice(0, 200))?.[1] ?? 0);
  const heading = raw.slice(0, 200).indexOf('\nOutput:\n');
  const text = asText(wrapped.output) ?? (heading < 0 ? raw : raw.slice(heading + '\nOutput:\n'.length));
  return kit.toolResult(call, text, status !== 0, time);
}

function itemEvents(item: Fields, time: number | undefined, { state }: Reading): Event[] {
  if (item.type === 'AgentMessage') return kit.message('reply', time, kit.textOf(item.content));
  const call = callOf(item, time);
  if (!call) return [];
  const text = [item.aggregated_output, item.stderr, item.stdout, asObject(item.error).message]
    .map(asText)
    .find(Boolean);
  const failed = item.status === 'failed' || item.status === 'declined' || (asNumber(item.exit_code) ?? 0) !== 0;
  const result = kit.toolResult(item.id, text, failed, time);
  if (!asList(state.calls).includes(asText(item.id) ?? '')) return [call, result];
  return state.itemised ? [result] : [];
}
