import { type Definition, HOSTS_OPTIONS, type Options } from './definition.ts';
import { HISTORY_COMMANDS } from './history.ts';
import { HOUSEKEEPING_COMMANDS } from './housekeeping.ts';
import { SERVING_COMMANDS } from './serving.ts';
import { SESSION_COMMANDS } from './sessions.ts';

const DELAY_OPTION: Options = {
  delay: { value: 'DURATION', alias: 'd', describe: 'Look this often, and not every second' },
};

export const SCRIPTING_COMMANDS: readonly Definition[] = [
  {
    name: 'status',
    words: '[selector..]',
    describe: 'Count the running sessions, in one line for a status bar',
    takesFilters: true,
    options: {
      format: { value: 'TEXT', describe: 'Fill in {live}, {blocked}, {working}, {idle} and {unknown}' },
      ...HOSTS_OPTIONS,
    },
    examples: [
      ["agentps status --format '{working}/{live}'", 'How many are at work'],
      ["agentps status --format '{blocked?{blocked}!}'", 'Nothing, unless one is blocked'],
    ],
    load: () => import('../commands/status.ts'),
  },
  {
    name: 'wait',
    words: '[selector..]',
    describe: 'Wait until sessions have stopped working',
    takesFilters: true,
    options: {
      until: { value: 'STAGES', describe: 'Until they are idle, blocked, working or exited' },
      any: { describe: 'Return as soon as one gets there' },
      timeout: { value: 'DURATION', describe: 'Give up after this long, with status 1: 30s, 10m' },
      ...DELAY_OPTION,
    },
    examples: [
      ['agentps wait . && npm test', "Test once this directory's agents are done"],
      ['agentps wait 3f9c --until exited --timeout 10m', 'Until its process has gone'],
    ],
    load: () => import('../commands/wait.ts'),
  },
  {
    name: 'watch',
    words: '[selector..]',
    describe: 'Print a line of JSON when a session starts, changes status or ends',
    takesFilters: true,
    options: {
      exec: { value: 'COMMAND', describe: 'Run this for each, with the fields in $AGENTPS_TITLE and so on' },
      initial: { describe: 'Begin with the sessions that are running already' },
      ...DELAY_OPTION,
    },
    examples: [
      [`agentps watch --exec 'notify-send -- "$AGENTPS_TITLE"'`, 'A notification for each change'],
      ['agentps watch --status blocked', 'Only when one needs you'],
    ],
    load: () => import('../commands/watch.ts'),
  },
  {
    name: 'mcp',
    describe: 'Let agents list, search and read sessions, as an MCP server',
    options: {},
    examples: [['claude mcp add --scope user agentps -- agentps mcp', 'Add it to Claude Code']],
    load: () => import('../commands/mcp.ts'),
  },
  {
    name: 'completion',
    words: '<bash|zsh|fish>',
    describe: 'Print the script that makes a shell complete agentps',
    options: {},
    examples: [
      ['source <(agentps completion bash)', 'In ~/.bashrc, and likewise in ~/.zshrc'],
      ['agentps completion fish | source', "In fish's config.fish"],
    ],
    async load() {
      const { complete } = await import('../commands/completion.ts');
      // Importing the whole list would be a cycle.
      const groups = [SESSION_COMMANDS, HISTORY_COMMANDS, HOUSEKEEPING_COMMANDS, SCRIPTING_COMMANDS, SERVING_COMMANDS];
      return { run: (args, workspace) => complete(args, workspace, groups.flat()) };
    },
  },
];
