// The routes that answer as a command does. Each reads its query string as options, and renders a query's answer.

import { rename } from '../../actions/rename.ts';
import { markSeen } from '../../actions/seen.ts';
import { parseObject } from '../../kit/json.ts';
import { unique } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { redact } from '../../model/redact.ts';
import { EVERYTHING } from '../../model/selection.ts';
import { type JsonObject, LIST_ORDERS, type SessionView } from '../../model/view.ts';
import { blame } from '../../queries/blame.ts';
import { watchSessions } from '../../queries/changes.ts';
import { listSessions } from '../../queries/list.ts';
import { readLog } from '../../queries/log.ts';
import { readQuotas } from '../../queries/quotas.ts';
import { findOne, type Reader } from '../../queries/reader.ts';
import { resumeThroughAgentps } from '../../queries/resume.ts';
import { searchSessions } from '../../queries/search.ts';
import { FRESH_FOR } from '../../queries/shared-reader.ts';
import { inspect } from '../../queries/show.ts';
import { GROUPINGS, sumUsage } from '../../queries/usage.ts';
import { hitJson } from '../../view/hits.ts';
import { inspectionJson } from '../../view/inspection.ts';
import { changeJson, sessionJson } from '../../view/json.ts';
import { blameJson, logJson } from '../../view/log.ts';
import { quotaJson } from '../../view/quotas.ts';
import { shellLine } from '../../view/shell.ts';
import { usageJson } from '../../view/usage.ts';
import { choice, flag, text } from '../options.ts';
import { FILTERS, parseBlame, parseFile, parseSelection, toActOn } from '../selection.ts';
import { LIMIT, type Route, type RouteEntry, read, selectorOf, unwrap } from './requests.ts';
import { noteProblems, respond, servedText, streamOf } from './responses.ts';

/** A cost comes with what it leaves out or guesses at. */
function rowJson(session: SessionView): JsonObject {
  const { spent } = session;
  const doubts = spent && { unpriced_models: spent.unpricedModels, estimated_models: spent.estimatedModels };
  return { ...sessionJson(session), ...doubts };
}

const list: Route = async (context, reader) => {
  const typed = read(context, reader, { sort: choice('ORDER', '', LIST_ORDERS), cost: flag(''), ...LIMIT, ...FILTERS });
  const { limit, sort: order = reader.workspace.config.ui.sort } = typed.options;
  const { sessions } = unwrap(
    context,
    await listSessions(reader, { selection: parseSelection(typed), order, withCost: typed.options.cost }),
  );
  context.header('Agentps-Total', String(sessions.length));
  return respond(context, sessions.slice(0, limit).map(rowJson));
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
  const selector = toActOn(selectorOf(context, reader), reader.workspace);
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
    places: flag(''),
    archived: flag(''),
    ...LIMIT,
    ...FILTERS,
  });
  const { q = '', file, limit = Infinity, fuzzy, archived, places: byPlace } = typed.options;
  const request = {
    text: q,
    limit,
    fuzzy,
    byPlace,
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

const places: Route = async (context, reader) => {
  read(context, reader, {});
  const listing = await listSessions(reader, { selection: EVERYTHING, order: 'date', withStores: true });
  const { sessions, stores } = unwrap(context, listing);
  return respond(context, {
    stores: (stores ?? []).map(({ instance: { name, dir }, state, sessions }) => ({
      agent: name,
      dir,
      state,
      sessions,
    })),
    repos: unique(sessions.flatMap(({ repo, repoMissing }) => (repo && !repoMissing ? repo : []))),
  });
};

const seen: Route = async (context, reader) => {
  read(context, reader, {});
  const { session } = await findOne(reader, selectorOf(context, reader));
  markSeen(reader.workspace, session);
  reader.expire();
  return context.body(null, 204);
};

export const ROUTES: readonly RouteEntry[] = [
  ['GET', '/api/sessions', list],
  ['GET', '/api/sessions/:id', show],
  ['PUT', '/api/sessions/:id/name', name],
  ['PUT', '/api/sessions/:id/seen', seen],
  ['GET', '/api/search', search],
  ['GET', '/api/usage', usage],
  ['GET', '/api/log', log],
  ['GET', '/api/blame', blameRoute],
  ['GET', '/api/places', places],
  ['GET', '/api/events', events],
];
