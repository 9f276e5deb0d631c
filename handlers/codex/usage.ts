// Reads what a thread's requests have used, and how much of the account's allowances is gone.
import type { Event, Fields, Reading, Usage } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asCount, asNumber, asObject, asText, SECOND } from '../../src/kit/index.ts';
import { firstAncestor } from './store.ts';

/** Notes who serves the requests that follow, and how. Settings that name no tier have the standard one. */
export function noteSettings(settings: Fields, { state }: Reading): void {
  const { model, model_provider, model_provider_id = model_provider, service_tier } = settings;
  state.model = asText(model) ?? state.model;
  // `--oss` meant Ollama, before it could mean another local server.
  state.provider = model_provider_id === 'oss' ? 'ollama' : (asText(model_provider_id) ?? state.provider);
  // What Codex calls Fast mode is the API's priority tier.
  state.tier = service_tier === 'fast' ? 'priority' : kit.asTier(service_tier);
}

function usageEvent(request: string, usage: Fields, time: number | undefined, { state }: Reading): Usage {
  const { input_tokens, cached_input_tokens, cache_write_input_tokens } = usage;
  const output = asCount(usage.output_tokens);
  return {
    type: 'usage',
    time,
    request,
    copy: state.copiedAt !== undefined,
    model: asText(state.model),
    provider: asText(state.provider),
    tier: kit.asTier(state.tier),
    tokens: kit.tokensFromTotalInput(input_tokens, output, cached_input_tokens, cache_write_input_tokens),
  };
}

export function recordedUsage(record: Fields, time: number | undefined, reading: Reading): Event {
  reading.state.hasUsageRecords = true;
  const request = asText(record.response_id) ?? `${reading.state.family} ${time}`;
  const usage = usageEvent(request, asObject(record.usage), time, reading);
  return { ...usage, model: asText(record.model) ?? usage.model };
}

const COUNTS = ['input_tokens', 'cached_input_tokens', 'output_tokens', 'reasoning_output_tokens'];

/**
 * Before 0.155 there are only running counts. They are repeated at will, and copied into forks and sub-agents, so a
 * request is known by its figures among the threads of one family.
 */
export function countedUsage(info: Fields, time: number | undefined, path: string, reading: Reading): Event[] {
  const { state } = reading;
  const last = asObject(info.last_token_usage);
  // After a compaction, a count has only the new size.
  if (state.itemised || state.hasUsageRecords || !(last.input_tokens || last.output_tokens)) return [];
  const counts = [asObject(info.total_token_usage), last].flatMap((count) => COUNTS.map((key) => asCount(count[key])));
  if (counts.join(' ') === state.lastCount) return [];
  state.lastCount = counts.join(' ');
  if (state.mayHaveAncestors) state.family = firstAncestor(asText(state.family) ?? '', path);
  state.mayHaveAncestors = false;
  return [usageEvent(`${state.family} ${state.lastCount}`, last, time, reading)];
}

const MAIN_QUOTA = 'codex';

export function limitsOf(limits: Fields, time: number | undefined): Event[] {
  const windows = ['primary', 'secondary'].flatMap((name) => {
    const { used_percent, window_minutes, resets_at, resets_in_seconds } = asObject(limits[name]);
    const [usedPercent, at, left] = [used_percent, resets_at, resets_in_seconds].map(asNumber);
    // Early versions say how long is left.
    const resets = at ? at * SECOND : time && left !== undefined ? time + left * SECOND : undefined;
    return usedPercent === undefined ? [] : { name, usedPercent, minutes: asNumber(window_minutes), resets };
  });
  const quota = limits.limit_id === MAIN_QUOTA ? undefined : asText(limits.limit_id);
  return windows.length > 0 ? [{ type: 'limits', time, quota, windows }] : [];
}
