// JCode, written from the format of 0.79.1. Its terminal interface takes no first prompt.
import type { Handler } from '../../src/kit/index.ts';
import { events } from './events.ts';
import { claims, recognise } from './processes.ts';
import { discover, owns } from './store.ts';
import { summarise } from './summary.ts';

export const jcode: Handler = {
  name: 'jcode',
  command: 'jcode',
  checked: { version: '0.79.1', how: 'format' },
  locate: (env) => env('JCODE_HOME') ?? `${env('HOME')}/.jcode`,
  pointAt: (dir) => ({ JCODE_HOME: dir }),
  discover,
  summarise,
  recognise,
  claims,
  owns,
  events,
  resume: ({ id }) => ({ program: 'jcode', args: ['--resume', id] }),
};
