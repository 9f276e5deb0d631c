// Reads a session of Continue. It is one document with no time in it, and its items have no ids.
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Event, Fields, Tokens } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asObjects, asText } from '../../src/kit/index.ts';

export interface Chat extends kit.Document {
  usage: kit.Usage[];
}

const UNTITLED: readonly unknown[] = ['Untitled Session', 'New Session'];

const messageOf = ({ message }: Fields): Fields => asObject(message);
const usageOf = (item: Fields): Fields => asObject(messageOf(item).usage);
const statesOf = ({ toolCallStates, toolCallState }: Fields): Fields[] => asObjects(toolCallStates ?? [toolCallState]);

/** A reply has its provider's words, and an editor's reply and the total have Continue's. */
function figuresOf(usage: Fields): Tokens {
  const details = asObject(usage.prompt_tokens_details ?? usage.promptTokensDetails);
  return kit.asTokens(
    usage.prompt_tokens ?? usage.promptTokens,
    usage.completion_tokens ?? usage.completionTokens,
    details.cache_read_tokens ?? details.cached_tokens ?? details.cachedTokens,
    details.cache_write_tokens ?? details.cacheWriteTokens,
  );
}

/** Anthropic's input leaves out the cache, and only its figures name a write. */
function tokensOf(usage: Fields): Tokens {
  const figures = figuresOf(usage);
  const details = asObject(usage.prompt_tokens_details ?? usage.promptTokensDetails);
  if ('cache_write_tokens' in details || 'cacheWriteTokens' in details) return figures;
  return kit.tokensFromTotalInput(figures.input, figures.output, figures.cacheRead);
}

/**
 * The total counts only the session's own requests, so the replies that it does not cover are a fork's copies. It also
 * outlasts /compact, which drops replies: `rest` is what it has beyond them.
 */
function ownRequests(items: readonly Fields[], total: unknown): { own: Fields[]; rest: Tokens } {
  const all = items.map(usageOf).filter((usage) => kit.countTokens(figuresOf(usage)) > 0);
  if (!kit.isObject(total)) return { own: all, rest: kit.noTokens() };
  const rest = figuresOf(total);
  let first = all.length;
  for (; first > 0; first--) {
    const { input, output, cacheRead, cacheWrite } = figuresOf(all[first - 1] ?? {});
    if (input > rest.input || output > rest.output) break;
    kit.addTokens(rest, { input: -input, output: -output, cacheRead: -cacheRead, cacheWrite: -cacheWrite });
  }
  return { own: all.slice(first), rest: kit.asTokens(rest.input, rest.output, rest.cacheRead, rest.cacheWrite) };
}

function requestsOf(id: string, { own, rest }: ReturnType<typeof ownRequests>, usual?: string): kit.Usage[] {
  const requests = own.map((usage) => ({ model: asText(usage.model) ?? usual, tokens: tokensOf(usage) }));
  if (kit.countTokens(rest) > 0) requests.unshift({ model: requests[0]?.model ?? usual, tokens: rest });
  return requests.map((request, at) => ({ type: 'usage', request: `${id} ${at}`, ...request }));
}

/** An editor records a URL, and a remote one is no place on this machine. */
function directoryOf(recorded: string | undefined): string | undefined {
  try {
    return recorded?.startsWith('/') ? recorded : fileURLToPath(recorded ?? '');
  } catch {
    return undefined;
  }
}

function lastTurnOf(last: Fields = {}): kit.TurnEnd | undefined {
  const states = statesOf(last);
  if (states.some(({ status }) => status === 'canceled')) return 'interrupted';
  return messageOf(last).role === 'assistant' && states.length === 0 ? 'done' : undefined;
}

export function read({ path }: { path: string }): Chat {
  const whole = kit.parseJson(kit.readText(path));
  if (!kit.isObject(whole) || !Array.isArray(whole.history)) throw new kit.NotUnderstood('it has no history');
  const records = asObjects(whole.history);
  const title = UNTITLED.includes(whole.title) ? undefined : asText(whole.title);
  const isEditors = records.some(({ editorState }) => kit.isObject(editorState));
  const lastTurn = lastTurnOf(records.at(-1));
  const sized = records.findLast((item) => item.conversationSummary || messageOf(item).usage) ?? {};
  const { input, cacheRead, cacheWrite } = tokensOf(sized.conversationSummary ? {} : usageOf(sized));
  const model = records.map((item) => asText(usageOf(item).model)).findLast(Boolean) ?? asText(whole.chatModelTitle);
  return {
    records,
    usage: requestsOf(basename(path), ownRequests(records, isEditors ? undefined : whole.usage), model),
    // Only the terminal interface makes up a title.
    facts: { origin: isEditors ? 'editor' : title ? 'terminal' : undefined },
    summary: {
      cwd: directoryOf(asText(whole.workspaceDirectory)),
      title,
      model,
      lastTurn,
      contextTokens: input + cacheRead + cacheWrite || undefined,
    },
  };
}

const ENDED: readonly unknown[] = ['done', 'errored', 'canceled'];

function stepsOf({ toolCall, toolCallId, parsedArgs, status, output }: Fields): Event[] {
  const { name, arguments: text } = asObject(asObject(toolCall).function);
  const input = asObject(parsedArgs ?? kit.parseJson(text));
  const call = kit.toolCall(name, { path: input.filepath ?? input.dirpath, ...input }, undefined, toolCallId);
  call.activity ??= EDITOR_TOOLS.get(name);
  const printed = kit.asTexts(asObjects(output).map(({ content }) => content)).join('\n');
  return ENDED.includes(status) ? [call, kit.toolResult(toolCallId, printed, status !== 'done')] : [call];
}

const EDITOR_TOOLS = new Map<unknown, kit.Activity>([
  ['create_new_file', 'writing'],
  ['edit_existing_file', 'writing'],
  ['single_find_and_replace', 'writing'],
]);

function decode(item: Fields, _time: unknown, { records, usage }: Chat, at: number): Event[] {
  const { role, content } = messageOf(item);
  const events: Event[] = [];
  if (role === 'user') events.push(...kit.message('prompt', undefined, kit.textOf(content)));
  // /compact puts its summary in the place of a reply. An editor adds it to one.
  const isSummary = item.conversationSummary !== undefined && item.conversationSummary === content;
  if (role === 'assistant' && !isSummary)
    events.push(...kit.message('reply', undefined, kit.textOf(content)), ...statesOf(item).flatMap(stepsOf));

  if (at === records.length - 1) events.push(...usage);
  return item.conversationSummary ? [...events, { type: 'compaction' }] : events;
}

export const decoding = kit.document({
  read,
  timeOf: () => undefined,
  decode,
  kinds: kit.kinds('user assistant system thinking tool', (item) => messageOf(item).role),
});

/** What the last item says that the session is doing. */
export function stateOf({ records }: Chat): kit.State {
  const last = records.at(-1);
  const asked = statesOf(last ?? {}).find(({ status }) => status === 'generated');
  if (asked) return { status: 'blocked', askedCall: asText(asked.toolCallId) };
  return { status: !last || lastTurnOf(last) ? 'idle' : 'working' };
}

export function lastWordsOf({ records }: Chat): Pick<kit.Turn, 'prompt' | 'reply'> {
  const messages = records.map(messageOf);
  const last = messages.at(-1);
  return {
    prompt: kit.textOf(messages.findLast(({ role }) => role === 'user')?.content)?.trim(),
    reply: last?.role === 'assistant' ? kit.textOf(last.content) : undefined,
  };
}
