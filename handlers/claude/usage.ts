// Reads what requests used, and what Claude says that they cost.

import type { Bill, Fields, Reading, Tokens, Usage } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asCount, asNumber, asObject, asObjects, asText, asTokens } from '../../src/kit/index.ts';

/** API errors are recorded as replies from the model `<synthetic>`. */
export function modelOf(record: Fields): string | undefined {
  const model = record.type === 'assistant' ? asText(asObject(record.message).model) : undefined;
  return model === '<synthetic>' ? undefined : model;
}

/** Outside a repository the branch is recorded as HEAD. */
export function branchOf(record: Fields): string | undefined {
  return record.gitBranch === 'HEAD' ? undefined : asText(record.gitBranch);
}

const tokensIn = (usage: Fields): Tokens =>
  asTokens(usage.input_tokens, usage.output_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens);

/** Passes that the server made within a request, and left out of that request's own counts. */
const isBilledApart = ({ type }: Fields): boolean => type === 'advisor_message' || type === 'compaction';

/** The size of the conversation at a reply. Where the server made several passes, the counts are their sum. */
export function contextOf(record: Fields): number {
  const usage = asObject(asObject(record.message).usage);
  const lastPass = asObjects(usage.iterations).findLast((pass) => !isBilledApart(pass));
  const { input, cacheRead, cacheWrite } = tokensIn(lastPass ?? usage);
  return input + cacheRead + cacheWrite;
}

type Request = Omit<Usage, 'type' | 'tokens'>;

function usageEvents(usage: Fields, request: Request): Usage[] {
  const eventOf = (counts: Fields, about: Request): Usage => ({
    type: 'usage',
    ...about,
    tokens: tokensIn(counts),
    cacheWriteHour: asCount(asObject(counts.cache_creation).ephemeral_1h_input_tokens),
  });
  const apart = asObjects(usage.iterations)
    .filter(isBilledApart)
    .map((pass, at) => {
      const model = asText(pass.model) ?? request.model;
      return eventOf(pass, { ...request, request: `${request.request} ${at}`, model, costUsd: undefined });
    });
  return [...apart, eventOf(usage, { ...request, tier: kit.asTier(usage.speed) ?? kit.asTier(usage.service_tier) })];
}

/** Each block of a reply is a line of its own that repeats the usage. The last has the full count. */
export function replyUsage(record: Fields, time: number | undefined, copy: boolean, reading: Reading): Usage[] {
  const { usage, model } = asObject(record.message);
  const request = usage && model !== '<synthetic>' ? requestOf(record, reading) : undefined;
  if (!request) return [];
  // Only versions before 1.0.9 put a cost on each reply.
  const about = { model: asText(model), branch: branchOf(record), costUsd: asNumber(record.costUSD) };
  return usageEvents(asObject(usage), { time, request, copy, ...about });
}

/** Notes that the model was given something since its last reply. */
export function noteInput(kind: 'prompt' | 'result', { state }: Reading): void {
  if (state.reply && state.input !== 'prompt') state.input = kind;
}

/** An id that is long enough to be random, or has the form of Anthropic's own. */
const OWN_ID = /^msg_|.{20}/;

/** A relay may give no request id, and one message id to every reply. Those are told apart by their first lines. */
function requestOf(record: Fields, { state }: Reading): string | undefined {
  const [id, line] = [asText(asObject(record.message).id), asText(record.uuid)];
  const requestId = asText(record.requestId);
  if (!id || requestId) return id ? `${id} ${requestId}` : line;

  const [last, size] = [asObject(state.reply), contextOf(record)];
  // A tool can run while its reply is still coming, so a result alone does not end a reply.
  const hasGrown = asCount(last.size) > 0 && last.size !== size;
  const isAnswer = state.input === 'prompt' || (state.input === 'result' && (hasGrown || !OWN_ID.test(id)));
  const isNew = last.id !== id || (isAnswer && last.line !== line);
  const request = last.id !== id && OWN_ID.test(id) ? id : `${id} ${line}`;
  state.reply = isNew ? { id, line, size, request } : { ...last, size };
  state.input = undefined;
  return isNew ? request : asText(last.request);
}

/** One record says what was sent, and a later one what came back. */
export function sideRequest(record: Fields, time: number | undefined, copy: boolean, { state }: Reading): Usage[] {
  const { sent, came } = asObject(record.attachment);
  state.model = asText(asObject(sent).model) ?? state.model;
  const { requestId, usage } = asObject(came);
  const request = asText(requestId) ?? asText(record.uuid);
  const about = { model: asText(state.model), branch: branchOf(record) };
  return request && usage ? usageEvents(asObject(usage), { time, request, copy, ...about }) : [];
}

/** Claude guesses the price of a model that it does not know, and does not say which model that was. */
export function billsOf({ modelUsage, hasUnknownModelCost }: Fields): Bill[] {
  if (hasUnknownModelCost) return [];
  return Object.entries(asObject(modelUsage)).flatMap(([model, sums]): Bill | [] => {
    const { inputTokens, outputTokens, cacheReadInputTokens, cacheCreationInputTokens, costUSD } = asObject(sums);
    const tokens = asTokens(inputTokens, outputTokens, cacheReadInputTokens, cacheCreationInputTokens);
    const costUsd = asNumber(costUSD);
    // Replies name the model without its window.
    return costUsd ? { type: 'bill', model: model.replace(/\[1m\]$/i, ''), tokens, costUsd } : [];
  });
}
