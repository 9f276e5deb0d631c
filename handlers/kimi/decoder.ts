// Reads Kimi's records. A wire file has each prompt three times and each reply twice. One form of each is read.
import type { Event, Fields } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asCount, asList, asNumber, asObject, asObjects, asText, asTime } from '../../src/kit/index.ts';

export interface KimiTranscript extends kit.Transcript {
  /** When its session was forked. What is older is a copy. */
  forked?: number;
}

const CONVERSATION: readonly unknown[] = ['turn.prompt', 'turn.steer', 'context.append_loop_event'];

export const timeOf = ({ time }: Fields): number | undefined => asTime(time);
/** Other records have the user's alias for the model. */
const modelOf = ({ type, model }: Fields): string | undefined => (type === 'llm.request' ? asText(model) : undefined);
export const modeOf = ({ type, mode }: Fields): string | undefined =>
  type === 'permission.set_mode' ? asText(mode) : undefined;

function decode(record: Fields, time: number | undefined): Event[] {
  switch (record.type) {
    case 'turn.prompt':
    case 'turn.steer':
      return kit.message('prompt', time, typedPrompt(record));
    case 'context.append_loop_event':
      return loopSteps(asObject(record.event), time);
    case 'context.append_message':
      return importedSteps(asObject(record.message));
    case 'context.apply_compaction':
      return [{ type: 'compaction', time }];
    case 'permission.record_approval_result':
      return kit.message('prompt', time, asText(asObject(record.result).feedback));
    default:
      return [];
  }
}

/** What a person typed. A skill or a command is recorded with its whole text, and its origin has the words that called it. */
function typedPrompt({ origin, input }: Fields): string | undefined {
  if (!isTyped(origin)) return undefined;
  const { kind, skillName, skillArgs, skillActivations, pluginId, commandName, commandArgs } = asObject(origin);
  const called = (...[prefix, name, args]: unknown[]): string =>
    `/${asText(prefix) ?? ''}:${asText(name) ?? ''} ${asText(args) ?? ''}`.trim();
  if (kind === 'skill_activation') return called('skill', skillName, skillArgs);
  if (kind === 'plugin_command') return called(pluginId, commandName, commandArgs);
  // The skills that a prompt mentions come before it, a block for each.
  return kit.textOf(Array.isArray(input) ? input.slice(asList(skillActivations).length) : input);
}

function isTyped(origin: unknown): boolean {
  const { kind = 'user', trigger } = asObject(origin);
  return kind === 'user' || trigger === 'user-slash';
}

function loopSteps({ type, part, name, args, toolCallId, result }: Fields, time: number | undefined): Event[] {
  const { type: kind, text } = asObject(part);
  if (type === 'content.part') return kit.message('reply', time, kind === 'think' ? undefined : asText(text));
  if (type === 'tool.call') return [kit.toolCall(name, args, time, toolCallId)];
  const { output, isError } = asObject(result);
  return type === 'tool.result' ? [kit.toolResult(toolCallId, kit.textOf(output), isError === true, time)] : [];
}

/** What `kimi migrate` wrote, in protocol 1.0. It has no times. */
function importedSteps({ role, content, toolCalls, toolCallId, isError }: Fields): Event[] {
  if (role === 'tool') return [kit.toolResult(toolCallId, kit.textOf(content), isError === true)];
  if (role !== 'assistant') return [];
  const calls = asObjects(toolCalls).map((call) => {
    const called = asObject(call.function ?? call);
    return kit.toolCall(called.name, called.arguments, undefined, call.id);
  });
  return [...kit.message('reply', undefined, kit.textOf(content)), ...calls];
}

/** What an approval displays in full. */
const DISPLAYS: readonly unknown[] = ['command', 'file_io', 'plan_review'];
/** No step has more calls than this. */
const MOST_ASKED = 50;

/** 2.1.0 records a call only once it is approved or rejected. So the request stands for it. */
function callAskedAbout({ type, request }: Fields, time: number | undefined): kit.ToolCall | undefined {
  const { toolName, toolCallId, display } = asObject(type === 'interaction.request' && request);
  const { kind, command, path, plan } = asObject(display);
  if (!asText(toolCallId) || !DISPLAYS.includes(kind)) return undefined;
  return kit.toolCall(toolName, plan === undefined ? { command, path } : { plan }, time, toolCallId);
}

function tokensOf(usage: unknown): kit.Tokens {
  const { inputOther, output, inputCacheRead, inputCacheCreation } = asObject(usage);
  return kit.asTokens(inputOther, output, inputCacheRead, inputCacheCreation);
}

/** No /undo reaches further back than this many turns. */
const MOST_UNDONE = 200;

/**
 * Adds the prompts and the rewinds that depend on earlier records. /undo counts turns, and a turn has further prompts
 * where the user spoke during it. So `state.turns` has the number of prompts in each.
 */
function withTurns({ record, time, events }: kit.Decoded, state: kit.Reading['state']): Event[] {
  const turns = (): number[] => asList(state.turns).map(asCount);
  if (record.type === 'context.undo') {
    const kept = turns();
    const undone = kept.splice(Math.max(0, kept.length - asCount(record.count)));
    state.turns = kept;
    return [{ type: 'rewind', time, prompts: undone.reduce((sum, prompts) => sum + prompts, 0) }];
  }
  const bare = barePrompt(record, time, state);
  const all = [...events, ...bare];
  const isSaid = record.type === 'turn.prompt' || record.type === 'turn.steer';
  const opensTurn = bare.length > 0 || (isSaid && isTyped(record.origin) && !asObject(record.origin).inTurn);
  const prompts = all.filter(({ type }) => type === 'prompt').length;
  if (isSaid && prompts > 0) state.isEchoDue = true;
  if (opensTurn || prompts > 0) {
    const earlier = turns().slice(-MOST_UNDONE);
    const before = opensTurn ? 0 : (earlier.pop() ?? 0);
    state.turns = [...earlier, before + prompts];
  }
  return all;
}

/** A message of the user repeats the prompt before it. One that has neither such a prompt nor an origin is the only form. */
function barePrompt({ type, message }: Fields, time: number | undefined, state: kit.Reading['state']): Event[] {
  const { role, origin, content } = asObject(type === 'context.append_message' && message);
  if (role !== 'user' || !isTyped(origin)) return [];
  const text = origin || state.isEchoDue ? undefined : kit.textOf(content);
  state.isEchoDue = false;
  return kit.message('prompt', time, text?.startsWith('<system') ? undefined : text);
}

/** Where the alias begins with the user's name for the provider, that says more than the request, which names an API. */
function providerOf({ modelAlias, provider }: Fields): string | undefined {
  return /^([^/]+)\//.exec(asText(modelAlias) ?? '')?.[1] ?? asText(provider);
}

function follow({ forked }: KimiTranscript, { state }: kit.Reading): (decoded: kit.Decoded) => Event[] {
  return (decoded) => {
    const { record, time } = decoded;
    const { type, uuid, toolCallId } = asObject(record.event);
    if (type === 'step.begin') state.step = asText(uuid);
    if (modelOf(record)) Object.assign(state, { model: modelOf(record), provider: providerOf(record) });
    const permissionMode = modeOf(record);
    if (permissionMode) return [{ type: 'facts', facts: { permissionMode, began: forked ?? time } }];
    const asked = callAskedAbout(record, time);
    if (asked) {
      state.asked = [...asList(state.asked).slice(-MOST_ASKED), asked.call];
      return [asked];
    }
    if (type === 'tool.call' && asList(state.asked).includes(toolCallId)) return [];
    if (record.type !== 'usage.record') return withTurns(decoded, state);

    const tokens = tokensOf(record.usage);
    // A request has no id, but the step before it has, and a copy keeps that and the time.
    const request = `${asText(state.step)} ${time}`;
    const copy = (time ?? Infinity) < (forked ?? 0);
    const [model, provider] = [asText(state.model ?? record.model), asText(state.provider)];
    return record.usage ? [{ type: 'usage', time, request, copy, model, provider, tokens }] : [];
  };
}

export function progress({ type, id, kind, request }: Fields): kit.TurnProgress | undefined {
  if (type === 'turn.ended') return { status: 'idle' };
  if (type === 'turn.prompt') return { status: 'working' };
  if (type === 'interaction.resolved') return { answers: { id } };
  if (type !== 'interaction.request') return undefined;
  return { asks: { id, waitingFor: asText(asObject(request).action) ?? asText(kind) } };
}

const TURN_ENDS = new Map<unknown, kit.TurnEnd>([
  ['completed', 'done'],
  ['cancelled', 'interrupted'],
]);

function turnEnd({ type, reason, message }: Fields): kit.TurnEnd | null | undefined {
  if (type === 'turn.ended') return TURN_ENDS.get(reason) ?? 'failed';
  if (CONVERSATION.includes(type)) return null;
  // An import has no record of a turn's end.
  const last = type === 'context.append_message' ? importedSteps(asObject(message)).at(-1) : undefined;
  return last && (last.type === 'reply' ? 'done' : null);
}

/** Kimi records its own measure. Early releases did so only at times, and showed all the tokens of the last step. */
function contextTokens({ type, tokens, tokenCount, tokensAfter, event }: Fields): number | null | undefined {
  if (asText(type)?.startsWith('token_counting.')) return asCount(tokens) || null;
  if (type === 'context.update_token_count') return asCount(tokenCount) || null;
  if (type === 'context.apply_compaction') return asNumber(tokensAfter) ?? null;
  if (type === 'context.clear' || type === 'context.undo') return null;
  return kit.countTokens(tokensOf(asObject(event).usage)) || undefined;
}

const KINDS = kit.kinds(
  `metadata forked turn.prompt turn.steer turn.cancel turn.ended turn.step.* usage.record llm.request
   context.append_message context.apply_compaction context.clear context.undo context.undone context.update_token_count
   loop/step.begin loop/step.end loop/content.part loop/tool.call loop/tool.result agent.* token_counting.*
   config.update profile.bind runtime.set_binding llm.tools_snapshot permission.* interaction.request
   interaction.resolved prompt.* subagent.* task.* file_history.* full_compaction.* micro_compaction.* plan_mode.*
   plan.revision swarm_mode.* tower_mode.* goal.* cron.* tools.* mcp.tools_discovered plugin.session_start
   interruptionReminder.recorded`,
  ({ type, event }) =>
    type === 'context.append_loop_event' ? `loop/${asText(asObject(event).type) ?? 'untyped'}` : type,
);

export const decoder: kit.Decoder<KimiTranscript> = {
  // The system prompt, the tools, and a mirror of each turn, which has its type last.
  skip: /^\{("type":"(profile\.bind|llm\.tools_snapshot)"|"message":)/,
  isConversation: ({ type }) => CONVERSATION.includes(type),
  about: (record) => ({ model: modelOf(record) }),
  timeOf,
  decode,
  follow,
  progress,
  turnEnd,
  contextTokens,
  kinds: KINDS,
};
