// Decodes the records of a transcript, and summarises it.
import { basename, dirname } from 'node:path';
import type { Event, Fields, LineFile, Origin, Source, Summary, TurnProgress } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asCount, asList, asNumber, asObject, asText, asTime } from '../../src/kit/index.ts';
import { readWorkspace, workspaceOf } from './store.ts';
import { usageOf } from './usage.ts';

const CONVERSATION = /^(user\.message|assistant\.message|tool\.execution_)/;
const AT_REST = /^(abort|session\.(start|resume|error|shutdown|task_complete))$/;

const isConversation = ({ type }: Fields): boolean => CONVERSATION.test(asText(type) ?? '');
/** Sub-agents write into their parent's transcript. Early versions name only the call that started one. */
const isDelegated = ({ type, agentId, data }: Fields): boolean =>
  Boolean(agentId || (type === 'assistant.message' && asObject(data).parentToolCallId));

/** Early versions give no `source` for a skill's text, and have a command's status only at the end of its output. */
const NOT_TYPED = /^\s*<(skill-context|system_notification)[ >]/;
const FAILED_COMMAND = /<[^<>]*exit code [1-9]\d*>\s*$/;

/** A plan is in an argument that means something else to other tools. */
const callOf: typeof kit.toolCall = (name, input, time, call) =>
  kit.toolCall(name, name === 'exit_plan_mode' ? { plan: asObject(input).summary } : input, time, call);

function decode(record: Fields, time: number | undefined): Event[] {
  const data = asObject(record.data);
  if (isDelegated(record)) return [];
  switch (record.type) {
    case 'session.start':
      return [{ type: 'facts', facts: { version: asText(data.copilotVersion), began: asTime(data.startTime) } }];
    case 'session.mode_changed':
      return [{ type: 'facts', facts: { permissionMode: asText(data.newMode) } }];
    case 'session.compaction_complete':
      return data.success === false ? [] : [{ type: 'compaction', time }];
    case 'user.message': {
      // A message with another `source` came from an agent, a skill or Copilot itself.
      const { content, source = 'user', isAutopilotContinuation } = data;
      const isTyped = source === 'user' && !isAutopilotContinuation && !NOT_TYPED.test(asText(content) ?? '');
      return isTyped ? kit.message('prompt', time, asText(content)) : [];
    }
    case 'permission.completed':
      return kit.message('prompt', time, asText(asObject(data.result).feedback));
    case 'assistant.message':
      return kit.message('reply', time, asText(data.content));
    case 'tool.execution_start':
      return [callOf(data.toolName, data.arguments, time, data.toolCallId)];
    case 'tool.execution_complete': {
      const text = asText(asObject(data.result).content) ?? asText(asObject(data.error).message);
      const status = asNumber(asObject(data.shellExecution).exitCode);
      const failed =
        data.success === false || (status === undefined ? FAILED_COMMAND.test(text?.slice(-80) ?? '') : status !== 0);
      return [kit.toolResult(data.toolCallId, text, failed, time)];
    }
    default:
      return [];
  }
}

/** What Copilot calls a turn is one request. It stops after one that asked for no tool. */
function progress(record: Fields, notes: Record<string, unknown>): TurnProgress | undefined {
  const type = asText(record.type) ?? '';
  const { requestId, toolCallId, toolName, toolRequests, permissionRequest } = asObject(record.data);
  if (type === 'permission.completed') return { answers: { id: requestId } };
  if (type === 'tool.execution_complete') return { answers: { id: toolCallId } };
  if (type === 'permission.requested')
    return { asks: { id: requestId, call: asObject(permissionRequest).toolCallId, waitingFor: 'permission' } };
  if (toolName === 'ask_user') return { asks: { id: toolCallId, waitingFor: 'an answer' } };
  if (toolName === 'exit_plan_mode') return { asks: { id: toolCallId, waitingFor: 'approval of its plan' } };
  if (isDelegated(record)) return undefined;

  if (AT_REST.test(type)) return { status: 'idle' };
  if (type === 'assistant.turn_end') notes.hasTurnEnded = true;
  if (type === 'assistant.message' && asList(toolRequests).length > 0) return { status: 'working' };
  const isOfTurn = ['assistant.message', 'assistant.turn_start', 'user.message'].includes(type);
  return isOfTurn ? { status: notes.hasTurnEnded ? 'idle' : 'working' } : undefined;
}

function turnEnd(record: Fields): kit.TurnEnd | null | undefined {
  const { type, data } = record;
  if (isDelegated(record)) return undefined;
  if (type === 'abort') return 'interrupted';
  if (type === 'session.error') return 'failed';
  if (type === 'session.task_complete') return 'done';
  if (type === 'assistant.message') return asList(asObject(data).toolRequests).length === 0 ? 'done' : null;
  return isConversation(record) ? null : undefined;
}

/** The calls of the open turn that have no result. Events leave out those of sub-agents. */
export function openCalls(path: string): kit.ToolCall[] {
  return kit.withLines(path, (file) => {
    const ended = new Set<unknown>();
    const calls: kit.ToolCall[] = [];
    for (const line of file.tail()) {
      const record = /^\{"type":"(tool\.execution_|abort|session\.resume)/.test(line.opening)
        ? line.record()
        : undefined;
      const { toolName, toolCallId, arguments: input } = asObject(record?.data);
      if (record?.type === 'abort' || record?.type === 'session.resume') break;
      if (record?.type === 'tool.execution_complete') ended.add(toolCallId);
      if (record?.type !== 'tool.execution_start' || ended.has(toolCallId)) continue;
      calls.unshift(callOf(toolName, input, asTime(record.timestamp), toolCallId));
    }
    return calls.filter(({ activity }) => activity !== 'delegating');
  });
}

/** The request that a record is about, if it is one of the main conversation. */
function ownRequest(record: Fields): Fields {
  const usage = asObject(record.type === 'session.usage_record' && !isDelegated(record) && asObject(record.data).usage);
  return (usage.interactionType ?? 'conversation-agent') === 'conversation-agent' ? usage : {};
}

function contextTokens(record: Fields): number | null | undefined {
  const { success, currentTokens, systemTokens, conversationTokens, toolDefinitionsTokens } = asObject(record.data);
  if (record.type === 'session.shutdown') return asCount(currentTokens) || undefined;
  if (record.type === 'session.compaction_complete' && success !== false && !isDelegated(record))
    return asCount(systemTokens) + asCount(conversationTokens) + asCount(toolDefinitionsTokens) || null;
  return asCount(ownRequest(record).inputTokens) || undefined;
}

const SESSION_KINDS = `start resume shutdown error info warning model_change mode_changed context_changed context_cleared
  compaction_start compaction_complete truncation task_complete usage_record usage_checkpoint handoff plan_changed
  permissions_changed remote_steerable_changed session_limits_changed autopilot_objective_changed auto_mode_resolved
  mode_notice_delivered model_deselected completion_receipt permission_recovery fusion_* binary_asset workspace_file_changed import_legacy schedule_* canvas.*`;
const OTHER_KINDS = `user.message assistant.message assistant.reasoning assistant.turn_start assistant.turn_end abort
  tool.execution_start tool.execution_complete tool.user_requested tool_search.activated system.message
  system.notification assistant.fusion_* human_response.recorded skill.* model.* subagent.* hook.* permission.* external_tool.*`;

export const decoder: kit.Decoder = {
  kinds: kit.kinds(`${SESSION_KINDS.replace(/\S+/g, 'session.$&')} ${OTHER_KINDS}`),
  contextTokens,
  // System messages and copies of what the model got are most of a transcript's bytes.
  skip: /^\{"type":"(system\.message"|model\.)/,
  timeOf: ({ timestamp }) => asTime(timestamp),
  isConversation,
  decode,
  progress,
  turnEnd,
  follow({ path }, reading) {
    const session = basename(dirname(path));
    return ({ record, time, events }) => [...events, ...usageOf(record, time, session, reading)];
  },
  about(record) {
    const { cwd, context, model, newModel } = asObject(record.data);
    if (record.type === 'session.usage_record')
      return { contextWindow: asCount(ownRequest(record).maxPromptTokens) || undefined };
    if (record.type === 'session.model_change') return { model: asText(newModel) };
    if (record.type === 'session.context_changed') return { cwd: asText(cwd) };
    if (record.type === 'session.resume') return { cwd: asText(asObject(context).cwd) };
    return isConversation(record) && !isDelegated(record) ? { model: asText(model) } : {};
  },
};

/** A summary needs only the conversation, the ends of turns, the context's size and the changes of setting. */
const SUMMARY_SKIP =
  /^\{"type":"(?!(user|assistant)\.message|tool\.execution_|abort|session\.(resume|context_changed|model_change|error|task_complete|usage_record|compaction_complete|shutdown))/;

/** A request that a fork has copied names the session that made it. */
function ownerOfRequest(line: kit.Line, session: string): string | null | undefined {
  if (!line.opening.startsWith('{"type":"session.usage_record"')) return undefined;
  const { accounting } = asObject(asObject(line.record()?.data).usage);
  const owner = asText(asObject(accounting).sourceSessionId) ?? session;
  return owner === session ? null : owner;
}

const ORIGIN_REACH = 256 * 1024;

/** Only the first words of the model's instructions tell a headless run. */
function originOf(file: LineFile, client = 'github/cli'): Origin | undefined {
  if (client !== 'github/cli') return /vscode|jetbrains|acp/i.test(client) ? 'editor' : undefined;
  for (const { opening } of file.head(ORIGIN_REACH)) {
    if (!opening.startsWith('{"type":"system.message"')) continue;
    if (opening.includes('non-interactive mode')) return 'headless';
    return opening.includes('an interactive tool') ? 'terminal' : undefined;
  }
  return undefined;
}

export function summarise({ id, path }: Source): Summary {
  const { cwd, branch, name, client_name } = readWorkspace(workspaceOf(path));
  return kit.withLines(path, (file) => {
    const first = kit.findRecord(file.head(), '"session.start"', (record) => record);
    const latest = kit.summariseTail(file, { ...decoder, skip: SUMMARY_SKIP }, asTime(first?.timestamp), name);
    if (!first && !latest.lastUsed && file.size > 0) throw new kit.NotUnderstood('not a Copilot transcript');
    const { context, selectedModel } = asObject(first?.data);
    return {
      ...kit.inDirectory(latest, cwd ?? asText(asObject(context).cwd)),
      origin: originOf(file, client_name),
      branch: branch ?? asText(asObject(context).branch),
      model: latest.model ?? asText(selectedModel),
      forkedFrom: kit.lastCopiedFrom(file, (line) => ownerOfRequest(line, id)),
    };
  });
}
