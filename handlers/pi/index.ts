// The pi coding agent. It reads session formats 1 to 3.
import type { Handler } from '../../src/kit/index.ts';
import { events } from './events.ts';
import { claims, recognise, SESSION_VARIABLE } from './processes.ts';
import { compact, move } from './rewrites.ts';
import { discover, flatDirs, locate, type PiSource } from './store.ts';
import { summarise } from './summary.ts';

export const pi: Handler<PiSource> = {
  name: 'pi',
  command: 'pi',
  checked: { version: '1.10.0', how: 'run' },
  sessionVariable: SESSION_VARIABLE,
  locate,
  otherDirs: flatDirs,
  pointAt: (dir) => ({ PI_CODING_AGENT_DIR: dir, PI_CODING_AGENT_SESSION_DIR: null }),
  discover,
  summarise,
  recognise,
  claims,
  move,
  compact,
  events,
  transcripts: ({ path, stamp }) => [{ key: '', path, stamp, appendOnly: true }],
  owns: ({ source }) => ({ paths: source.files }),
  start: ({ file, prompt }) => ({ program: 'pi', args: [`@${file}`, '--', prompt()] }),

  // By path, since pi takes an id for a prefix and opens the newest match.
  resume: ({ source, cwd }, options) => ({
    program: 'pi',
    args: ['--session', source.path],
    warning: options.cwd === cwd ? undefined : "pi goes on working in the session's own directory, unless that is gone",
  }),
};
