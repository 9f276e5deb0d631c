import type { Change } from '../inventory/changes.ts';
import { epochSeconds } from '../model/time.ts';
import { type JsonObject, rowJson } from './json.ts';

/** `time` is when the change was noticed, in epoch milliseconds. */
export function changeJson({ event, row, previousStatus }: Change, time = Date.now()): JsonObject {
  return { event, time: epochSeconds(time), previous_status: previousStatus, ...rowJson(row) };
}
