// What Claude gives the command in its `statusLine` setting. Its quota and its context window are recorded nowhere else.
import type { Fields, StatusReport } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asNumber, asObject, asText } from '../../src/kit/index.ts';

const MINUTES_OF = { five_hour: 5 * 60, seven_day: 7 * 24 * 60 };

export function statusReport(input: Fields): StatusReport {
  const [context, limits] = [asObject(input.context_window), asObject(input.rate_limits)];
  const usage = asObject(context.current_usage);
  const inputs = [usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens];
  const windows = Object.entries(MINUTES_OF).flatMap(([name, minutes]) => {
    const { used_percentage, resets_at } = asObject(limits[name]);
    const [usedPercent, seconds] = [asNumber(used_percentage), asNumber(resets_at)];
    const resets = seconds ? seconds * kit.SECOND : kit.asTime(resets_at);
    return usedPercent === undefined ? [] : { name, minutes, usedPercent, resets };
  });
  return {
    session: asText(input.session_id),
    path: asText(input.transcript_path),
    model: asText(asObject(input.model).id),
    contextTokens: inputs.map(kit.asCount).reduce((a, b) => a + b) || undefined,
    contextWindow: kit.asCount(context.context_window_size) || undefined,
    costUsd: asNumber(asObject(input.cost).total_cost_usd),
    windows,
  };
}
