// xAI's Grok CLI, written from the format of 1.0.6.
// Its own `sessions delete` is never used: that removes the server's copy too, for good.
import { asTime, DAY, type Handler, readOptionalObject } from '../../src/kit/index.ts';
import { events, type GrokTranscript, lineage, transcripts } from './events.ts';
import { claims, recognise } from './processes.ts';
import { compact } from './rewrites.ts';
import { discover, type GrokSource, owns, retention } from './store.ts';
import { summarise } from './summary.ts';

export const grok: Handler<GrokSource, GrokTranscript> = {
  name: 'grok',
  command: 'grok',
  checked: { version: '1.0.6', how: 'format' },
  locate: (env) => env('GROK_HOME') ?? `${env('HOME')}/.grok`,
  pointAt: (dir) => ({ GROK_HOME: dir }),
  discover,
  summarise,
  retention,
  recognise,
  claims,
  owns,
  compact,
  events,
  transcripts,
  lineage,
  start: ({ prompt }) => ({ program: 'grok', args: [prompt()] }),

  resume({ id, source, lastUsed }, _options, store) {
    // The sweep at start-up goes file by file, and some are as old as the session.
    const began = asTime(readOptionalObject(`${source.folder}/summary.json`).created_at) ?? lastUsed;
    return { program: 'grok', args: ['--resume', id], mayPrune: Date.now() - began > retention(store).days * DAY };
  },
};
