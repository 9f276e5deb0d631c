// What agentps can do with an agent, by what its handler declares. `doctor` and the manual's table both say this.
import type { Handler } from '../kit/handler.ts';

/** By the name of the command, or of its option. */
const NEEDS: Readonly<Record<string, (handler: Handler) => unknown>> = {
  kill: ({ claims }) => claims,
  answer: ({ terminal }) => terminal?.dialogs?.length,
  send: ({ terminal }) => terminal,
  'new PROMPT': ({ begin }) => begin,
  resume: ({ resume }) => resume,
  '--fork': ({ fork }) => fork,
  search: ({ events }) => events,
  'handoff --to': ({ start }) => start,
  delete: ({ owns }) => owns,
  mv: ({ move }) => move,
  compact: ({ compact }) => compact,
};

export const ABILITY_NAMES = Object.keys(NEEDS);

export const abilitiesOf = (handler: Handler): string[] => ABILITY_NAMES.filter((name) => NEEDS[name]?.(handler));
