// Tells Gemini's processes from others, and says what each is doing.
import type { Agent, Fields, Program, Status } from '../../src/kit/index.ts';
import { asObjects, asTime, firstWordOf, hasOption, isAfterStart, wordsOf } from '../../src/kit/index.ts';
import { contentText, typedPrompt } from './chat.ts';

const PROMPT_OPTIONS = '-p --prompt -i --prompt-interactive';
const LIST_OPTIONS = '-e --extensions --include-directories --allowed-tools --allowed-mcp-server-names';

export const PROGRAM: Program = {
  path: /(^|\/)gemini(\.js)?$|\/gemini-cli\/dist\/index\.js$/,
  runtime: 'node',
  valueOptions: `${PROMPT_OPTIONS} -m --model -r --resume -w --approval-mode --session-id --session-file`,
  flags: '-d --debug -y --yolo -s --sandbox',
  headless: '-p --prompt',
  restrictions:
    '-s --sandbox --approval-mode=plan --approval-mode=default --policy --admin-policy --allowed-mcp-server-names',
  helperCommands: 'mcp extensions extension skills skill hooks hook gemma models',
  isHelper: (args) => args.some((arg) => /^(--list-|--delete-session|(-l|-v|--version|-h|--help)$)/.test(arg)),
};

/** Whether its session begins with text that was not typed into it. */
export function hasPrompt({ args }: Agent): boolean {
  const word = firstWordOf(args, wordsOf(`${PROGRAM.valueOptions} ${LIST_OPTIONS}`));
  return hasOption(args, ...wordsOf(PROMPT_OPTIONS), '--session-file') || word !== undefined;
}

const STATUS_BY_TITLE_ICON: Readonly<Record<string, Status>> = {
  '◇': 'idle',
  '✦': 'working',
  '⏲': 'working',
  '✋': 'blocked',
};

/** `latest` are the messages of its session, newest first, if that is known. */
export function statusOf(agent: Agent, latest: readonly Fields[] | undefined): Status {
  const byTitle = STATUS_BY_TITLE_ICON[agent.title?.[0] ?? ''];
  if (byTitle) return byTitle;
  if (!latest) return 'unknown';
  const last = latest.find(
    (message) => endsOrBeginsWork(message) && isAfterStart(asTime(message.timestamp) ?? 0, agent),
  );
  if (!last) return 'idle';
  const calls = asObjects(last.toolCalls);
  // A call that waits for approval and one that runs are recorded alike.
  if (calls.some(({ status }) => status === 'scheduled')) return 'unknown';
  return last.type === 'user' || calls.some(({ status }) => status !== 'cancelled') ? 'working' : 'idle';
}

function endsOrBeginsWork(message: Fields): boolean {
  if (message.type === 'info') return contentText(message.content) === 'Request cancelled.';
  return message.type === 'gemini' || message.type === 'error' || typedPrompt(message) !== undefined;
}
