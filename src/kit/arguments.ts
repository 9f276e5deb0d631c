// Tells an agent's processes from all others, and reads their command lines.
// Only the program that runs counts, so that an editor or a `grep` that mentions an agent is never taken for it.

import { basename } from 'node:path';
import { memoEach } from '../model/collections.ts';
import type { Process } from '../model/process.ts';
import type { BeginOptions, Version } from './handler.ts';
import type { Recognition } from './running.ts';

/** What may run a program as its script. `node` includes Bun. A native program counts under each of them. */
export type Runtime = 'node' | 'python' | 'any';

const INTERPRETERS: { runtime: Runtime; name: RegExp; valueOptions: string[] }[] = [
  { runtime: 'node', name: /^(node(js)?\d*|bun)$/, valueOptions: ['-r', '--require', '--import', '--loader'] },
  // The module after `-m` is left to stand for the script. The code after `-c` is passed over.
  { runtime: 'python', name: /^([Pp]ython|pypy)[\d.]*t?$/, valueOptions: ['-W', '-X', '-c'] },
];

const PACKAGING_WORDS = [
  ...['wrapped_*', 'unwrapped', 'raw', 'real', 'orig', 'bin', 'exe', 'v?\\d+(?:\\.\\d+){1,3}'],
  ...['[Ll]inux', '[Dd]arwin', 'macos', 'apple', 'unknown', 'gnu', 'musl', 'static', 'baseline'],
  ...['x86[_-]64', 'x64', 'amd64', 'aarch64', 'arm64', 'armv7'],
];
const PACKAGING = new RegExp(`(?:[-_.](?:${PACKAGING_WORDS.join('|')})){1,8}$`);

/** A program's path without what packagers add to its name, as in `.NAME-wrapped` and `NAME-linux-x86_64.bin`. */
export function unpackaged(path: string): string {
  const at = path.lastIndexOf('/') + 1;
  const name = path.slice(at).replace(PACKAGING, '');
  return at + name.length === path.length ? path : path.slice(0, at) + name.replace(/^\.+/, '');
}

/** A word of a command line that names what runs. */
interface ProgramWord {
  at: number;
  text: string;
  /** As `unpackaged` gives it. */
  plain: string;
  runtime: Runtime;
}

/** The executable, then an interpreter's script. Every handler asks about every process, so this is worked out once. */
const programWordsIn = memoEach((argv: readonly string[]): ProgramWord[] => {
  const wordAt = (at: number, runtime: Runtime): ProgramWord => {
    const text = argv[at] ?? '';
    return { at, text, plain: unpackaged(text), runtime };
  };
  const executable = wordAt(0, 'any');
  const interpreter = INTERPRETERS.find(({ name }) => name.test(basename(executable.plain)));
  if (!interpreter) return [executable];
  const at = 1 + firstWordIndex(argv.slice(1), interpreter.valueOptions);
  const runsCode = interpreter.runtime === 'python' && argv.slice(1, at).includes('-c');
  return at > 0 && !runsCode ? [executable, wordAt(at, interpreter.runtime)] : [executable];
});

/**
 * The arguments of a process that runs a program, natively or as a script. `path` is tested against the path as it was
 * invoked, and as `unpackaged` gives it. Null for any other process, however much it mentions the program.
 */
export function argumentsOf({ argv }: Process, path: RegExp, runtime: Runtime = 'any'): readonly string[] | null {
  for (const word of programWordsIn(argv)) {
    const isAllowed = runtime === 'any' || word.runtime === 'any' || word.runtime === runtime;
    if (isAllowed && (path.test(word.text) || (word.plain !== word.text && path.test(word.plain))))
      return argv.slice(word.at + 1);
  }
  return null;
}

/** An agent's command line. Each list is one text, with spaces between its words. */
export interface Program {
  /** Fits the path of its executable or its script, or the name of its Python module. */
  path: RegExp;
  /** Name the one that the agent is written for, since an unrelated script can have its name. */
  runtime: Runtime;
  /** The options that take one value. Leave out those that take a list. */
  valueOptions?: string;
  /** The options that take none. */
  flags?: string;
  /** The subcommands that open no session. */
  helperCommands?: string;
  /** The options with which it opens none, such as `--help`. */
  helperOptions?: string;
  /** The subcommands and options with which it runs one task and takes no keys. */
  headless?: string;
  /** The options that narrow what it may do, and that a resume forgets. `--mode=plan` means that value alone. */
  restrictions?: string;
  /** Tells the helpers that those lists cannot. */
  isHelper?(args: readonly string[], process: Process): boolean;
  /** Tells another maker's program of the same name. */
  isNamesake?(process: Process, args: readonly string[]): boolean;
  /** The store that it has open, where that shows more than its environment does. */
  storeOf?(process: Process): string | undefined;
}

/** The words of a list that is written as one text. */
export const wordsOf = (list = ''): string[] => list.match(/\S+/g) ?? [];

/** The subcommand in a program's arguments, as `subcommandOf` finds it. */
export function commandOf(args: readonly string[], { valueOptions, flags }: Program): string | undefined {
  return subcommandOf(args, wordsOf(valueOptions), wordsOf(flags));
}

/** A handler's `recognise`. */
export function program(described: Program): (process: Process) => Recognition | null {
  return (process) => {
    const args = argumentsOf(process, described.path, described.runtime);
    if (!args || described.isNamesake?.(process, args)) return null;
    const isHelper =
      wordsOf(described.helperCommands).includes(commandOf(args, described) ?? '') ||
      hasOption(args, ...wordsOf(described.helperOptions)) ||
      described.isHelper?.(args, process);
    const command = commandOf(args, described);
    const isHeadless = wordsOf(described.headless).some((word) =>
      word.startsWith('-') ? hasOption(args, word) : word === command,
    );
    const restrictions = restrictionsIn(args, described);
    return {
      role: isHelper ? 'helper' : 'agent',
      args,
      dir: described.storeOf?.(process),
      ...(isHeadless && { headless: true }),
      ...(restrictions.length > 0 && { restrictions }),
    };
  };
}

/** An option that is neither among the flags nor among those with one value takes a list. */
function restrictionsIn(args: readonly string[], { restrictions, flags, valueOptions }: Program): string[] {
  const [wanted, options] = [wordsOf(restrictions), optionsPart(args)];
  return options.flatMap((arg, at) => {
    const [name = ''] = arg.split('=', 1);
    if (![name, arg, `${arg}=${options[at + 1]}`].some((form) => wanted.includes(form))) return [];
    if (name !== arg || wordsOf(flags).includes(name)) return arg;
    const next = options.findIndex((other, index) => index > at && other.startsWith('-'));
    const values = options.slice(at + 1, next < 0 ? undefined : next);
    return [arg, ...(wordsOf(valueOptions).includes(name) ? values.slice(0, 1) : values)];
  });
}

/** The start of a `begin` for an agent that takes `--session-id`. Where the user's arguments choose a session, they win. */
export function choosingId({ id, args }: BeginOptions): { session?: string; args: string[] } {
  const isChosen = hasOption(args, ...wordsOf('--session-id --session-file -r --resume -c --continue'));
  return id && !isChosen ? { session: id, args: ['--session-id', id, ...args] } : { args: [...args] };
}

/** A prompt as the last argument of an agent that may not know `--`. A space keeps it from being an option or a subcommand. */
export function asPlainWord(prompt: string | undefined): string[] {
  return prompt ? [/^[-@]|^\S+$/.test(prompt) ? ` ${prompt}` : prompt] : [];
}

/** The options that name a session by its UUID. Each list is one text, with spaces between its words. */
export interface IdOptions {
  resume: string;
  /** Those that give a new session its id. */
  create?: string;
  /** Those with which `resume` names the session to copy, and not the one that is opened. */
  fork?: string;
}

/** The session that a command line opens. Anything but a whole id may be a title. */
export function idInOptions(args: readonly string[], { resume, create, fork }: IdOptions): string | undefined {
  const resumed = hasOption(args, ...wordsOf(fork)) ? undefined : optionValue(args, ...wordsOf(resume));
  return (optionValue(args, ...wordsOf(create)) ?? resumed)?.match(/^[0-9a-f-]{36}$/i)?.[0];
}

function optionsPart(args: readonly string[]): readonly string[] {
  const end = args.indexOf('--');
  return end < 0 ? args : args.slice(0, end);
}

function firstWordIndex(args: readonly string[], optionsWithValue: readonly string[]): number {
  return optionsPart(args).findIndex(
    (arg, at) => !arg.startsWith('-') && !optionsWithValue.includes(args[at - 1] ?? ''),
  );
}

/** The first argument that is neither an option nor a known option's value. It may be the value of an unknown one. */
export function firstWordOf(args: readonly string[], optionsWithValue: readonly string[]): string | undefined {
  return args[firstWordIndex(args, optionsWithValue)];
}

/**
 * The first word, where it cannot be an option's value. `optionsWithValue` take one value, and `flags` take none.
 * After any other option there is no telling, and so no subcommand. Leave out the options that take a list.
 */
export function subcommandOf(
  args: readonly string[],
  optionsWithValue: readonly string[],
  flags: readonly string[] = [],
): string | undefined {
  const at = firstWordIndex(args, optionsWithValue);
  const before = args[at - 1] ?? '';
  return !before.startsWith('-') || hasOption([before], ...optionsWithValue, ...flags) ? args[at] : undefined;
}

export function hasOption(args: readonly string[], ...names: string[]): boolean {
  return optionsPart(args).some((arg) => names.some((name) => arg === name || arg.startsWith(`${name}=`)));
}

/** The value of `--name value` or `--name=value`. */
export function optionValue(args: readonly string[], ...names: string[]): string | undefined {
  const options = optionsPart(args);
  for (const [at, arg] of options.entries()) {
    if (names.includes(arg)) return options[at + 1]?.startsWith('-') ? undefined : options[at + 1];
    if (names.some((name) => arg.startsWith(`${name}=`))) return arg.slice(arg.indexOf('=') + 1);
  }
  return undefined;
}

/** An option with a value from a transcript, or nothing if the value could be taken for something else. */
export function replayOption(name: string, value: string | null | undefined): string[] {
  return value && /^\w[\w.:/@-]*$/.test(value) ? [name, value] : [];
}

export function parseVersion(text: string | undefined): Version | null {
  return (
    /\d+\.\d+\.\d+/
      .exec(text ?? '')?.[0]
      .split('.')
      .map(Number) ?? null
  );
}

export function isAtLeast(version: Version | null, wanted: Version): boolean {
  if (!version) return false;
  const differs = wanted.findIndex((part, at) => part !== version[at]);
  return differs < 0 || (version[differs] ?? 0) > (wanted[differs] ?? 0);
}
