import type { Change } from '../inventory/changes.ts';
import { pidsOf } from '../inventory/row.ts';
import type { Variables } from '../kit/handler.ts';
import { epochSeconds } from '../model/time.ts';
import { type JsonObject, rowJson } from './json.ts';

/** `time` is when the change was noticed, in epoch milliseconds. */
export function changeJson({ event, row, previous }: Change, time = Date.now()): JsonObject {
  return {
    event,
    time: epochSeconds(time),
    previous_status: previous?.live?.status ?? null,
    // Nothing else tells which agent has ended, if it had no session.
    previous_pids: previous ? pidsOf(previous) : [],
    ...rowJson(row),
  };
}

/** Each key as AGENTPS_KEY. Null is empty, a list is separated by spaces, and no variable can hold a NUL. */
export function changeVariables(change: JsonObject): Variables {
  return Object.fromEntries(
    Object.entries(change).map(([key, value]) => [
      `AGENTPS_${key.toUpperCase()}`,
      [value].flat().join(' ').replaceAll('\0', ''),
    ]),
  );
}
