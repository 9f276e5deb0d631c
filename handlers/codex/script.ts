// A script for the tool `exec` is recorded at once, and each call in it only when that call completes. So what a
// thread is running, or is asking permission for, can only be read from the script.
import { basename } from 'node:path';
import {
  asObject,
  asText,
  asTime,
  type Event,
  type Fields,
  type Line,
  newHash,
  parseJson,
  type Reading,
  type ToolCall,
  toolCall,
  withLines,
} from '../../src/kit/index.ts';
import { callOf } from './tools.ts';

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
/** The argument is captured only where it is plain data. */
const CALL = new RegExp(String.raw`\btools\.(\w+)(?:\(((?:${STRING}|[^()"'\x60])*)\))?`, 'g');
const STRING_OR_BARE_KEY = new RegExp(String.raw`${STRING}|(\w+)(?=\s*:)`, 'g');
const TURN_MARK = /"type":"(task_started|task_complete|turn_aborted)"/;

/** Notes where a script begins, until it ends. The notes are cached, so they hold none of its text. */
export function noteScript(payload: Fields, line: Line, { state }: Reading): void {
  if (!state.itemised || payload.type !== 'custom_tool_call' || payload.name !== 'exec') return;
  state.script = { offset: line.offset, call: payload.call_id };
}

/** Closes the open script if this line ends it. A call that was shown as pending, and never completed, ends too. */
export function endOfScript(line: Line, { state }: Reading): Event[] {
  if (!state.script) return [];
  const { opening } = line;
  const isOutput = opening.includes('_call_output"') && line.includes(`"${asObject(state.script).call}"`);
  // A slow script gives a first output, and runs on.
  if (isOutput ? line.includes('"Script running') : !TURN_MARK.test(opening)) return [];
  const { call, writes } = asObject(state.pending);
  [state.script, state.pending] = [undefined, undefined];
  return call ? [{ type: 'result', call: asText(call), text: '', failed: writes === true }] : [];
}

/** The call that the open script has reached, unless an earlier reading gave it. For the end of a rollout. */
export function pendingCall(path: string, { state, offset }: Reading): Event[] {
  const start = asObject(state.script).offset;
  const call = typeof start === 'number' ? unfinishedCall(path, start, offset) : undefined;
  if (!call || asObject(state.pending).signature === signatureOf(call)) return [];
  state.pending = { call: call.call, signature: signatureOf(call), writes: call.activity === 'writing' };
  return [call];
}

/** An item's events, without its call where that was already given as pending. */
export function withoutPending(events: Event[], { state }: Reading): Event[] {
  const [call, result] = events;
  if (!state.pending || call?.type !== 'tool' || result?.type !== 'result') return events;
  const pending = asObject(state.pending);
  if (pending.signature !== signatureOf(call)) return events;
  state.pending = undefined;
  return [{ ...result, call: asText(pending.call) }];
}

/** Where it is not sure which of its calls a script has reached, this is the whole script. */
function unfinishedCall(path: string, from: number, until: number): ToolCall | undefined {
  const [record = {}, ...later] = withLines(path, (file) =>
    Array.from(file.head(until, from), (line) =>
      line.offset === from || line.opening.includes('"item_completed"') ? line.record() : undefined,
    ),
  );
  const { input, call_id } = asObject(record.payload);
  const time = asTime(record.timestamp);
  const left = Array.from(asText(input)?.matchAll(CALL) ?? [], ([, name, text = '']) => {
    const argument = parseJson(text.replace(STRING_OR_BARE_KEY, (found, key) => (key ? `"${key}"` : found)));
    return argument === undefined ? undefined : toolCall(name, argument, time, call_id);
  });
  const whole = toolCall('exec', { command: input }, time, call_id);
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
  return newHash()
    .update(JSON.stringify([name, subject, names]))
    .digest('hex');
}
