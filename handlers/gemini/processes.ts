// Tells Gemini's processes from others, and says what each is doing.
import type { Agent, Claim, Fields, Program, Status } from '../../src/kit/index.ts';
import { asObjects, asTime, firstWordOf, hasOption, isAfterStart, wordsOf } from '../../src/kit/index.ts';
import { turnEndOf } from './chat.ts';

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
export function stateOf(agent: Agent, latest: readonly Fields[] | undefined): Pick<Claim, 'status' | 'isGuess'> {
  const last = latest?.find(
    (message) => turnEndOf(message) !== undefined && isAfterStart(asTime(message.timestamp) ?? 0, agent),
  );
  const byTitle = STATUS_BY_TITLE_ICON[agent.title?.[0] ?? ''];
  // The title says that it is ready while it asks whether to trust its directory, or to go on with a turn.
  if (byTitle) return { status: byTitle, isGuess: byTitle === 'idle' && (!last || turnEndOf(last) !== 'done') };
  // A call that waits for approval and one that runs are recorded alike, if at all.
  if (!latest || asObjects(last?.toolCalls).some(({ status }) => status === 'scheduled')) return { status: 'unknown' };
  return { status: last && turnEndOf(last) === null ? 'working' : 'idle', isGuess: true };
}
