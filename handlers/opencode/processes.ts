// Tells opencode's processes from others, and reads what each gives away: its command line, its terminal's title,
// its tabs and its open database.

import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import * as kit from '../../src/kit/index.ts';
import { type Agent, asObject, asObjects, type Command, type Program } from '../../src/kit/index.ts';
import { type OpencodeSource, PLACEHOLDER_TITLE, type Product } from './store.ts';

const VALUE_OPTIONS = '-s --session -m --model --agent --prompt --port --hostname --log-level --server';
const FLAGS = '--print-logs --pure --auto --mini --mdns --standalone -c --continue --fork';
const CLIENT_COMMANDS = new Set<unknown>(['run', 'attach', 'pr', 'mini']);
const SERVER_COMMANDS = new Set<unknown>(['serve', 'web', 'acp']);
/** Any other first word is a directory. */
const HELPER_COMMANDS = `acp agent api auth completion db debug export github import mcp models pair plug plugin
  providers reload serve service session stats uninstall update upgrade web x`;

const subcommand = (args: readonly string[]): string | undefined =>
  kit.subcommandOf(args, kit.wordsOf(VALUE_OPTIONS), kit.wordsOf(FLAGS));

export function programOf({ program: own, databaseName }: Product): Program {
  return {
    ...own,
    runtime: 'node',
    valueOptions: VALUE_OPTIONS,
    flags: FLAGS,
    headless: 'run',
    restrictions: '--pure',
    helperCommands: `${HELPER_COMMANDS} ${own.helperCommands ?? ''}`,
    helperOptions: '-v --version -h --help --service',
    // opencode runs language servers with its own binary.
    isHelper: (_args, process) => process.env('BUN_BE_BUN') !== undefined,
    storeOf(process) {
      const database = process.openFiles().find((path) => databaseName.test(basename(path)));
      return database && dirname(database);
    },
  };
}

export const isServer = ({ args }: Agent): boolean => SERVER_COMMANDS.has(subcommand(args));
export const isService = ({ args }: Agent): boolean => kit.hasOption(args, '--service');
export const isHeadless = ({ args }: Agent): boolean => subcommand(args) === 'run';

/** The session that it was started on. It may have moved on since. */
export function namedSession({ args }: Agent): string | undefined {
  return kit.hasOption(args, '--fork') ? undefined : kit.optionValue(args, '-s', '--session');
}

export function directoryOf({ args, cwd }: Agent): string | null {
  const word = subcommand(args);
  const chosen = CLIENT_COMMANDS.has(word) ? kit.optionValue(args, '--dir') : word;
  const directory = cwd && chosen && resolve(cwd, chosen);
  // 1.x has moved into the directory by now, so that a relative path may lead nowhere.
  return directory && existsSync(directory) ? kit.realPath(directory) : cwd;
}

/** An agent, with what its terminal's title says. */
export interface Client extends Agent {
  /** The title of the session on its screen, perhaps cut short. */
  shownTitle: string | undefined;
  /** It is on its home screen, or in a session that has no title yet. */
  showsUntitled: boolean;
}

export function toClient({ titlePrefix, untitled }: Product, agent: Agent): Client {
  // A headless run sets no title, so that its terminal's may be left from an earlier program.
  const title = isHeadless(agent) ? '' : (agent.title ?? '');
  const shownTitle = title.startsWith(titlePrefix) ? title.slice(titlePrefix.length) : undefined;
  // The fork of a session that has no title shows the placeholder.
  if (PLACEHOLDER_TITLE.test(shownTitle ?? '')) return { ...agent, shownTitle: undefined, showsUntitled: true };
  return { ...agent, shownTitle, showsUntitled: title === untitled };
}

/** opencode shows the first 37 characters of a title that is longer than 40. A title not its own rules nothing out. */
export function fitsTitle({ known }: OpencodeSource, { shownTitle: shown, showsUntitled }: Client): boolean {
  if (showsUntitled) return known?.title === undefined;
  if (!shown) return true;
  const title = known?.title ?? '';
  return title.length > 40 ? shown.replace(/(…|\.\.\.)$/, '') === title.slice(0, 37) : shown === title;
}

/** The sessions that have a tab in any 2.x terminal of this user. Those of headless runs get none. */
export function sessionsInTabs({ process }: Agent): unknown[] {
  const state = process.env('XDG_STATE_HOME') ?? `${process.env('HOME')}/.local/state`;
  const { global, cwd } = kit.readOptionalObject(`${state}/opencode/latest/tui/tabs.json`);
  const strips = [global, ...Object.values(asObject(cwd))];
  return strips.flatMap((strip) => asObjects(asObject(strip).tabs)).map(({ sessionID }) => sessionID);
}

/** Where a client finds its service and its database. */
const ADDRESS_VARIABLES = ['XDG_STATE_HOME', 'XDG_DATA_HOME', 'OPENCODE_DB'];

export const hasOpen = (agent: Agent, database: string): boolean =>
  kit.openFilesOf(agent).includes(kit.realPath(database));

/**
 * The background service of 2.x, which runs every session's turns whether or not a terminal is attached.
 * Its state file holds a password and is never read: its descriptors tell as much.
 */
export function serviceOf(database: string, helpers: readonly Agent[]): Agent | undefined {
  return helpers.find((helper) => isService(helper) && hasOpen(helper, database));
}

/** A command that reaches this very service. The `opencode` on PATH may be 1.x, or may not be there at all. */
export function serviceCommand({ process }: Agent, args: string[]): Command {
  const executable = process.executable() ?? '';
  return {
    program: /^opencode(\d|-cli)?$/.test(basename(kit.unpackaged(executable))) ? executable : 'opencode',
    args,
    env: Object.fromEntries(ADDRESS_VARIABLES.map((name) => [name, process.env(name) ?? null])),
  };
}
