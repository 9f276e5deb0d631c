// Crush. What is said of versions after 0.46.1 is from the source of 0.90. None takes a first prompt in its terminal.
import { dirname } from 'node:path';
import { Failure, type Handler, isAtLeast, type Source } from '../../src/kit/index.ts';
import { claims } from './claims.ts';
import { type CrushTranscript, events } from './events.ts';
import { summarise } from './messages.ts';
import { recognise } from './processes.ts';
import { discover, owns, usualDataDir } from './store.ts';

const FIRST_WITH_RESUME = [0, 50, 0];

export const crush: Handler<Source, CrushTranscript> = {
  name: 'crush',
  command: 'crush',
  checked: { version: '0.46.1', how: 'run' },
  locate: (env) => env('CRUSH_GLOBAL_DATA') ?? `${env('XDG_DATA_HOME') ?? `${env('HOME')}/.local/share`}/crush`,
  pointAt: (dir) => ({ CRUSH_GLOBAL_DATA: dir }),
  discover,
  summarise,
  recognise,
  claims,
  owns,
  events,
  transcripts: ({ id, path, stamp }) => [{ key: '', id, path, stamp }],

  async resume({ id, source }, { cwd, installedVersion }) {
    const version = await installedVersion();
    if (version && !isAtLeast(version, FIRST_WITH_RESUME)) {
      throw new Failure(
        `crush ${version.join('.')} cannot be started on a session: upgrade to 0.50, or run it in ${cwd} and press Ctrl-S`,
      );
    }
    const dataDir = dirname(source.path);
    return {
      program: 'crush',
      args: ['--session', id, ...(dataDir === usualDataDir(cwd) ? [] : ['--data-dir', dataDir])],
    };
  },
};
