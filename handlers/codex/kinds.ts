// Lists the kinds of record that Codex has written, from 0.20 on.
import * as kit from '../../src/kit/index.ts';
import { asObject } from '../../src/kit/index.ts';

const RECORDS = `session_meta turn_context compacted token_usage_record world_state retained_context realtime_item
  security_risk_score inter_agent_communication inter_agent_communication_metadata state`;
/** What the model got and gave. 0.20 has these without an envelope. */
const RESPONSES = `message agent_message reasoning additional_tools function_call function_call_output custom_tool_call
  custom_tool_call_output local_shell_call web_search_call tool_search_call tool_search_output image_generation_call
  ghost_snapshot compaction compaction_summary context_compaction`;
const EVENTS = `user_message agent_message agent_reasoning agent_reasoning_raw_content token_count task_started
  task_complete turn_aborted thread_rolled_back thread_settings_applied thread_name_updated thread_goal_updated
  context_compacted entered_review_mode exited_review_mode undo_completed error guardian_assessment exec_command_end
  patch_apply_end mcp_tool_call_end web_search_end image_generation_end view_image_tool_call sub_agent_activity
  collab_* dynamic_tool_call_*`;
const ITEMS = `UserMessage AgentMessage Reasoning Plan HookPrompt CommandExecution FileChange McpToolCall DynamicToolCall
  FunctionCallOutput CollabAgentToolCall SubAgentActivity WebSearch ImageView ImageGeneration Sleep Extension
  EnteredReviewMode ExitedReviewMode ContextCompaction`;

const under = (prefix: string, names: string): string => names.replace(/\S+/g, `${prefix}.$&`);

export const kinds = kit.kinds(
  [RECORDS, RESPONSES, under('response_item', RESPONSES), under('event_msg', EVENTS), under('item', ITEMS)].join(' '),
  ({ type, payload, record_type, id }) => {
    if (type !== 'event_msg' && type !== 'response_item') return type ?? record_type ?? (id && 'session_meta');
    const { type: inner, item, role } = asObject(payload);
    if (inner === 'item_completed') return `item.${kit.asText(asObject(item).type)}`;
    return `${type}.${kit.asText(inner) ?? (role ? 'message' : 'untyped')}`;
  },
);
