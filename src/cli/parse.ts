import yargs, { type Argv } from 'yargs';
import { asList } from '../kit/json.ts';
import { UsageError } from '../model/errors.ts';
import { Arguments } from './arguments.ts';
import { COMMANDS, type Definition, FILTER_OPTIONS, GLOBAL_OPTIONS, LIST, type Options } from './definitions/index.ts';

const PARSER = {
  // Ids such as 12e3 and 0x1f are not numbers.
  'parse-numbers': false,
  'parse-positional-numbers': false,
  'boolean-negation': false,
  'camel-case-expansion': false,
  'dot-notation': false,
};

function declare(parser: Argv, options: Options, group: string): Argv {
  for (const [name, { describe, value, alias }] of Object.entries(options)) {
    // With no `nargs`, a flag would swallow a following "true" or "false".
    const kind = value ? ({ type: 'string', requiresArg: true } as const) : ({ type: 'boolean', nargs: 0 } as const);
    parser.option(name, { ...kind, alias, group, describe: value ? `${value}: ${describe}` : describe });
  }
  return parser;
}

function baseParser(): Argv {
  return yargs()
    .scriptName('agentps')
    .locale('en')
    .help(false)
    .version(false)
    .exitProcess(false)
    .parserConfiguration(PARSER);
}

function commandParser(command: Definition): Argv {
  const parser = declare(baseParser(), command.options, 'Options:');
  if (command.takesFilters) declare(parser, FILTER_OPTIONS, 'Filters:');
  return declare(parser, GLOBAL_OPTIONS, 'Global options:');
}

/** The first word that is not a global option or its value. */
function commandIndex(argv: readonly string[]): number {
  const takesValue = (arg = ''): boolean =>
    [GLOBAL_OPTIONS, FILTER_OPTIONS, LIST.options].some((options) => options[arg.slice(2)]?.value);
  return argv.findIndex(
    (arg, at) => !arg.startsWith('-') && !(argv[at - 1]?.startsWith('--') && takesValue(argv[at - 1])),
  );
}

/** `command` is null for a bare `agentps`, which takes the options of `list`. */
export function parse(argv: readonly string[]): { command: Definition | null; args: Arguments } {
  const at = commandIndex(argv);
  const command = COMMANDS.find(({ name }) => name === argv[at]) ?? null;
  if (argv[at] === 'help') return parse([...argv.toSpliced(at, 1), '--help']);
  if (at >= 0 && !command) throw new UsageError(`there is no command "${argv[at]}": "agentps --help" lists them`);

  const values = commandParser(command ?? LIST)
    .strictOptions()
    .fail((message) => {
      throw new UsageError(
        `${message.replace(/^./, (first) => first.toLowerCase())}: see "agentps ${command?.name ?? 'list'} --help"`,
      );
    })
    .parseSync(at < 0 ? argv : argv.toSpliced(at, 1));
  return { command, args: new Arguments(asList(values._).map(String), values) };
}

export function helpFor(command: Definition | null): Promise<string> {
  const parser = command ? commandParser(command) : declare(baseParser(), GLOBAL_OPTIONS, 'Global options:');
  parser.wrap(Math.min(100, process.stdout.columns || 100)).usageConfiguration({ 'hide-types': true });
  if (command) {
    parser.usage(`agentps ${command.name} ${command.words ?? ''}\n\n${command.describe}.`);
    for (const [line, effect] of command.examples) parser.example(line, effect);
  } else {
    parser.usage(
      'agentps <command>\n\nps for coding agents. Alone it opens top; in a pipe, or with options, it lists.',
    );
    for (const { name, words = '', describe } of COMMANDS) parser.command(`${name} ${words}`, describe);
  }
  if (!command || command.words?.includes('selector'))
    parser.epilogue('A selector is a session id or its prefix, INSTANCE:ID, pid:N, or a path such as "."');
  return parser.getHelp();
}
