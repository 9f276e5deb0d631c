// Kimi Code. Sessions of the older kimi-cli are listed once `kimi migrate` has imported them.
// It takes no first prompt. `kimi -p` and a resume would do, but would leave it running commands without asking.
import { Failure, findRecord, type Handler, realPath, withLines } from '../../src/kit/index.ts';
import { events, type KimiTranscript, transcripts } from './events.ts';
import { claims, recognise } from './processes.ts';
import { permissionModeOf } from './records.ts';
import { compact, move } from './rewrites.ts';
import { discover, type KimiSource, wireOf } from './store.ts';
import { summarise } from './summary.ts';

export const kimi: Handler<KimiSource, KimiTranscript> = {
  name: 'kimi',
  command: 'kimi',
  checked: { version: '2.1.0', how: 'run' },
  locate: (env) => env('KIMI_CODE_HOME') ?? `${env('HOME')}/.kimi-code`,
  pointAt: (dir) => ({ KIMI_CODE_HOME: dir }),
  discover,
  summarise,
  recognise,
  claims,
  move,
  compact,
  events,
  transcripts,
  // Kimi passes over a line of its index whose folder is gone. Its own delete leaves the input history too.
  owns: ({ source }) => ({ paths: [source.folder] }),

  resume({ id, source, cwd }, options) {
    if (cwd !== null && realPath(options.cwd) !== realPath(cwd)) {
      throw new Failure(`kimi resumes a session only in its own directory, ${cwd}`);
    }
    const mode =
      source.path === wireOf(source.folder) &&
      withLines(source.path, (file) => findRecord(file.tail(Infinity), '"permission.set_mode"', permissionModeOf));
    const warning = mode === 'auto' ? 'this session is in Never Ask mode, as `kimi -p` leaves one' : undefined;
    return { program: 'kimi', args: ['--session', id], warning };
  },
};
