// Qwen records no approval mode, and the one that it starts in asks for little.
import { asObject, asText, type Fields, type LineFile } from '../../src/kit/index.ts';
import { telemetryOf, typedPrompt } from './records.ts';

const USER_DECISIONS: ReadonlySet<unknown> = new Set(['accept', 'reject', 'modify']);
const EDITING_TOOLS: ReadonlySet<unknown> = new Set(['write_file', 'edit', 'replace', 'notebook_edit']);
/** Plan mode refuses these outright. About a command that it cannot judge, it asks as other modes do. */
const WRITING_COMMAND = /^(touch|mkdir|rm|mv|cp) [\w ./-]+$/;
const MODE_COMMAND = /^\/(plan|approval-mode)\b/;

/** The most that a session can be given: to ask if its last turn was seen to be free to make changes, else to plan. */
export function safeMode(file: LineFile): 'default' | 'plan' {
  for (const line of file.tail()) {
    const record = line.record() ?? {};
    const call = telemetryOf(record);
    const command = asText(asObject(record.systemPayload).rawCommand) ?? '';
    if (typedPrompt(record) || MODE_COMMAND.test(command) || call.function_name === 'enter_plan_mode') break;
    if (isChange(call) && (call.success === true || USER_DECISIONS.has(call.decision))) return 'default';
  }
  return 'plan';
}

function isChange({ function_name, function_args, subagent_name }: Fields): boolean {
  const command = function_name === 'run_shell_command' ? asText(asObject(function_args).command) : undefined;
  // A sub-agent can have a mode of its own.
  return !subagent_name && (EDITING_TOOLS.has(function_name) || WRITING_COMMAND.test(command ?? ''));
}
