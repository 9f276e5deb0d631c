import { basename } from 'node:path';
import {
  type Agent,
  argumentsOf,
  hasOption,
  optionValue,
  type Process,
  type Recognition,
  subcommandOf,
} from '../../src/kit/index.ts';
import { DATABASE_NAME } from './store.ts';

const PROGRAM = /(^|\/)crush$/;
/** `-c` is the directory, and does not continue a session. */
const OPTIONS_WITH_VALUE = [
  ...['-c', '--cwd', '-D', '--data-dir', '-m', '--model', '--small-model'],
  ...['-s', '--session', '-H', '--host'],
];
const FLAGS = ['-d', '--debug', '-y', '--yolo', '-C', '--continue'];

const commandOf = (args: readonly string[]): string | undefined => subcommandOf(args, OPTIONS_WITH_VALUE, FLAGS);

export const isHeadless = ({ args }: Pick<Agent, 'args'>): boolean => ['run', 'r'].includes(commandOf(args) ?? '');
export const isServer = ({ args }: Agent): boolean => commandOf(args) === 'server';
export const mayAsk = (agent: Agent): boolean => !isHeadless(agent) && !hasOption(agent.args, '-y', '--yolo');

/** The session that it was started on. It may have moved on since. */
export const namedSession = ({ args }: Agent): string | undefined => optionValue(args, '-s', '--session');

export function recognise(process: Process): Recognition | null {
  const args = argumentsOf(process, PROGRAM);
  if (!args) return null;
  // To `crush run`, -v means verbose.
  const isSession = isHeadless({ args }) || (commandOf(args) === undefined && !hasOption(args, '-v', '--version'));
  return { role: isSession && !hasOption(args, '-h', '--help') ? 'agent' : 'helper', args };
}

export function databaseOf({ processes }: Agent): string | undefined {
  return processes.flatMap((process) => process.openFiles()).find((path) => basename(path) === DATABASE_NAME);
}
