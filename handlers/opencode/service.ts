// The background service of 2.x, which runs every session's turns whether or not a terminal is attached.
// Its state file holds a password and is never read: its descriptors tell as much.

import { basename } from 'node:path';
import { type Agent, type Command, hasOption, realPath, unpackaged } from '../../src/kit/index.ts';

/** Where a client finds its service and its database. */
const ADDRESS_VARIABLES = ['XDG_STATE_HOME', 'XDG_DATA_HOME', 'OPENCODE_DB'];

export function holds({ processes }: Agent, database: string): boolean {
  return processes.some((process) => process.openFiles().includes(realPath(database)));
}

export function serviceOf(database: string, helpers: readonly Agent[]): Agent | undefined {
  return helpers.find((helper) => hasOption(helper.args, '--service') && holds(helper, database));
}

/** A command that reaches this very service. The `opencode` on PATH may be 1.x, or may not be there at all. */
export function serviceCommand({ process }: Agent, args: string[]): Command {
  const executable = process.executable() ?? '';
  return {
    program: /^opencode(\d|-cli)?$/.test(basename(unpackaged(executable))) ? executable : 'opencode',
    args,
    env: Object.fromEntries(ADDRESS_VARIABLES.map((name) => [name, process.env(name) ?? null])),
  };
}
