// Decodes the records of a rollout into events. Most lines are never parsed, since indexing reads gigabytes of them.

import { basename } from 'node:path';
import type { Event, Fields, Line, Origin, Reading, ToolCall, Transcript } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asCount, asList, asNumber, asObject, asText, asTexts, asTime } from '../../src/kit/index.ts';
import { typedPrompt } from './records.ts';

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
const EXIT_STATUS = /^(?:Exit code:|Process exited with code) (\d+)$/m;

function rawToolEvents(item: Fields, time: number | undefined, { state }: Reading): Event[] {
  const call = asText(item.call_id);
  if (item.type === 'function_call_output' || item.type === 'custom_tool_call_output') {
    return state.itemised ? [] : [rawResult(item.output, call, time)];
  }
  if (item.type === 'local_shell_call') return [kit.toolCall('shell', item.action, time, call)];
  if (item.type === 'web_search_call') return [kit.toolCall('web_search', item.action, time)];
  if (item.type !== 'function_call' && item.type !== 'custom_tool_call') return [];
  if (item.name === 'exec') return state.itemised ? [] : [kit.toolCall('exec', { command: item.input }, time, call)];

  state.calls = [call, ...asList(state.calls).slice(0, CALLS_REMEMBERED)];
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

function callOf(item: Fields, time: number | undefined): ToolCall | undefined {
  if (item.type === 'CommandExecution') return kit.toolCall('exec_command', item, time, item.id);
  if (item.type === 'McpToolCall') return kit.toolCall(item.tool, item.arguments, time, item.id);
  if (item.type !== 'FileChange') return undefined;
  return { ...kit.toolCall('apply_patch', {}, time, item.id), paths: Object.keys(asObject(item.changes)) };
}

// A script for the tool `exec` is recorded at once, and each call in it only when that call completes. So what a
// thread is running, or is asking permission for, can only be read from the script.

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
/** The argument is captured only where it is plain data. */
const CALL = new RegExp(String.raw`\btools\.(\w+)(?:\(((?:${STRING}|[^()"'\x60])*)\))?`, 'g');
const STRING_OR_BARE_KEY = new RegExp(String.raw`${STRING}|(\w+)(?=\s*:)`, 'g');
const TURN_BOUNDARY = /"type":"(task_started|task_complete|turn_aborted)"/;

/** Notes where a script begins, until it ends. The notes are cached, so they hold none of its text. */
function noteScript(payload: Fields, line: Line, { state }: Reading): void {
  if (!state.itemised || payload.type !== 'custom_tool_call' || payload.name !== 'exec') return;
  state.script = { offset: line.offset, call: payload.call_id };
}

/** Closes the open script if this line ends it. A call that was shown as pending, and never completed, ends too. */
function endOfScript(line: Line, { state }: Reading): Event[] {
  if (!state.script) return [];
  const { opening } = line;
  const isOutput = opening.includes('_call_output"') && line.includes(`"${asObject(state.script).call}"`);
  // A slow script gives a first output, and runs on.
  if (isOutput ? line.includes('"Script running') : !TURN_BOUNDARY.test(opening)) return [];
  const { call, writes } = asObject(state.pending);
  [state.script, state.pending] = [undefined, undefined];
  return call ? [kit.toolResult(call, '', writes === true)] : [];
}

/** The call that the open script has reached, unless an earlier reading gave it. For the end of a rollout. */
function pendingCall(path: string, { state, offset }: Reading): Event[] {
  const start = asObject(state.script).offset;
  const call = typeof start === 'number' ? unfinishedCall(path, start, offset) : undefined;
  if (!call || asObject(state.pending).signature === signatureOf(call)) return [];
  state.pending = { call: call.call, signature: signatureOf(call), writes: call.activity === 'writing' };
  return [call];
}

/** An item's events, without its call where that was already given as pending. */
function withoutPending(events: Event[], { state }: Reading): Event[] {
  const [call, result] = events;
  if (!state.pending || call?.type !== 'tool' || result?.type !== 'result') return events;
  const pending = asObject(state.pending);
  if (pending.signature !== signatureOf(call)) return events;
  state.pending = undefined;
  return [{ ...result, call: asText(pending.call) }];
}

/** Where it is not sure which of its calls a script has reached, this is the whole script. */
function unfinishedCall(path: string, from: number, until: number): ToolCall | undefined {
  const [record = {}, ...later] = kit.withLines(path, (file) =>
    Array.from(file.head(until, from), (line) =>
      line.offset === from || line.opening.includes('"item_completed"') ? line.record() : undefined,
    ),
  );
  const { input, call_id } = asObject(record.payload);
  const time = asTime(record.timestamp);
  const left = Array.from(asText(input)?.matchAll(CALL) ?? [], ([, name, text = '']) => {
    const argument = kit.parseJson(text.replace(STRING_OR_BARE_KEY, (found, key) => (key ? `"${key}"` : found)));
    return argument === undefined ? undefined : kit.toolCall(name, argument, time, call_id);
  });
  const whole = kit.toolCall('exec', { command: input }, time, call_id);
  if (left.length === 0) return whole;
  for (const completed of later) {
    const done = callOf(asObject(asObject(completed?.payload).item), time);
    const at = done ? left.findIndex((call) => call && signatureOf(call) === signatureOf(done)) : -1;
    if (at >= 0) left.splice(at, 1);
  }
  if (left.length === 0) return undefined;
  const [next] = left;
  return left.length === 1 && (next?.subject || next?.paths?.length) ? next : whole;
}

/** The same for a call in a script and for its item, whose paths are absolute. */
function signatureOf({ name, subject, paths = [] }: ToolCall): string {
  const names = paths.map((path) => basename(path)).sort();
  return kit
    .newHash()
    .update(JSON.stringify([name, subject, names]))
    .digest('hex');
}
