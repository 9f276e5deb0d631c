// Finds the calls that a thread has made and not finished.
// A script for the tool `exec` is recorded at once, and each call in it only when that call completes. So what a
// thread is running, or is asking permission for, can only be read from the script.

import { basename } from 'node:path';
import type { Event, Fields, Line, Reading, ToolCall } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asText, asTime } from '../../src/kit/index.ts';

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
/** The argument is captured only where it is plain data. */
const CALL = new RegExp(String.raw`\btools\.(\w+)(?:\(((?:${STRING}|[^()"'\x60])*)\))?`, 'g');
const STRING_OR_BARE_KEY = new RegExp(String.raw`${STRING}|(\w+)(?=\s*:)`, 'g');
/** A slow script gives a first output, and runs on. */
const STILL_RUNNING = '"Script running';
const TURN_BOUNDARY = /"type":"(task_started|task_complete|turn_aborted)"/;

/** The call that an item completes. */
export function callOf(item: Fields, time: number | undefined): ToolCall | undefined {
  if (item.type === 'CommandExecution') return kit.toolCall('exec_command', item, time, item.id);
  if (item.type === 'McpToolCall') return kit.toolCall(item.tool, item.arguments, time, item.id);
  if (item.type !== 'FileChange') return undefined;
  const changes = asObject(item.changes);
  const edits = Object.values(changes).map((change) => {
    const { type, content, unified_diff } = asObject(change);
    const [patch, text = ''] = [kit.asText(unified_diff), kit.asText(content)];
    return patch ? { patch } : type === 'delete' ? { before: text, after: '' } : { before: '', after: text };
  });
  return { ...kit.toolCall('apply_patch', {}, time, item.id), paths: Object.keys(changes), edits };
}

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
  if (isOutput ? line.includes(STILL_RUNNING) : !TURN_BOUNDARY.test(opening)) return [];
  const { call, writes } = asObject(state.pending);
  [state.script, state.pending] = [undefined, undefined];
  return call ? [kit.toolResult(call, '', writes === true)] : [];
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
  const { whole, left } = readScript(path, from, until);
  if (left.length === 0) return undefined;
  const [next] = left;
  return left.length === 1 && (next?.subject || next?.paths?.length) ? next : whole;
}

/** The script on the line at `from`, and its calls that have not completed. One that is not plain data is undefined. */
function readScript(path: string, from: number, until: number): { whole: ToolCall; left: (ToolCall | undefined)[] } {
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
  if (left.length === 0) return { whole, left: [undefined] };
  for (const completed of later) {
    const done = callOf(asObject(asObject(completed?.payload).item), time);
    const at = done ? left.findIndex((call) => call && signatureOf(call) === signatureOf(done)) : -1;
    if (at >= 0) left.splice(at, 1);
  }
  return { whole, left };
}

/** Each call of the open turn that has no result, a script's too. The thread may be asking about any of them. */
export function openCalls(path: string): ToolCall[] {
  return kit.withLines(path, (file) => {
    const answered = new Set<unknown>();
    const calls: ToolCall[] = [];
    for (const line of file.tail()) {
      if (TURN_BOUNDARY.test(line.opening)) break;
      const record = /_call(_output)?"/.test(line.opening) ? line.record() : undefined;
      const { type, name, call_id, arguments: fields, input = fields } = asObject(record?.payload);
      if (asText(type)?.endsWith('_output') && !line.includes(STILL_RUNNING)) answered.add(call_id);
      if (!name || answered.has(call_id)) continue;
      if (name === 'exec')
        calls.unshift(...readScript(path, line.offset, file.size).left.flatMap((call) => call ?? []));
      else calls.unshift(kit.toolCall(name, input, asTime(record?.timestamp), call_id));
    }
    return calls.filter(({ activity }) => activity !== 'delegating');
  });
}

/** The same for a call in a script and for its item, whose paths are absolute. */
function signatureOf({ name, subject, paths = [] }: ToolCall): string {
  const names = paths.map((path) => basename(path)).sort();
  return kit
    .newHash()
    .update(JSON.stringify([name, subject, names]))
    .digest('hex');
}
