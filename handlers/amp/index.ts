// Amp, written from its formats up to September 2026. Since March 2026 it keeps threads on its server, and logs here.
// Its own `threads delete` is never used: that deletes on the server, for good. It takes a prompt only when headless.
import { basename, dirname } from 'node:path';
import { Failure, type Handler } from '../../src/kit/index.ts';
import { type AmpTranscript, events, transcripts } from './events.ts';
import { claims, recognise } from './processes.ts';
import { type AmpSource, discover, fetches, logsOf, owns } from './store.ts';
import { summarise } from './summary.ts';

export const amp: Handler<AmpSource, AmpTranscript> = {
  name: 'amp',
  command: 'amp',
  checked: { version: '0.0.1785203600', how: 'format' },
  sessionVariable: 'AMP_CURRENT_THREAD_ID',
  locate: (env) => `${env('XDG_DATA_HOME') ?? `${env('HOME')}/.local/share`}/amp`,
  otherDirs: (store) => [logsOf(store), store.fetchDir],
  discover,
  summarise,
  fetches,
  recognise,
  claims,
  owns,
  events,
  transcripts,
  resume: ({ id }) => ({ program: 'amp', args: ['threads', 'continue', id] }),

  pointAt(dir) {
    if (basename(dir) !== 'amp') throw new Failure(`Amp can only use a store named amp, and ${dir} is not`);
    return { XDG_DATA_HOME: dirname(dir) };
  },
};
