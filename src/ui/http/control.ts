// The routes of `serve --control`: they read an agent's pane, and type into it.

import type { Context } from 'hono';
import { answer } from '../../actions/answer.ts';
import { Once } from '../../actions/once.ts';
import { LONGEST_PROMPT, send } from '../../actions/send.ts';
import { asObject, asText, type Fields, parseObject } from '../../kit/json.ts';
import { UsageError } from '../../model/errors.ts';
import type { Outcome } from '../../model/plan.ts';
import { parseReply } from '../../model/question.ts';
import type { Selector } from '../../model/selection.ts';
import { abridge, cleanText } from '../../model/text.ts';
import { findOne } from '../../queries/reader.ts';
import { screenOf } from '../../queries/screen.ts';
import type { SharedReader } from '../../queries/shared-reader.ts';
import { jsonText, sessionJson } from '../../view/json.ts';
import { outcomeJson, targetName } from '../../view/plans.ts';
import { namedSession, toActOn } from '../selection.ts';
import { type Route, type RouteEntry, read, selectorOf } from './requests.ts';
import { refuse, respond } from './responses.ts';

/** JSON can take six bytes for one. */
const LARGEST_SEND = 6 * LONGEST_PROMPT + 4096;
const LONGEST_LOGGED = 500;

/** The one session that a request names, and its body. Any key but those `known` is refused. */
async function readOrder(
  context: Context,
  reader: SharedReader,
  known: readonly string[],
): Promise<{ selector: Selector; body: Fields }> {
  read(context, reader, {});
  const selector = toActOn(namedSession(context.req.param('id') ?? '', reader.workspace), reader.workspace);
  const body = parseObject(await context.req.text());
  const unknown = Object.keys(body).find((key) => !known.includes(key));
  if (unknown !== undefined) throw new UsageError(`there is no key "${unknown}": the body takes ${known.join(', ')}`);
  return { selector, body };
}

const refusalIn = ({ failed, skipped }: Outcome): Outcome['failed'][number] | undefined => failed[0] ?? skipped[0];

function respondWithOutcome(context: Context, outcome: Outcome): Response {
  const [json, refusal] = [outcomeJson(outcome, false), refusalIn(outcome)];
  if (!refusal) return respond(context, json);
  const { agent, code, reason } = refusal;
  const error = agent === null || code === 'error' ? reason : `the session ${reason}`;
  return respond(context, { ...json, error, code, candidates: null }, code === 'not_found' ? 404 : 409);
}

/** `2026-01-31T09:00:00.000Z answer yes claude 3f9c1a2b done "npm test"` */
function logLine(deed: string, selector: Selector, outcome: Outcome, text: string): string {
  const refusal = refusalIn(outcome);
  const target = refusal ?? outcome.done[0];
  const session = target?.agent ? `${target.agent} ${targetName(target)}` : selector.typed;
  const shown = jsonText(abridge(text, LONGEST_LOGGED));
  return `${new Date().toISOString()} ${deed} ${session} ${refusal?.code ?? 'done'} ${shown}`;
}

const screen: Route = async (context, reader) => {
  read(context, reader, {});
  const { row, session } = await findOne(reader, selectorOf(context, reader));
  return respond(context, { ...sessionJson(session), screen: (await screenOf(row)).join('\n') });
};

/** `log` is given a line for each answer and prompt, whether or not it was typed. */
export function controlRoutes(reader: SharedReader, isOn: boolean, log: (line: string) => void): RouteEntry[] {
  const once = new Once(reader.workspace.places);

  const answerRoute: Route = async (context) => {
    const { selector, body } = await readOrder(context, reader, ['answer', 'expect']);
    const [given, expect] = [
      typeof body.answer === 'number' ? String(body.answer) : asText(body.answer),
      asText(body.expect),
    ];
    if (!given || !expect)
      throw new UsageError('send {"answer": "yes", "expect": "…"}, with the id of the question that is meant');
    const reply = parseReply(given);
    const outcome = await answer(reader.workspace, selector, { reply, expect });
    const asked = asText(asObject(outcome.planned[0]?.extra?.question).text);
    log(logLine(`answer ${reply}`, selector, outcome, asked ?? `question ${expect}`));
    reader.expire();
    return respondWithOutcome(context, outcome);
  };

  const sendRoute: Route = async (context) => {
    const { selector, body } = await readOrder(context, reader, ['text', 'interrupt', 'request_id']);
    const { text = null, interrupt = false, request_id: id = null } = body;
    if (typeof interrupt !== 'boolean') throw new UsageError('interrupt takes true or false');
    if ((text !== null && typeof text !== 'string') || (text === null && !interrupt))
      throw new UsageError('send {"text": "…"}, or {"interrupt": true}, or both');
    if (id !== null && !asText(id)) throw new UsageError('request_id takes text that is not empty');
    const work = async (): Promise<Outcome> => {
      const request = { text, interrupt, withoutRaw: 'type it in its terminal' };
      const { outcome } = await send(reader.workspace, selector, request);
      log(logLine(interrupt ? 'interrupt' : 'send', selector, outcome, cleanText(request.text ?? '')));
      reader.expire();
      return outcome;
    };
    const whole = JSON.stringify([selector.typed, text, interrupt]);
    return respondWithOutcome(context, await (id === null ? work() : once.run(String(id), whole, work)));
  };

  const off: Route = () => refuse(403, 'this server only shows sessions: start it with "agentps serve --control"');
  return [
    ['POST', '/api/sessions/:id/answer', isOn ? answerRoute : off],
    ['POST', '/api/sessions/:id/send', isOn ? sendRoute : off, LARGEST_SEND],
    ['GET', '/api/sessions/:id/screen', isOn ? screen : off],
  ];
}
