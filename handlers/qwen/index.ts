// The handler for Qwen Code. It descends from Gemini CLI, and shares nothing of its store.
import { dirname } from 'node:path';
import type { Fields, LineFile, Session } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asText } from '../../src/kit/index.ts';
import { claims, recognise, registry } from './processes.ts';
import { decoder, modelOf, summarise, telemetryOf, typedPrompt } from './records.ts';
import { files, lookalikes, move } from './store.ts';
import { terminal } from './terminal.ts';

const USER_DECISIONS: readonly unknown[] = ['accept', 'reject', 'modify'];
const EDITING_TOOLS: readonly unknown[] = ['write_file', 'edit', 'replace', 'notebook_edit'];
/** Plan mode refuses these outright. About a command that it cannot judge, it asks as other modes do. */
const WRITING_COMMAND = /^(touch|mkdir|rm|mv|cp) [\w ./-]+$/;
const MODE_COMMAND = /^\/(plan|approval-mode)\b/;

/**
 * Qwen records no approval mode, and the one that it starts in asks for little. This is the most that a session can be
 * given: to ask if its last turn was seen to be free to make changes, else to plan.
 */
function safeMode(file: LineFile): 'default' | 'plan' {
  for (const line of file.tail()) {
    const record = line.record() ?? {};
    const call = telemetryOf(record);
    const command = asText(asObject(record.systemPayload).rawCommand) ?? '';
    if (typedPrompt(record) || MODE_COMMAND.test(command) || call.function_name === 'enter_plan_mode') break;
    if (isChange(call) && (call.success === true || USER_DECISIONS.includes(call.decision))) return 'default';
  }
  return 'plan';
}

function isChange({ function_name, function_args, subagent_name }: Fields): boolean {
  const command = function_name === 'run_shell_command' ? asText(asObject(function_args).command) : undefined;
  // A sub-agent can have a mode of its own.
  return !subagent_name && (EDITING_TOOLS.includes(function_name) || WRITING_COMMAND.test(command ?? ''));
}

function resumeOptions(session: Session, options: kit.ResumeOptions): string[] {
  const { id, source, hidden } = session;
  if (hidden === 'archived')
    throw new kit.Failure('qwen does not resume an archived session: unarchive it there first');
  kit.requireOwnDirectory(session, options, 'qwen');
  const model = kit.replayOption('-m', kit.lastRecord(source.path, '"model"', modelOf));
  return ['--resume', id, ...model, '--approval-mode', kit.withLines(source.path, safeMode)];
}

export const qwen: kit.Handler = {
  name: 'qwen',
  command: 'qwen',
  checked: { version: '0.24.4', how: 'run' },
  sessionVariable: 'QWEN_CODE_SESSION_ID',
  toolVariables: kit.wordsOf(`QWEN_CODE QWEN_CODE_AGENT_ID QWEN_CODE_LAUNCHER_PID QWEN_CODE_NO_RELAUNCH
    QWEN_CODE_PRIVATE_RELAUNCH_ENV_PROVENANCE QWEN_CODE_PROJECT_DIR QWEN_CODE_PROMPT_ID`),
  ...kit.storeDir('QWEN_HOME', '~/.qwen', 'QWEN_RUNTIME_DIR'),
  ...files,
  ...kit.jsonl(decoder),
  eventsVersion: 1,
  summarise,
  lookalikes,
  move,
  recognise,
  terminal,
  registered: (store) => registry(store).flatMap(({ session }) => session ?? []),
  claims,

  start({ file, prompt }) {
    // Qwen attaches only files of its workspace.
    const mention = `@${file.replace(/[^\w/.-]/g, '\\$&')}`;
    return { program: 'qwen', args: ['--include-directories', dirname(file), '-i', prompt(mention)] };
  },

  begin(options) {
    const { session, args } = kit.choosingId(options);
    const prompt = options.prompt ? [`--prompt-interactive=${options.prompt}`] : [];
    return { program: 'qwen', args: [...args, ...prompt], session };
  },

  resume: (session, options) => ({ program: 'qwen', args: resumeOptions(session, options) }),
  fork: (session, options) => ({ program: 'qwen', args: [...resumeOptions(session, options), '--fork-session'] }),
};
