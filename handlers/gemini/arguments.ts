import { type Agent, firstWordOf, hasOption, subcommandOf } from '../../src/kit/index.ts';

const PROMPT_OPTIONS = ['-p', '--prompt', '-i', '--prompt-interactive'];
const OPTIONS_WITH_VALUE = [
  ...PROMPT_OPTIONS,
  ...['-m', '--model', '-r', '--resume', '-w', '--approval-mode', '--session-id', '--session-file'],
];
const FLAGS = ['-d', '--debug', '-y', '--yolo', '-s', '--sandbox'];
const LISTS = ['-e', '--extensions', '--include-directories', '--allowed-tools', '--allowed-mcp-server-names'];

/** A subcommand, or else the start of a prompt. */
export function firstWord(args: readonly string[]): string | undefined {
  return subcommandOf(args, OPTIONS_WITH_VALUE, FLAGS);
}

/** Whether its session begins with text that was not typed into it. */
export function hasPrompt({ args }: Agent): boolean {
  return (
    hasOption(args, ...PROMPT_OPTIONS, '--session-file') ||
    firstWordOf(args, [...OPTIONS_WITH_VALUE, ...LISTS]) !== undefined
  );
}
