// Hands a command line to yargs, which parses it by the command's own definition and calls its handler.

import yargs, { type Argv } from 'yargs';
import { openWorkspace } from '../../config/workspace.ts';
import { asList, type Fields } from '../../kit/json.ts';
import { UsageError } from '../../model/errors.ts';
import { closest } from '../../model/text.ts';
import { directReader } from '../../queries/reader.ts';
import { type Options, readOptions } from '../options.ts';
import { isPath } from '../selection.ts';
import { type CommandModule, GLOBAL_OPTIONS, isFilter } from './command.ts';
import {
  ALIASES,
  aliasesOf,
  COMMANDS,
  GROUPS,
  loadCommand,
  loadCommands,
  loadWithAliases,
  SELECTORS,
} from './commands.ts';
import { indexingProgress, print, warn, windowOf } from './output.ts';

/** Set by the bundler. */
declare const VERSION: string;

const PARSING = {
  // Ids such as 12e3 and 0x1f are not numbers.
  'parse-numbers': false,
  'parse-positional-numbers': false,
  'boolean-negation': false,
  'camel-case-expansion': false,
  'dot-notation': false,
};
const PASSING_ON = { 'populate--': true, 'unknown-options-as-args': true };
const WIDEST_HELP = 100;

/** yargs's own --help would also take a search for the word "help" as one. */
function newParser(parsing: object | false = {}): Argv {
  const parser = yargs()
    .scriptName('agentps')
    .locale('en')
    .parserConfiguration({ ...PARSING, ...parsing });
  return parser.help(false).version(false).exitProcess(false).wrap(null).usageConfiguration({ 'hide-types': true });
}

function declare(parser: Argv, options: Options): Argv {
  for (const entry of Object.entries(options)) {
    const [name, { describe, value, alias }] = entry;
    const group = name in GLOBAL_OPTIONS ? 'Global options:' : isFilter(entry) ? 'Filters:' : 'Options:';
    // With no count, a flag would swallow a following "true" or "false".
    const kind = value ? ({ type: 'string', requiresArg: true } as const) : ({ type: 'boolean', nargs: 0 } as const);
    parser.option(name, { ...kind, alias, group, describe: value ? `${value}: ${describe}` : describe });
  }
  return parser;
}

/** Resolves to the exit status. */
export async function dispatch(argv: readonly string[]): Promise<number> {
  const { name, rest, isTyped } = await findCommand(argv);
  if (name === 'help') return dispatch([...rest, '--help']);
  const command = await loadCommand(name);
  if (!command) {
    const meant = closest(name, [...Object.keys(COMMANDS), ...Object.keys(ALIASES)]);
    throw new UsageError(
      `there is no command "${name}": ${meant ? `did you mean "${meant}"?` : '"agentps --help" lists them'}`,
    );
  }
  const options = { ...command.options, ...GLOBAL_OPTIONS };
  let status = 0;
  // The words are not declared as positionals, since yargs would parse each again as if it were an option's value.
  // The command is declared as the default one, since for any other yargs lays out its help on every run.
  await newParser(command.passesOn && PASSING_ON)
    .command(
      '$0',
      command.describe,
      (parser) => declare(parser, options),
      async (given) => {
        if (given.help) print([await (isTyped ? helpFor(name, command) : overview())]);
        else if (given.version) print([VERSION]);
        else status = await run(name, command, given._.slice(1).map(String), given);
      },
    )
    .strictOptions()
    .fail((message, error) => {
      throw message ? mistake(message, name, options) : error;
    })
    .parseAsync([name, ...rest]);
  return status;
}

/** The command is the first word that is no option or option's value. Without one, or before a path, it is `list`. */
async function findCommand(argv: readonly string[]): Promise<{ name: string; rest: string[]; isTyped: boolean }> {
  const early: Options = argv[0]?.startsWith('-') ? { ...(await loadCommand('list'))?.options, ...GLOBAL_OPTIONS } : {};
  const takesValue = (word = ''): boolean =>
    Object.entries(early).some(
      ([name, { value, alias }]) => value && [`--${name}`, alias && `-${alias}`].includes(word),
    );
  const at = argv.findIndex((word, index) => !word.startsWith('-') && !takesValue(argv[index - 1]));
  const word = argv[at];
  if (word === undefined || isPath(word)) {
    const isWatching = argv.length === 0 && process.stdout.isTTY && process.stdin.isTTY;
    return { name: isWatching ? 'top' : 'list', rest: [...argv], isTyped: false };
  }
  const [name, ...added] = (Object.hasOwn(ALIASES, word) && ALIASES[word]) || [word];
  return { name, rest: [...added, ...argv.toSpliced(at, 1)], isTyped: true };
}

function mistake(message: string, command: string, options: Options): UsageError {
  const [, unknown] = /^Unknown arguments?: ([^,]*)/.exec(message) ?? [];
  const meant = unknown && unknown.length > 1 && closest(unknown, Object.keys(options));
  const cause = unknown ? `unknown argument: ${unknown}` : message.replace(/^./, (first) => first.toLowerCase());
  return new UsageError(`${cause}: ${meant ? `did you mean --${meant}?` : `see "agentps ${command} --help"`}`);
}

async function run(name: string, command: CommandModule, words: string[], given: Fields): Promise<number> {
  const options = readOptions({ ...command.options, ...GLOBAL_OPTIONS }, given);
  const unknown = command.passesOn && words.map((word) => /^--?([^\s=]+)(=|$)/.exec(word)?.[1]).find(Boolean);
  if (unknown) throw mistake(`Unknown argument: ${unknown}`, name, command.options);
  if (!command.words && words.length > 0) {
    const wayOut = 'cwd' in command.options ? 'narrow it with a filter, such as --cwd' : `see "agentps ${name} --help"`;
    throw new UsageError(`${name} takes no selector: ${wayOut}`);
  }
  const workspace = await openWorkspace(options.config);
  for (const warning of workspace.config.warnings) warn(warning);
  const call = {
    words,
    passed: asList(given['--']).map(String),
    options,
    workspace,
    reader: directReader(workspace, indexingProgress()),
    commands: loadWithAliases,
  };
  const running =
    given.host === undefined ? command.run(call) : (await import('./hosts.ts')).runOnHosts(name, command, call, given);
  return workspace.handlers.files.size + workspace.handlers.problems.length > 0 ? running.finally(exitSoon) : running;
}

async function helpFor(name: string, { words = '', describe, options, examples }: CommandModule): Promise<string> {
  const aliases = aliasesOf(name);
  const parser = helpParser({ ...options, ...GLOBAL_OPTIONS });
  parser.usage(`agentps ${name} ${words}\n\n${describe}.${aliases.length > 0 ? ` Also: ${aliases.join(', ')}.` : ''}`);
  const help = await (words.includes('selector') ? parser.epilogue(SELECTORS) : parser).getHelp();
  // yargs would wrap them, and a wrapped command cannot be pasted.
  return [help, '', 'Examples:', ...examples.flatMap(([line, effect]) => [`  # ${effect}`, `  ${line}`])].join('\n');
}

async function overview(): Promise<string> {
  const commands = await loadCommands();
  const width = Math.max(...[...commands.keys()].map(({ length }) => length)) + 2;
  const groups = Object.entries(GROUPS).map(([title, own]) =>
    [`${title}:`, ...Object.keys(own).map((name) => `  ${name.padEnd(width)}${commands.get(name)?.describe}`)].join(
      '\n',
    ),
  );
  const opening = 'agentps <command>\n\nps for coding agents. Alone it opens top. In a pipe, it lists.';
  const aliases = Object.entries(ALIASES).map(([alias, meant]) => `${alias} for ${meant.join(' ')}`);
  const closing = `"agentps <command> --help" has options and examples.\nOther names: ${aliases.join(', ')}.`;
  // yargs has groups for options, but not for commands.
  const options = await helpParser(GLOBAL_OPTIONS).usage('').epilogue(closing).getHelp();
  return [opening, ...groups, options.trimStart()].join('\n\n');
}

function helpParser(options: Options): Argv {
  return declare(newParser(), options).wrap(Math.min(WIDEST_HELP, windowOf(process.stdout)?.columns ?? WIDEST_HELP));
}

/** A user's handler may have left a timer or a socket, which would keep us from ever ending. */
function exitSoon(): void {
  const exitOnceWritten = (): unknown => process.stdout.write('', () => process.stderr.write('', () => process.exit()));
  setTimeout(exitOnceWritten).unref();
}
