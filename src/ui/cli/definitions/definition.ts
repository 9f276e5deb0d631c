// What a command is declared with.
import type { Workspace } from '../../../config/workspace.ts';
import type { Arguments } from '../arguments.ts';

export interface Option {
  describe: string;
  /** What its value is called. An option without one is a flag. */
  value?: string;
  alias?: string;
}

export type Options = Readonly<Record<string, Option>>;

/** Resolves to the exit status. */
export type Run = (args: Arguments, workspace: Workspace) => Promise<number>;

export interface Definition {
  name: string;
  /** The words after the name, as help shows them. */
  words?: string;
  describe: string;
  options: Options;
  takesFilters?: true;
  examples: readonly [command: string, effect: string][];
  load(): Promise<{ run: Run }>;
}

export const GLOBAL_OPTIONS: Options = {
  json: { describe: 'Print JSON, and nothing else, on standard output' },
  config: { value: 'PATH', describe: 'Use this configuration file' },
  help: { alias: 'h', describe: 'Show help' },
  version: { describe: 'Show the version' },
};

export const FILTER_OPTIONS: Options = {
  agent: { value: 'NAMES', describe: 'Only these agents, such as claude,codex' },
  cwd: { value: 'PATH', describe: 'Only sessions at or under this directory' },
  repo: { value: 'PATH', describe: 'Only sessions in this repository or its worktrees' },
  live: { describe: 'Only running sessions' },
  status: { value: 'NAMES', describe: 'Only blocked, working, idle or unknown ones' },
  since: { value: 'TIME', describe: 'Only those used since then: 2h, 30d or a date' },
  'older-than': { value: 'TIME', describe: 'Only those last used before then' },
  orphans: { describe: 'Only sessions whose directory is gone' },
};

export const CONFIRMATION_OPTIONS: Options = {
  yes: { alias: 'y', describe: 'Go ahead without asking' },
  'dry-run': { describe: 'Show the plan and stop' },
};

export const PRINT_OPTION: Options = { print: { describe: 'Print the shell command and do not run it' } };

export const HOSTS_OPTIONS: Options = {
  host: { value: 'NAMES', describe: 'Ask these machines through ssh: a,b, "local" or "all"' },
  'host-timeout': { value: 'DURATION', describe: 'Wait this long for each, and not 20s' },
};

export const ONE_HOST_OPTIONS: Options = {
  host: { value: 'NAME', describe: 'Run it on another machine, through ssh' },
  'host-timeout': { value: 'DURATION', describe: 'Wait this long to connect, and not 20s' },
};
