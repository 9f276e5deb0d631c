// Every command and option, declared once. A command's code is loaded only when it runs.
import type { Workspace } from '../inventory/workspace.ts';
import type { Arguments } from './arguments.ts';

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

const CONFIRMATION_OPTIONS: Options = {
  yes: { alias: 'y', describe: 'Go ahead without asking' },
  'dry-run': { describe: 'Show the plan and stop' },
};

const PRINT_OPTION: Options = { print: { describe: 'Print the shell command and do not run it' } };

export const LIST: Definition = {
  name: 'list',
  words: '[selector..]',
  describe: 'List sessions, those that need you first',
  takesFilters: true,
  options: {
    columns: { value: 'NAMES', describe: 'Show these columns, or add some: +mem,cpu,model,branch' },
    sort: { value: 'ORDER', describe: 'By date or by path' },
    limit: { value: 'N', describe: 'At most this many rows, or "all"' },
    'no-headers': { describe: 'Leave out the header and the separator' },
    quiet: { alias: 'q', describe: 'Print full ids alone' },
    all: { describe: 'Add processes that only mention an agent' },
    traces: { describe: 'Add where each store is, and its newest files' },
  },
  examples: [
    ['agentps list --status blocked', 'Who is waiting for me?'],
    ['agentps list . --since 7d', "This directory's last week"],
  ],
  load: () => import('./commands/list.ts'),
};

export const TOP: Definition = {
  name: 'top',
  describe: 'Watch sessions and act on them, in a full-screen view',
  options: { delay: { value: 'SECONDS', alias: 'd', describe: 'Refresh this often; 0 turns that off' } },
  examples: [['agentps top -d 5', 'Refresh every five seconds']],
  load: () => import('./commands/top.ts'),
};

export const COMMANDS: readonly Definition[] = [
  LIST,
  TOP,
  {
    name: 'resume',
    words: '<id>',
    describe: 'Open a session in its agent again',
    options: { ...PRINT_OPTION, in: { value: 'DIR', describe: 'Start here, and not in the recorded directory' } },
    examples: [
      ['agentps resume 3f9c', 'Carry on where it left off'],
      ['agentps resume 3f9c --in .', 'When its directory is gone'],
    ],
    load: () => import('./commands/resume.ts'),
  },
  {
    name: 'attach',
    words: '<id>',
    describe: "Go to a running session's terminal",
    options: PRINT_OPTION,
    examples: [['agentps attach 3f9c', 'Join its tmux pane']],
    load: () => import('./commands/attach.ts'),
  },
  {
    name: 'show',
    words: '<id>',
    describe: 'Show what a session did and cost',
    options: {
      transcript: { describe: 'Print the whole conversation' },
      tail: { value: 'N', alias: 'n', describe: 'Print its last N messages' },
      follow: { alias: 'f', describe: 'Keep printing as it goes on' },
    },
    examples: [
      ['agentps show 3f9c --follow', 'Watch it work'],
      ['agentps show 3f9c --transcript > chat.md', 'Save it as Markdown'],
    ],
    load: () => import('./commands/show.ts'),
  },
  {
    name: 'search',
    words: '[word..]',
    describe: 'Find sessions by what was said or done in them',
    takesFilters: true,
    options: {
      file: { value: 'PATH', describe: 'Only sessions that wrote this file, or in this directory' },
      limit: { value: 'N', describe: 'At most this many sessions, or "all"' },
    },
    examples: [
      ['agentps search migra rollback', 'Words, or the starts of words'],
      [`agentps search '"connection refused" -redis'`, 'A phrase, and a word to exclude'],
      ['agentps search --file src/db.ts', 'Who wrote this file?'],
    ],
    load: () => import('./commands/search.ts'),
  },
  {
    name: 'usage',
    words: '[selector..]',
    describe: 'Sum up tokens and estimated cost',
    takesFilters: true,
    options: {
      by: { value: 'GROUP', describe: 'By day, week, month, model, agent, project or session' },
      limits: { describe: 'Show the quota windows that agents have recorded' },
    },
    examples: [['agentps usage --by model --since 30d', 'The last month, by model']],
    load: () => import('./commands/usage.ts'),
  },
  {
    name: 'handoff',
    words: '<id>',
    describe: 'Carry a session on in another agent',
    options: {
      to: { value: 'AGENT', describe: 'Start this agent with the document' },
      budget: { value: 'N', describe: 'At most this many characters' },
      in: { value: 'DIR', describe: 'Start here, and not in the recorded directory' },
      ...PRINT_OPTION,
    },
    examples: [
      ['agentps handoff 3f9c --to codex', 'Go on in Codex'],
      ['agentps handoff 3f9c --budget 8000', 'Print a short document'],
    ],
    load: () => import('./commands/handoff.ts'),
  },
  {
    name: 'rename',
    words: '<id> <name>',
    describe: 'Give a session a name of your own',
    options: {},
    examples: [
      ['agentps rename 3f9c "Login bug"', 'Name it'],
      ['agentps rename 3f9c ""', 'Give it its own title back'],
    ],
    load: () => import('./commands/rename.ts'),
  },
  {
    name: 'kill',
    words: '[selector..]',
    describe: 'Stop running sessions',
    takesFilters: true,
    options: { ...CONFIRMATION_OPTIONS, force: { alias: '9', describe: 'Use SIGKILL, on their tools too' } },
    examples: [
      ['agentps kill 3f9c', 'Stop one session'],
      ['agentps kill --status idle --older-than 1d', 'Stop the forgotten ones'],
    ],
    load: () => import('./commands/kill.ts'),
  },
  {
    name: 'delete',
    words: '[selector..]',
    describe: 'Move sessions to the trash',
    takesFilters: true,
    options: {
      ...CONFIRMATION_OPTIONS,
      dupes: { describe: 'Only spare copies of a session that is in several instances' },
      purge: { describe: 'Destroy them, with no way back' },
    },
    examples: [
      ['agentps delete --orphans', 'Those whose directory is gone'],
      ['agentps delete . --older-than 90d', "This directory's old ones"],
    ],
    load: () => import('./commands/delete.ts'),
  },
  {
    name: 'restore',
    words: '[selector..]',
    describe: 'Bring sessions back from the trash',
    options: { ...CONFIRMATION_OPTIONS, last: { describe: 'All that the last delete took' } },
    examples: [
      ['agentps restore 3f9c', 'Bring one back'],
      ['agentps restore --last', 'Undo the last delete'],
    ],
    load: () => import('./commands/restore.ts'),
  },
  {
    name: 'trash',
    words: '[empty]',
    describe: 'List the trash, or empty it',
    options: CONFIRMATION_OPTIONS,
    examples: [['agentps trash empty', 'Destroy all that is in it']],
    load: () => import('./commands/trash.ts'),
  },
  {
    name: 'index',
    describe: 'Bring the search and usage index up to date',
    options: { rebuild: { describe: 'Read every transcript again' } },
    examples: [['agentps index', 'Do now what the next search would']],
    load: () => import('./commands/index.ts'),
  },
];
