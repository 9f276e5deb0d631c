// The routes that stream a conversation: as steps, or as a document.

import { createHash, randomBytes } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { UsageError } from '../../model/errors.ts';
import { shortId } from '../../model/session.ts';
import { cleanStep, isMessage, type Step, subjectOf } from '../../model/steps.ts';
import type { JsonObject } from '../../model/view.ts';
import { readExport } from '../../queries/export.ts';
import { Follower } from '../../queries/follow.ts';
import { type Found, findOne } from '../../queries/reader.ts';
import { occursIn, parseQuery } from '../../queries/terms.ts';
import { diffOf } from '../../view/diff.ts';
import { exportLines } from '../../view/export.ts';
import { jsonText } from '../../view/json.ts';
import { stepJson } from '../../view/transcript.ts';
import { count, flag, text } from '../options.ts';
import { LIMIT, type Route, type RouteEntry, read, selectorOf, unwrap } from './requests.ts';
import { inChunks, JSON_TYPE, noteProblems, streamOf } from './responses.ts';

/** In milliseconds. */
const LONGEST_TURN = 20;

/** A pass over a long conversation takes seconds, and an answer to an agent must not wait for it. */
async function* stepsOf(found: Found): AsyncGenerator<Step> {
  let began = performance.now();
  for (const step of new Follower(found).newSteps()) {
    yield step;
    if (performance.now() - began < LONGEST_TURN) continue;
    await nextTurn();
    began = performance.now();
  }
}

const textOf = (step: Step): string => ('text' in step ? step.text : (step.type === 'tool' && subjectOf(step)) || '');

/** Found in a pass of its own, since holding the steps until the end is known would take memory without bound. */
async function offsetOfTail(found: Found, messages: number): Promise<number> {
  const starts: number[] = [];
  let count = 0;
  for await (const step of stepsOf(found)) {
    if (isMessage(step)) starts.push(count);
    count++;
  }
  return messages > starts.length ? 0 : (starts[starts.length - messages] ?? count);
}

/** As search prefers them for a snippet, the best last. */
const WORTH: readonly Step['type'][] = ['result', 'tool', 'reply', 'prompt'];
const STEPS_BEFORE_HIT = 10;

/** The first of the steps that have the most terms of a query. */
async function offsetOfHit(found: Found, query: string): Promise<number | undefined> {
  const terms = parseQuery(query).required;
  const scoreOf = (step: Step): number => {
    const count = terms.filter((term) => occursIn(term, textOf(step))).length;
    return count && count * WORTH.length + WORTH.indexOf(step.type);
  };
  let [best, at] = [{ score: 0, at: undefined as number | undefined }, 0];
  for await (const step of stepsOf(found)) {
    // A match within a secret must not tell of it.
    const score = scoreOf(step) > best.score ? scoreOf(cleanStep(step)) : 0;
    if (score > best.score) best = { score, at };
    at++;
  }
  return best.at;
}

/** Marks are made from text that is not redacted. With this, they cannot confirm a guess at a secret. */
const SALT = randomBytes(16);
const MARK_LENGTH = 12;

function annotationsOf(step: Step): JsonObject {
  return {
    call: ('call' in step && step.call) || null,
    diff: step.type === 'tool' ? diffOf(step) : null,
    turns: step.type === 'rewind' ? step.prompts : null,
  };
}

/** A step's mark covers all the steps up to it, so a client can tell whether what it has was rewritten since. */
async function* arrayPieces(
  steps: AsyncIterable<Step>,
  from: number,
  to: number,
  isAnnotated: boolean,
): AsyncGenerator<string> {
  const hash = createHash('sha256').update(SALT);
  const mark = (): string => hash.copy().digest('hex').slice(0, MARK_LENGTH);
  let at = 0;
  yield '[';
  for await (const step of steps) {
    if (at >= to) break;
    if (isAnnotated) hash.update(JSON.stringify(step));
    if (at >= from) {
      const annotations = isAnnotated ? { ...annotationsOf(step), mark: mark() } : {};
      yield (at > from ? ',' : '') + jsonText({ ...stepJson(step), ...annotations });
    }
    at++;
  }
  yield ']';
}

const TRANSCRIPT_OPTIONS = {
  tail: count(''),
  offset: count(''),
  find: text('WORDS', ''),
  annotated: flag(''),
  unless: text('STAMP', ''),
  ...LIMIT,
};

const transcript: Route = async (context, reader) => {
  const { tail, offset, find, annotated, unless, limit = Infinity } = read(context, reader, TRANSCRIPT_OPTIONS).options;
  if (tail !== undefined && offset !== undefined) throw new UsageError('tail and offset exclude each other: give one');
  if (offset === Infinity) throw new UsageError('offset takes a whole number');
  const found = await findOne(reader, selectorOf(context, reader));
  noteProblems(context, found.problems);
  const stamp = createHash('sha256').update(`${found.session.stamp}`).digest('hex').slice(0, MARK_LENGTH);
  context.header('Agentps-Stamp', stamp);
  if (stamp === unless) return context.body(null, 204);

  const hit = find === undefined ? undefined : await offsetOfHit(found, find);
  if (hit !== undefined) context.header('Agentps-Found', String(hit));
  const asked = async (): Promise<number> => (tail === undefined ? (offset ?? 0) : offsetOfTail(found, tail));
  const from = hit === undefined ? await asked() : Math.max(0, hit - STEPS_BEFORE_HIT);
  const body = await streamOf(context, inChunks(arrayPieces(stepsOf(found), from, from + limit, annotated)));
  return context.body(body, 200, { ...JSON_TYPE, 'Agentps-Offset': String(from) });
};

const exported: Route = async (context, reader) => {
  const { html } = read(context, reader, { html: flag('') }).options;
  const whole = unwrap(context, await readExport(reader, await findOne(reader, selectorOf(context, reader))));
  const { places, config } = reader.workspace;
  function* pieces(): Generator<string> {
    const options = { home: places.home, dateFormat: config.ui.date };
    for (const line of exportLines(whole, html ? 'html' : 'markdown', options)) yield `${line}\n`;
  }
  const name = `${whole.session.agent}-${shortId(whole.session.id ?? '')}`.replace(/[^\w-]/g, '_');
  return context.body(await streamOf(context, inChunks(pieces())), 200, {
    'Content-Type': `text/${html ? 'html' : 'markdown'}; charset=utf-8`,
    'Content-Disposition': `attachment; filename="${name}.${html ? 'html' : 'md'}"`,
  });
};

export const CONVERSATION_ROUTES: readonly RouteEntry[] = [
  ['GET', '/api/sessions/:id/transcript', transcript],
  ['GET', '/api/sessions/:id/export', exported],
];
