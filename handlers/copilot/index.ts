// GitHub Copilot CLI. It was run with a provider of the user's own, and not signed in.
import { dirname } from 'node:path';
import { asObject, findRecord, type Handler, withLines } from '../../src/kit/index.ts';
import { events } from './events.ts';
import { claims, recognise } from './processes.ts';
import { discover, owns } from './store.ts';
import { summarise } from './summary.ts';

export const copilot: Handler = {
  name: 'copilot',
  command: 'copilot',
  checked: { version: '1.0.102', how: 'run' },
  sessionVariable: 'COPILOT_AGENT_SESSION_ID',
  locate: (env) => env('COPILOT_HOME') ?? `${env('HOME')}/.copilot`,
  pointAt: (dir) => ({ COPILOT_HOME: dir }),
  discover,
  summarise,
  recognise,
  claims,
  owns,
  events,
  transcripts: ({ path, stamp }) => [{ key: '', path, stamp, appendOnly: true }],
  start: ({ file, prompt }) => ({ program: 'copilot', args: ['--add-dir', dirname(file), '-i', prompt(file)] }),

  resume({ id, source, cwd }, options) {
    // Plan mode allows less than the default, and must not be lost. Autopilot allows more, and is not asked for.
    const mode = withLines(source.path, (file) =>
      findRecord(file.tail(Infinity), '"session.mode_changed"', ({ data }) => asObject(data).newMode),
    );
    return {
      program: 'copilot',
      args: [`--resume=${id}`, ...(mode === 'plan' ? ['--plan'] : [])],
      warning: options.cwd === cwd ? undefined : `copilot goes back to ${cwd} where it can: use /cwd there to move on`,
    };
  },
};
