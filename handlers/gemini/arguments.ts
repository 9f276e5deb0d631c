import { type Agent, hasOption, subcommandOf } from '../../src/kit/index.ts';

const PROMPT_OPTIONS = ['-p', '--prompt', '-i', '--prompt-interactive'];
const OPTIONS_WITH_VALUE = [
  ...PROMPT_OPTIONS,
  ...['-m', '--model', '-r', '--resume', '-e', '-w', '--approval-mode', '--session-id', '--session-file'],
];

/** A subcommand, or else the start of a prompt. */
export function firstWord(args: readonly string[]): string | undefined {
  return subcommandOf(args, OPTIONS_WITH_VALUE);
}

/** Whether its session begins with text that was not typed into it. */
export function hasPrompt({ args }: Agent): boolean {
  return hasOption(args, ...PROMPT_OPTIONS, '--session-file') || firstWord(args) !== undefined;
}
