import { basename } from 'node:path';
import type { Process } from '../model/process.ts';
import type { Version } from './handler.ts';

const INTERPRETER = /^(node(js)?\d*|bun)$/;
const INTERPRETER_OPTIONS_WITH_VALUE = ['-r', '--require', '--import', '--loader'];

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

/**
 * The arguments of a process that runs a program, either natively or as a Node script. `program` is tested against
 * the path as it was invoked, and as `unpackaged` gives it. Null for any other process, however much it mentions it.
 */
export function argumentsOf({ argv }: Process, program: RegExp): readonly string[] | null {
  const isProgram = (path = ''): boolean => program.test(path) || program.test(unpackaged(path));
  const [first = ''] = argv;
  if (isProgram(first)) return argv.slice(1);
  if (!INTERPRETER.test(basename(unpackaged(first)))) return null;
  const at = 1 + firstWordIndex(argv.slice(1), INTERPRETER_OPTIONS_WITH_VALUE);
  return at > 0 && isProgram(argv[at]) ? argv.slice(at + 1) : null;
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
