// What a command module is made of, and the options that several commands share.

import { THIS_MACHINE } from '../../config/config.ts';
import type { Workspace } from '../../config/workspace.ts';
import { Failure, UsageError } from '../../model/errors.ts';
import { DAY, SECOND } from '../../model/time.ts';
import { type Found, findAgain, findOne, type Reader } from '../../queries/reader.ts';
import { duration, flag, names, type Option, type Options, text, type Values } from '../options.ts';
import type { RemoteCall } from '../remote/queries.ts';
import { FILTERS, parseSelector, toActOn } from '../selection.ts';
import type { Pickable } from '../tui/state.ts';
import { canDraw, reportProblems } from './output.ts';

export const GLOBAL_OPTIONS = {
  json: flag('Print JSON, and nothing else, on standard output'),
  config: text('PATH', 'Use this configuration file'),
  help: flag('Show help', 'h'),
  version: flag('Show the version', 'v'),
};

export const CONFIRMATION = { yes: flag('Go ahead without asking', 'y'), 'dry-run': flag('Show the plan and stop') };

export const EXIT_CODE = { 'exit-code': flag('Exit with 1 when nothing matches') };

export const PRINT = { print: flag('Print the shell command and do not run it') };

export const WINDOW = { window: flag('Open it in a tmux window, and return') };

export const START_IN = { in: text('DIR', 'Start here instead of in the recorded directory') };

const offers = ({ config }: Workspace): string[] => ['all', THIS_MACHINE, ...config.hosts.map(({ name }) => name)];

/** For a command that merges the answers of several machines. */
export const HOSTS = {
  host: { ...names('NAMES', 'Ask these machines through ssh: a,b, "local" or "all"'), offers },
  'host-timeout': duration('Wait this long for each. The default is 20s'),
};

/** For a command that another machine's agentps can run in its place. The dispatcher sees to that. */
export const ONE_HOST = {
  host: { ...names('NAME', 'Run it on another machine, through ssh'), offers },
  'host-timeout': duration('Wait this long to connect. The default is 20s'),
};

/** One run of a command. */
export interface Call<Declared extends Options = Record<never, Option>> {
  /** What follows the command's name, other than options. */
  words: readonly string[];
  /** What follows `--`, for a command that `passesOn`. For any other, that is among the words. */
  passed: readonly string[];
  options: Values<Declared & typeof GLOBAL_OPTIONS>;
  workspace: Workspace;
  reader: Reader;
  /** Every command, by name and by alias. */
  commands(): Promise<ReadonlyMap<string, CommandModule>>;
  /** With --host: the same command line, for other machines. */
  remote?: RemoteCall;
}

export interface CommandModule<Declared extends Options = Options> {
  /** The words after its name, as help shows them. Without this it takes none. */
  words?: string;
  /** True where what follows `--` is for another program. A word with a space in it may then begin with a dash. */
  passesOn?: boolean;
  /** Which ids completion offers, where that is not those of all sessions. */
  completes?: 'running' | 'trashed';
  describe: string;
  options: Declared;
  examples: readonly [line: string, effect: string][];
  /** A check that this machine makes before another one runs the command. Gives an exit status to refuse. */
  beforeHost?(call: Call<Declared>): Promise<number | null>;
  /** Resolves to the exit status. */
  run(call: Call<Declared>): Promise<number>;
}

/** Gives `run` the types of the options. */
export const defineCommand = <Declared extends Options>(command: CommandModule<Declared>): CommandModule<Declared> =>
  command;

export const isFilter = ([name, option]: [string, Option]): boolean => (FILTERS as Options)[name] === option;

/**
 * For the commands that take exactly one session. With `live`, a path means the one that runs there. With `picks`, a
 * terminal that names none is offered those sessions.
 */
export async function theSession(
  { words, reader, workspace }: Pick<Call, 'words' | 'reader' | 'workspace'>,
  { live = false, picks, changes }: { live?: boolean; picks?: Pickable; changes?: boolean } = {},
): Promise<Found> {
  const [word, ...others] = words;
  if (word === undefined && picks && canDraw()) {
    const picked = await (await import('../tui/app.ts')).pickSession(workspace, picks);
    if (!picked) throw new Failure('no session was picked');
    return findAgain(reader, picked);
  }
  if (word === undefined || others.length > 0) throw new UsageError('give one session id, or the start of one');
  const selector = parseSelector(word, workspace);
  const found = await findOne(reader, changes ? toActOn(selector, workspace) : selector, { live });
  reportProblems(found.problems);
  return { ...found, problems: [] };
}

/** How often `wait` and `watch` look. */
export const DELAY = {
  delay: {
    ...duration('Look this often. The default is 1s', 'd'),
    read(given: unknown, name: string): number {
      const delay = duration('').read(given, name) ?? SECOND;
      if (delay === 0 || delay > DAY) throw new UsageError('--delay must be more than 0, and a day at most');
      return delay;
    },
  },
};

/** The directory to write as `~`. Each host has a home of its own, so their paths stay whole. */
export const homeOf = ({ remote, workspace }: Pick<Call, 'remote' | 'workspace'>): string =>
  remote ? '/' : workspace.places.home;
