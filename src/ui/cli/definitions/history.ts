import { type Definition, HOSTS_OPTIONS, ONE_HOST_OPTIONS, PRINT_OPTION } from './definition.ts';

export const HISTORY_COMMANDS: readonly Definition[] = [
  {
    name: 'show',
    words: '<id>',
    describe: 'Show what a session did and cost',
    options: {
      transcript: { describe: 'Print the whole conversation' },
      tail: { value: 'N', alias: 'n', describe: 'Print its last N messages' },
      follow: { alias: 'f', describe: 'Keep printing as it goes on' },
      ...ONE_HOST_OPTIONS,
    },
    examples: [
      ['agentps show 3f9c --follow', 'Watch it work'],
      ['agentps show 3f9c --transcript > chat.md', 'Save it as Markdown'],
    ],
    load: () => import('../commands/show.ts'),
  },
  {
    name: 'search',
    words: '[word..]',
    describe: 'Find sessions by what was said or done in them',
    takesFilters: true,
    options: {
      file: { value: 'PATH', describe: 'Only sessions that wrote this file, or in this directory' },
      limit: { value: 'N', describe: 'At most this many sessions, or "all"' },
      ...HOSTS_OPTIONS,
    },
    examples: [
      ['agentps search migra rollback', 'Words, or the starts of words'],
      [`agentps search '"connection refused" -redis'`, 'A phrase, and a word to exclude'],
      ['agentps search --file src/db.ts', 'Who wrote this file?'],
    ],
    load: () => import('../commands/search.ts'),
  },
  {
    name: 'usage',
    words: '[selector..]',
    describe: 'Sum up tokens and estimated cost',
    takesFilters: true,
    options: {
      by: { value: 'GROUP', describe: 'By day, week, month, model, agent, project or session' },
      limits: { describe: 'Show the quota windows that agents have recorded' },
      ...HOSTS_OPTIONS,
    },
    examples: [['agentps usage --by model --since 30d', 'The last month, by model']],
    load: () => import('../commands/usage.ts'),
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
    load: () => import('../commands/handoff.ts'),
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
    load: () => import('../commands/rename.ts'),
  },
  {
    name: 'index',
    describe: 'Bring the search and usage index up to date',
    options: {
      rebuild: { describe: 'Read every transcript again' },
      fetch: { value: 'AGENT', describe: "First download what has changed on this agent's server" },
    },
    examples: [['agentps index', 'Do now what the next search would']],
    load: () => import('../commands/index.ts'),
  },
];
