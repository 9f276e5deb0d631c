// Telling opencode's processes from others, and reading their command lines.
import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import {
  type Agent,
  argumentsOf,
  hasOption,
  optionValue,
  type Process,
  type Recognition,
  realPath,
  subcommandOf,
} from '../../src/kit/index.ts';
import type { Product } from './product.ts';

const OPTIONS_WITH_VALUE = [
  ...['-s', '--session', '-m', '--model', '--agent', '--prompt'],
  ...['--port', '--hostname', '--log-level', '--server'],
];
const FLAGS = ['--print-logs', '--pure', '--auto', '--mini', '--mdns', '--standalone', '-c', '--continue', '--fork'];
const CLIENT_COMMANDS = new Set<unknown>(['run', 'attach', 'pr', 'mini']);
const SERVER_COMMANDS = new Set<unknown>(['serve', 'web', 'acp']);
/** Any other first word is a directory. */
const NOT_SESSIONS = new Set<unknown>([
  ...['acp', 'agent', 'api', 'auth', 'completion', 'db', 'debug', 'export', 'github', 'import', 'mcp', 'models'],
  ...['pair', 'plug', 'plugin', 'providers', 'reload', 'serve', 'service', 'session', 'stats', 'uninstall'],
  ...['update', 'upgrade', 'web', 'x'],
]);

const subcommand = (args: readonly string[]): string | undefined => subcommandOf(args, OPTIONS_WITH_VALUE, FLAGS);

export function recognise(product: Product, process: Process): Recognition | null {
  const args = argumentsOf(process, product.program);
  if (!args) return null;
  const isHelper =
    NOT_SESSIONS.has(subcommand(args)) ||
    product.otherCommands.includes(subcommand(args) ?? '') ||
    hasOption(args, '-v', '--version', '-h', '--help', '--service') ||
    // opencode runs language servers with its own binary.
    process.env('BUN_BE_BUN') !== undefined;
  const database = process.openFiles().find((path) => product.databaseName.test(basename(path)));
  return { role: isHelper ? 'helper' : 'agent', args, dir: database && dirname(database) };
}

export function isServer({ args }: Agent): boolean {
  return SERVER_COMMANDS.has(subcommand(args));
}

export function isHeadless({ args }: Agent): boolean {
  return subcommand(args) === 'run';
}

/** The session that it was started on. It may have moved on since. */
export function namedSession({ args }: Agent): string | undefined {
  return hasOption(args, '--fork') ? undefined : optionValue(args, '-s', '--session');
}

export function directoryOf({ args, cwd }: Agent): string | null {
  const word = subcommand(args);
  const chosen = CLIENT_COMMANDS.has(word) ? optionValue(args, '--dir') : word;
  const directory = cwd && chosen && resolve(cwd, chosen);
  // 1.x has moved into the directory by now, so that a relative path may lead nowhere.
  return directory && existsSync(directory) ? realPath(directory) : cwd;
}
