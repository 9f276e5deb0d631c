// Arguments are read by yargs's parser alone. The rest of yargs takes a third of a `node -e 0` to load, so it waits for help.ts.
import yargsParser from 'yargs-parser';
import { UsageError } from '../../model/errors.ts';
import { Arguments } from './arguments.ts';
import { COMMANDS, type Definition, FILTER_OPTIONS, GLOBAL_OPTIONS, LIST, type Options } from './definitions/index.ts';

const CONFIGURATION = {
  // Ids such as 12e3 and 0x1f are not numbers.
  'parse-numbers': false,
  'parse-positional-numbers': false,
  'boolean-negation': false,
  'camel-case-expansion': false,
  'dot-notation': false,
};

function readArguments(argv: readonly string[], command: Definition): Arguments {
  const options: Options = { ...command.options, ...(command.takesFilters && FILTER_OPTIONS), ...GLOBAL_OPTIONS };
  const declared = Object.entries(options);
  const { argv: values, error } = yargsParser.detailed([...argv], {
    configuration: CONFIGURATION,
    string: declared.flatMap(([name, { value }]) => (value ? name : [])),
    boolean: declared.flatMap(([name, { value }]) => (value ? [] : name)),
    // With no count, a flag would swallow a following "true" or "false". NaN asks for a value.
    narg: Object.fromEntries(declared.map(([name, { value }]) => [name, value ? Number.NaN : 0])),
    alias: Object.fromEntries(declared.flatMap(([name, { alias }]) => (alias ? [[name, alias]] : []))),
  });
  const known = ['_', ...declared.flatMap(([name, { alias }]) => [name, alias])];
  const unknown = Object.keys(values).find((name) => !known.includes(name));
  const mistake =
    error?.message.replace(/^./, (first) => first.toLowerCase()) ??
    (unknown === undefined ? unknown : `unknown argument: ${unknown}`);
  if (mistake !== undefined) throw new UsageError(`${mistake}: see "agentps ${command.name} --help"`);
  return new Arguments(values._.map(String), values);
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
  return { command, args: readArguments(at < 0 ? argv : argv.toSpliced(at, 1), command ?? LIST) };
}
