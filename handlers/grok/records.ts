// Reads Grok's records. updates.jsonl keeps all that happened, and chat_history.jsonl is what the model sees.
import type { Fields } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asNumber, asObject, asText, asTime } from '../../src/kit/index.ts';

export interface Update {
  kind: unknown;
  body: Fields;
  meta: Fields;
  time: number | undefined;
  /** Grok's own measure of the conversation at that moment. */
  contextTokens: number | undefined;
}

export const hasUpdates = (path: string): boolean => path.endsWith('/updates.jsonl');

export function updateOf(record: Fields = {}): Update {
  // The first builds wrote no envelope.
  const params = asObject(record.params ?? record);
  const body = asObject(params.update);
  // A fork stamps the lines that it copies anew, and leaves the agent's own time as it was.
  const { agentTimestampMs, totalTokens } = asObject(params._meta);
  const time = asTime(agentTimestampMs) ?? asTime((asNumber(record.timestamp) ?? 0) * kit.SECOND);
  return { kind: body.sessionUpdate, body, meta: asObject(body._meta), time, contextTokens: asNumber(totalTokens) };
}

export const chunkOf = ({ body }: Update): string => kit.textOf([body.content]) ?? '';

function queryIn(text: string): string | undefined {
  return /<user_query>([\s\S]*)<\/user_query>/.exec(text)?.[1]?.trim();
}

/**
 * One block of a prompt, if a person typed it. What is typed during a turn comes wrapped. A command or a skill comes
 * expanded, with the words that called it beside. A `!` command and a scheduled prompt are marked there too.
 */
export function typedChunk(update: Update): string | undefined {
  const { kind, meta } = update;
  if (kind !== 'user_message_chunk' || meta.hideFromScrollback || meta.hostTurn) return undefined;
  const { displayText, displayAsCron, bash_command } = asObject(asObject(update.body.content)._meta);
  if (displayAsCron || bash_command) return undefined;
  const text = asText(displayText) ?? chunkOf(update);
  return asText(meta.promptIndex === undefined ? (queryIn(text) ?? text) : text);
}

/** The first format has a `role`, and calls a result `tool`. */
export const chatKindOf = ({ type, role }: Fields): unknown => type ?? (role === 'tool' ? 'tool_result' : role);

/** What Grok says as the user opens with a tag, or with these words after a compaction. */
const OWN_NOTE =
  /^\s*(<(user_info|git_status|system[-_]reminder|rules|project_layout|agent_skills)>|This session is being continued)/;

/** A prompt may be bare, as are the words that come with a refusal. Those typed during a turn count as synthetic. */
export function typedInChat(record: Fields): string | undefined {
  const { content, synthetic_reason: reason } = record;
  if (chatKindOf(record) !== 'user' || (reason && reason !== 'interjection')) return undefined;
  const text = kit.textOf(content) ?? '';
  return asText(queryIn(text) ?? (OWN_NOTE.test(text) ? undefined : text));
}

export const UPDATE_KINDS = kit.kinds(
  `user_message_chunk agent_message_chunk agent_thought_chunk tool_call tool_call_update tool_call_delta_chunk plan
   available_commands_update current_mode_update config_option_update session_info_update usage_update turn_completed
   rewind_marker compaction_checkpoint auto_compact_* auto_continue_completed auto_recovery_* diff_review retry_state
   memory_* feedback_request relay_sync_status hook_annotation hook_execution hooks_changed plugins_changed
   plugin_updates_installed session_status session_summary_generated session_recap session_recap_unavailable
   last_turn_summary task_completed task_backgrounded subagent_spawned subagent_progress subagent_finished
   scheduled_task_* monitor_event model_auto_switched model_changed image_compressed image_dropped workflow_updated
   goal_updated pending_interaction interaction_resolved response_started reasoning_completed response_completed`,
  ({ sessionUpdate }) => sessionUpdate,
);

export const CHAT_KINDS = kit.kinds('system user assistant tool_result backend_tool_call reasoning', chatKindOf);
