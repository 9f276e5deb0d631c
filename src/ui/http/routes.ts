// The routes of the API. Each reads its query string as the command line reads options, and renders a query's answer.

import type { Context } from 'hono';
import { rename } from '../../actions/rename.ts';
import type { Workspace } from '../../config/workspace.ts';
import { parseObject } from '../../kit/json.ts';
import { UsageError } from '../../model/errors.ts';
import { redact } from '../../model/redact.ts';
import { EVERYTHING, NotFound, type Selector } from '../../model/selection.ts';
import { isMessage, type Step } from '../../model/steps.ts';
import { LIST_ORDERS } from '../../model/view.ts';
import { blame } from '../../queries/blame.ts';
import { watchSessions } from '../../queries/changes.ts';
import { Follower } from '../../queries/follow.ts';
import { listSessions } from '../../queries/list.ts';
import { readLog } from '../../queries/log.ts';
import { readQuotas } from '../../queries/quotas.ts';
import { type Answer, type Found, findOne, type Reader } from '../../queries/reader.ts';
import { resumeThroughAgentps } from '../../queries/resume.ts';
import { searchSessions } from '../../queries/search.ts';
import { FRESH_FOR, type SharedReader } from '../../queries/shared-reader.ts';
import { inspect } from '../../queries/show.ts';
import { GROUPINGS, sumUsage } from '../../queries/usage.ts';
import { hitJson } from '../../view/hits.ts';
import { inspectionJson } from '../../view/inspection.ts';
import { changeJson, jsonText, sessionJson } from '../../view/json.ts';
import { blameJson, logJson } from '../../view/log.ts';
import { quotaJson } from '../../view/quotas.ts';
import { shellLine } from '../../view/shell.ts';
import { stepJson } from '../../view/transcript.ts';
import { usageJson } from '../../view/usage.ts';
import { choice, count, flag, type Options, readOptions, text, type Values } from '../options.ts';
import { checkPrefixes, FILTERS, parseBlame, parseFile, parseSelection, parseSelector } from '../selection.ts';
import { JSON_TYPE, noteProblems, respond, servedText, streamOf } from './responses.ts';

type Route = (context: Context, reader: SharedReader) => Promise<Response>;

const SWITCH: Readonly<Record<string, boolean>> = { '': true, 1: true, true: true, 0: false, false: false };
const LIMIT = { limit: count('') };

/** Refuses any parameter but these. A route that takes the filters also takes each `selector` as a word. */
function read<Declared extends Options>(
  { req }: Context,
  { workspace }: Reader,
  declared: Declared,
): { words: string[]; options: Values<Declared>; workspace: Workspace } {
  const query = new URL(req.url).searchParams;
  const known = [...Object.keys(declared), ...('agent' in declared ? ['selector'] : [])];
  const given: Record<string, unknown> = {};
  for (const [name, value] of query) {
    if (!known.includes(name))
      throw new UsageError(`there is no parameter "${name}": this route takes ${known.join(', ') || 'none'}`);
    const isFlag = name in declared && !declared[name]?.value;
    if (isFlag && !Object.hasOwn(SWITCH, value)) throw new UsageError(`${name} takes true or false, not "${value}"`);
    given[name] = isFlag ? SWITCH[value] : name in given ? query.getAll(name) : value;
  }
  return { words: query.getAll('selector'), options: readOptions(declared, given), workspace };
}

/** Also tells the client what could not be read, since that may be why a session is missing. */
function unwrap<T>(context: Context, { value, problems, unmatched: [unmatched] }: Answer<T>): T {
  if (unmatched) throw new NotFound(unmatched, problems);
  noteProblems(context, problems);
  return value;
}

const selectorOf = ({ req }: Context, { workspace }: Reader): Selector =>
  parseSelector(req.param('id') ?? '', workspace);

const list: Route = async (context, reader) => {
  const typed = read(context, reader, { sort: choice('ORDER', '', LIST_ORDERS), cost: flag(''), ...LIMIT, ...FILTERS });
  const { limit, sort: order = reader.workspace.config.ui.sort } = typed.options;
  const { sessions } = unwrap(
    context,
    await listSessions(reader, { selection: parseSelection(typed), order, withCost: typed.options.cost }),
  );
  context.header('Agentps-Total', String(sessions.length));
  return respond(context, sessions.slice(0, limit).map(sessionJson));
};

const show: Route = async (context, reader) => {
  read(context, reader, {});
  const found = await findOne(reader, selectorOf(context, reader));
  const inspection = unwrap(context, await inspect(reader, found));
  // An instance's variables may hold a key. Redacted, the command would not work, so agentps stands in for it.
  const line = inspection.resume ? shellLine(inspection.resume) : '';
  const resume = redact(line) === line ? inspection.resume : resumeThroughAgentps(reader.workspace, found);
  return respond(context, inspectionJson({ ...inspection, resume }));
};

const name: Route = async (context, reader) => {
  read(context, reader, {});
  const selector = selectorOf(context, reader);
  checkPrefixes([selector]);
  const { name: given } = parseObject(await context.req.text());
  if (typeof given !== 'string') throw new UsageError('send {"name": "…"}, with an empty name to reset it');
  const session = await rename(reader.workspace, await findOne(reader, selector), given);
  reader.expire();
  return respond(context, sessionJson(session));
};

const search: Route = async (context, reader) => {
  const typed = read(context, reader, {
    q: text('WORDS', ''),
    file: text('PATH', ''),
    fuzzy: flag(''),
    archived: flag(''),
    ...LIMIT,
    ...FILTERS,
  });
  const { q = '', file, limit = Infinity, fuzzy, archived } = typed.options;
  const request = {
    text: q,
    limit,
    fuzzy,
    archived,
    file: file === undefined ? undefined : parseFile(file, reader.workspace),
    selection: parseSelection(typed),
  };
  const { hits, total, loosened } = unwrap(context, await searchSessions(reader, request));
  if (loosened) context.header('Agentps-Loosened', encodeURIComponent(loosened));
  context.header('Agentps-Total', String(total));
  return respond(
    context,
    hits.map((hit) => ({ ...hitJson(hit), snippet_parts: hit.snippets.map(({ parts }) => parts) })),
  );
};

const usage: Route = async (context, reader) => {
  const typed = read(context, reader, {
    by: choice('GROUP', '', GROUPINGS),
    limits: flag(''),
    all: flag(''),
    ...FILTERS,
  });
  const [{ by = 'day', limits, all }, selection] = [typed.options, parseSelection(typed)];
  if (limits) return respond(context, unwrap(context, await readQuotas(reader, selection)).map(quotaJson));
  return respond(context, usageJson(unwrap(context, await sumUsage(reader, { selection, by, withDeleted: all }))));
};

const log: Route = async (context, reader) => {
  const entries = unwrap(context, await readLog(reader, parseSelection(read(context, reader, FILTERS))));
  return respond(context, entries.map(logJson));
};

const blameRoute: Route = async (context, reader) => {
  const typed = read(context, reader, { file: text('PATH', ''), commit: text('HASH', ''), ...FILTERS });
  const { file, commit } = typed.options;
  const { blamed, whyNone } = unwrap(context, await blame(reader, parseBlame(file ?? commit ?? '', typed)));
  if (whyNone) noteProblems(context, [{ agent: null, message: whyNone, incomplete: false }]);
  return respond(context, blamed.map(blameJson));
};

/** A comment, to a reader of server-sent events. */
const NOTHING_NEW = ':\n\n';

/** Each listener compares for itself, so one that falls behind gets fewer events, and none are queued for it. */
async function* eventChunks(reader: Reader): AsyncGenerator<string> {
  for await (const { value } of watchSessions(reader, EVERYTHING, { delay: FRESH_FOR, initial: false })) {
    yield value.map((change) => `data: ${servedText(changeJson(change))}\n\n`).join('') || NOTHING_NEW;
  }
}

const events: Route = async (context, reader) => {
  read(context, reader, {});
  return context.body(await streamOf(context, eventChunks(reader)), 200, { 'Content-Type': 'text/event-stream' });
};

const CHUNK = 64 * 1024;

const stepsOf = (found: Found): Iterable<Step> => new Follower(found).newSteps();

/** Found in a pass of its own, since holding the steps until the end is known would take memory without bound. */
function offsetOfTail(found: Found, messages: number): number {
  const starts: number[] = [];
  let count = 0;
  for (const step of stepsOf(found)) {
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

const transcript: Route = async (context, reader) => {
  const {
    tail,
    offset,
    limit = Infinity,
  } = read(context, reader, { tail: count(''), offset: count(''), ...LIMIT }).options;
  if (tail !== undefined && offset !== undefined) throw new UsageError('tail and offset exclude each other: give one');
  if (offset === Infinity) throw new UsageError('offset takes a whole number');
  const found = await findOne(reader, selectorOf(context, reader));
  noteProblems(context, found.problems);
  const from = tail === undefined ? (offset ?? 0) : offsetOfTail(found, tail);
  const body = await streamOf(context, arrayChunks(stepsOf(found), from, from + limit));
  return context.body(body, 200, { ...JSON_TYPE, 'Agentps-Offset': String(from) });
};

export const ROUTES: readonly [method: string, path: string, route: Route][] = [
  ['GET', '/api/sessions', list],
  ['GET', '/api/sessions/:id', show],
  ['GET', '/api/sessions/:id/transcript', transcript],
  ['PUT', '/api/sessions/:id/name', name],
  ['GET', '/api/search', search],
  ['GET', '/api/usage', usage],
  ['GET', '/api/log', log],
  ['GET', '/api/blame', blameRoute],
  ['GET', '/api/events', events],
];
