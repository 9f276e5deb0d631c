import { CONFIRMATION_OPTIONS, type Definition, HOSTS_OPTIONS, ONE_HOST_OPTIONS, PRINT_OPTION } from './definition.ts';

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
    ...HOSTS_OPTIONS,
  },
  examples: [
    ['agentps list --status blocked', 'Who is waiting for me?'],
    ['agentps list . --since 7d', "This directory's last week"],
    ['agentps list --live --host all', 'What runs on any of my machines'],
  ],
  load: () => import('../commands/list.ts'),
};

export const TOP: Definition = {
  name: 'top',
  describe: 'Watch sessions and act on them, in a full-screen view',
  takesFilters: true,
  options: {
    delay: { value: 'DURATION', alias: 'd', describe: 'Refresh this often; 0 turns that off' },
    ...HOSTS_OPTIONS,
  },
  examples: [
    ['agentps top -d 5', 'Refresh every five seconds'],
    ['agentps top --repo .', "Only this repository's sessions"],
  ],
  load: () => import('../commands/top.ts'),
};

export const SESSION_COMMANDS: readonly Definition[] = [
  LIST,
  TOP,
  {
    name: 'resume',
    words: '<id>',
    describe: 'Open a session in its agent again',
    options: {
      ...PRINT_OPTION,
      in: { value: 'DIR', describe: 'Start here, and not in the recorded directory' },
      ...ONE_HOST_OPTIONS,
    },
    examples: [
      ['agentps resume 3f9c', 'Carry on where it left off'],
      ['agentps resume 3f9c --in .', 'When its directory is gone'],
    ],
    load: () => import('../commands/resume.ts'),
  },
  {
    name: 'attach',
    words: '<id>',
    describe: "Go to a running session's terminal",
    options: { ...PRINT_OPTION, ...ONE_HOST_OPTIONS },
    examples: [['agentps attach 3f9c', 'Join its tmux pane']],
    load: () => import('../commands/attach.ts'),
  },
  {
    name: 'kill',
    words: '[selector..]',
    describe: 'Stop running sessions',
    takesFilters: true,
    options: {
      ...CONFIRMATION_OPTIONS,
      force: { alias: '9', describe: 'Use SIGKILL, on their tools too' },
      ...ONE_HOST_OPTIONS,
    },
    examples: [
      ['agentps kill 3f9c', 'Stop one session'],
      ['agentps kill --status idle --older-than 1d', 'Stop the forgotten ones'],
    ],
    load: () => import('../commands/kill.ts'),
  },
];
