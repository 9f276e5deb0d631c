// Qwen Code. It descends from Gemini CLI, and shares nothing of its store.

import { dirname } from 'node:path';
import { Failure, findRecord, type Handler, realPath, replayOption, withLines } from '../../src/kit/index.ts';
import { safeMode } from './approval.ts';
import { events, transcripts } from './events.ts';
import { claims, recognise } from './processes.ts';
import { modelOf } from './records.ts';
import { move } from './rewrites.ts';
import { discover, owns, runtimeDirs } from './store.ts';
import { summarise } from './summary.ts';

export const qwen: Handler = {
  name: 'qwen',
  command: 'qwen',
  checked: { version: '0.24.4', how: 'run' },
  sessionVariable: 'QWEN_CODE_SESSION_ID',
  locate: (env) => env('QWEN_HOME') ?? `${env('HOME')}/.qwen`,
  otherDirs: runtimeDirs,
  pointAt: (dir) => ({ QWEN_HOME: dir, QWEN_RUNTIME_DIR: null }),
  discover,
  summarise,
  recognise,
  claims,
  owns,
  move,
  events,
  transcripts,

  start({ file, prompt }) {
    // Qwen attaches only files of its workspace.
    const mention = `@${file.replace(/[^\w/.-]/g, '\\$&')}`;
    return { program: 'qwen', args: ['--include-directories', dirname(file), '-i', prompt(mention)] };
  },

  resume({ id, source, cwd, hidden }, options) {
    if (hidden === 'archived') throw new Failure('qwen does not resume an archived session: unarchive it there first');
    if (cwd !== null && realPath(options.cwd) !== realPath(cwd)) {
      throw new Failure(`qwen resumes a session only in its own directory, ${cwd}`);
    }
    return withLines(source.path, (file) => {
      const model = replayOption('-m', findRecord(file.tail(Infinity), '"model"', modelOf));
      return { program: 'qwen', args: ['--resume', id, ...model, '--approval-mode', safeMode(file)] };
    });
  },
};
