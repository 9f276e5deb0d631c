// A command line that is meant for other machines.
import { isAbsolute } from 'node:path';
import type { Host } from '../../../config/config.ts';
import type { Workspace } from '../../../config/workspace.ts';
import { UsageError } from '../../../model/errors.ts';
import { isWithin } from '../../../model/paths.ts';
import type { Arguments } from '../arguments.ts';
import { type Definition, FILTER_OPTIONS, HOSTS_OPTIONS } from '../definitions/definition.ts';

export interface Request {
  command: Definition;
  args: Arguments;
  hosts: readonly Host[];
  workspace: Workspace;
}

const FROM_HERE = /^\.\.?(\/|$)/;

/** Over there a relative path would start at the home directory, and `.` would be all of it. */
export function checkPaths({ command, args }: Request): void {
  const selectors = command.name === 'search' ? [] : args.words;
  const paths = [
    ...selectors.filter((word) => FROM_HERE.test(word) || word.includes('/')),
    ...['cwd', 'repo', 'in'].flatMap((option) => args.text(option) ?? []),
    // Any other relative --file is the end of a path, which means the same everywhere.
    ...[args.text('file') ?? ''].filter((file) => FROM_HERE.test(file)),
  ];
  const relative = paths.find((path) => !isAbsolute(path) && !isWithin(path, '~'));
  if (relative !== undefined)
    throw new UsageError(
      `"${relative}" means nothing on another machine: give its full path there, or '~/…' in quotes`,
    );
}

/** The command as a host is to run it. `instead` replaces options, and leaves out those that it makes undefined. */
export function wordsFor({ command, args }: Request, instead: Record<string, string | undefined> = {}): string[] {
  const declared = Object.entries({ ...command.options, ...(command.takesFilters && FILTER_OPTIONS) });
  const options = declared.flatMap(([name, { value }]) => {
    if (name in HOSTS_OPTIONS) return [];
    const given = name in instead ? instead[name] : value ? args.text(name) : args.flag(name);
    return given === true ? `--${name}` : given ? `--${name}=${given}` : [];
  });
  return [command.name, ...options, ...(args.words.length > 0 ? ['--', ...args.words] : [])];
}
