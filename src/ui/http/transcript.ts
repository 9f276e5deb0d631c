import { isMessage, type Step } from '../../inventory/conversation.ts';
import type { Row } from '../../inventory/row.ts';
import { UsageError } from '../../model/errors.ts';
import { Follower } from '../../queries/follow.ts';
import { jsonText } from '../../view/json.ts';
import { stepJson } from '../../view/transcript.ts';
import { idOf, oneRow, queryOf, type Route } from './backend.ts';
import { JSON_TYPE, streamOf } from './responses.ts';

const CHUNK = 64 * 1024;

const stepsOf = (row: Row): Iterable<Step> => new Follower(row).newSteps();

/** Found in a pass of its own, since holding the steps until the end is known would take memory without bound. */
function offsetOfTail(row: Row, messages: number): number {
  const starts: number[] = [];
  let count = 0;
  for (const step of stepsOf(row)) {
    if (isMessage(step)) starts.push(count);
    count++;
  }
  return messages > starts.length ? 0 : (starts[starts.length - messages] ?? count);
}

function* arrayChunks(steps: Iterable<Step>, from: number, to: number): Generator<string> {
  let [text, at] = ['[', 0];
  for (const step of steps) {
    if (at >= to) break;
    if (at >= from) text += (at > from ? ',' : '') + jsonText(stepJson(step));
    at++;
    if (text.length < CHUNK) continue;
    yield text;
    text = '';
  }
  yield `${text}]`;
}

export const readTranscript: Route = async (context, { parse, inventory }) => {
  const options = parse.options(queryOf(context), ['tail', 'offset', 'limit']);
  const [tail, offset, limit] = [options.count('tail'), options.count('offset'), options.count('limit') ?? Infinity];
  if (tail !== undefined && offset !== undefined) throw new UsageError('tail and offset exclude each other: give one');
  if (offset === Infinity) throw new UsageError('offset takes a whole number');
  const row = oneRow(context, await inventory.current(), parse.selector(idOf(context)));
  const from = tail === undefined ? (offset ?? 0) : offsetOfTail(row, tail);
  const body = await streamOf(context, arrayChunks(stepsOf(row), from, from + limit));
  return context.body(body, 200, { ...JSON_TYPE, 'Agentps-Offset': String(from) });
};
