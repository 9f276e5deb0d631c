import {
  asCount,
  asList,
  asNumber,
  asObject,
  asText,
  asTime,
  type Event,
  type Fields,
  type Line,
  message,
  type Origin,
  type Reading,
  type Transcript,
  textOf,
  tokensFromTotalInput,
  unreadLines,
} from '../../src/kit/index.ts';
import { typedPrompt } from './records.ts';
import { endOfScript, noteScript, pendingCall, withoutPending } from './script.ts';
import { itemEvents, rawToolEvents } from './tools.ts';

/** Records that repeat others, or hold instructions, told by their first bytes. */
const REDUNDANT =
  /"type":"(world_state|task_complete|Reasoning|agent_reasoning|thread_settings_applied)"|"response_item","payload":\{"type":"(message|reasoning|additional_tools|agent_message)"/;

const COMMAND_ITEM = /"type":"CommandExecution","id":"([^"]+)"/;

export function* events({ path }: Transcript, reading: Reading): Generator<Event> {
  const { state } = reading;
  for (const line of unreadLines(path, reading)) {
    yield* endOfScript(line, reading);
    const record = isWorthParsing(line, reading) ? line.record() : undefined;
    if (!record) continue;
    // A sub-agent's file begins with a copy of its parent's conversation.
    if ((asNumber(record.ordinal) ?? Infinity) < (asNumber(state.ownFrom) ?? 0)) continue;
    const time = asTime(record.timestamp);
    const payload = asObject(record.payload);
    noteScript(payload, line, reading);
    yield* message('prompt', time, typedPrompt(record));
    if (record.type === 'session_meta') yield* metaEvents(payload, reading);
    else if (record.type === 'turn_context') yield contextFacts(payload, reading);
    else if (record.type === 'compacted') yield { type: 'compaction', time };
    else if (record.type === 'token_usage_record') yield* recordedUsage(payload, time, reading);
    else if (record.type === 'event_msg') yield* noticeEvents(payload, time, reading);
    else if (record.type === 'response_item') yield* rawToolEvents(payload, time, reading);
    // 0.20 has no envelope.
    else if (record.role === 'assistant') yield* message('reply', time, textOf(record.content));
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
  return [
    {
      type: 'facts',
      facts: { version: asText(meta.cli_version), origin: originOf(meta), began: asTime(meta.timestamp) },
    },
  ];
}

function contextFacts(turn: Fields, { state }: Reading): Event {
  state.model = asText(turn.model) ?? state.model;
  const parts = [turn.approval_policy, asObject(turn.sandbox_policy).type].flatMap((part) => asText(part) ?? []);
  return { type: 'facts', facts: { permissionMode: asText(parts.join(', ')) } };
}

function usageEvent(request: string, usage: Fields, model: unknown, time: number | undefined): Event {
  const { input_tokens, output_tokens, cached_input_tokens, cache_write_input_tokens } = usage;
  const tokens = tokensFromTotalInput(
    input_tokens,
    asCount(output_tokens),
    cached_input_tokens,
    cache_write_input_tokens,
  );
  return { type: 'usage', time, request, model: asText(model), tokens };
}

function recordedUsage({ response_id, usage, model }: Fields, time: number | undefined, { state }: Reading): Event[] {
  state.hasUsageRecords = true;
  const request = asText(response_id) ?? `${state.family} ${time}`;
  return [usageEvent(request, asObject(usage), model ?? state.model, time)];
}

function* noticeEvents(payload: Fields, time: number | undefined, reading: Reading): Generator<Event> {
  if (payload.type === 'agent_message') yield* message('reply', time, asText(payload.message));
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
