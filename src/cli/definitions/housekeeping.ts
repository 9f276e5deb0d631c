import { CONFIRMATION_OPTIONS, type Definition } from './definition.ts';

export const HOUSEKEEPING_COMMANDS: readonly Definition[] = [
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
    load: () => import('../commands/delete.ts'),
  },
  {
    name: 'prune',
    words: '[selector..]',
    describe: 'Delete sessions by policy',
    takesFilters: true,
    options: {
      ...CONFIRMATION_OPTIONS,
      keep: { value: 'N', describe: 'Spare the newest N sessions of each project' },
      'larger-than': { value: 'SIZE', describe: 'Only sessions over this size, such as 50M' },
      empty: { describe: 'Only sessions in which nothing was said' },
      archived: { describe: 'Only archived sessions' },
      purge: { describe: 'Destroy them, with no way back' },
    },
    examples: [
      ['agentps prune --older-than 90d --keep 5', 'Old ones, but five stay in each project'],
      ['agentps prune --larger-than 1G --purge', 'Make room on a full disk'],
    ],
    load: () => import('../commands/prune.ts'),
  },
  {
    name: 'pin',
    words: '<id..>',
    describe: 'Protect sessions from every sweep, and keep a copy',
    options: CONFIRMATION_OPTIONS,
    examples: [['agentps pin 3f9c', 'Keep it, even if its agent does not']],
    load: () => import('../commands/pin.ts'),
  },
  {
    name: 'unpin',
    words: '<id..>',
    describe: 'Take the pin off sessions',
    options: CONFIRMATION_OPTIONS,
    examples: [['agentps unpin 3f9c', 'Let sweeps take it again']],
    load: () => import('../commands/unpin.ts'),
  },
  {
    name: 'mv',
    words: '<old> <new>',
    describe: 'Re-home the sessions of a directory that you have moved',
    takesFilters: true,
    options: CONFIRMATION_OPTIONS,
    examples: [['agentps mv ~/src/shop ~/work/shop', 'After moving the directory itself']],
    load: () => import('../commands/mv.ts'),
  },
  {
    name: 'compact',
    words: '[selector..]',
    describe: 'Shrink large sessions by cutting tool output and images',
    takesFilters: true,
    options: {
      ...CONFIRMATION_OPTIONS,
      'min-size': { value: 'SIZE', describe: 'Only sessions over this size: 1M by default' },
    },
    examples: [
      ['agentps compact --older-than 14d', 'Those that you are done with'],
      ['agentps compact --min-size 50M --dry-run', 'What would the largest free?'],
    ],
    load: () => import('../commands/compact.ts'),
  },
  {
    name: 'restore',
    words: '[selector..]',
    describe: 'Bring sessions back from the trash',
    options: { ...CONFIRMATION_OPTIONS, last: { describe: 'Undo the last delete, prune, mv or compact' } },
    examples: [
      ['agentps restore 3f9c', 'Bring one back'],
      ['agentps restore --last', 'Undo the last delete'],
    ],
    load: () => import('../commands/restore.ts'),
  },
  {
    name: 'trash',
    words: '[empty]',
    describe: 'List the trash, or empty it',
    options: CONFIRMATION_OPTIONS,
    examples: [['agentps trash empty', 'Destroy all that is in it']],
    load: () => import('../commands/trash.ts'),
  },
  {
    name: 'doctor',
    describe: 'Explain what agentps sees, and what is wrong',
    options: { check: { value: 'AGENT', describe: "Test this agent's handler against the contract" } },
    examples: [
      ['agentps doctor', 'Its output is safe to put in a bug report'],
      ['agentps doctor --check notebook', 'Try a handler of your own'],
    ],
    load: () => import('../commands/doctor.ts'),
  },
];
