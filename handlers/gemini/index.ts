// Gemini CLI. This reads sessions back to 0.22.
// Its own --delete-session is never used: given an id that it does not list, it deletes an unrelated session.

import { basename, dirname } from 'node:path';
import { asTime, DAY, Failure, type Handler, realPath, replayOption } from '../../src/kit/index.ts';
import { readChat } from './chat.ts';
import { events, type GeminiTranscript, transcripts } from './events.ts';
import { claims, recognise } from './processes.ts';
import { retention } from './retention.ts';
import { compact, move } from './rewrites.ts';
import { discover, type GeminiSource, owns, projectHashOf } from './store.ts';
import { summarise } from './summary.ts';

/** The shortest retention that Gemini's settings accept. */
const SAFE_AGE = DAY;

export const gemini: Handler<GeminiSource, GeminiTranscript> = {
  name: 'gemini',
  command: 'gemini',
  checked: { version: '0.72.0', how: 'run' },
  locate: (env) => `${env('GEMINI_CLI_HOME') ?? env('HOME')}/.gemini`,
  discover,
  summarise,
  recognise,
  claims,
  owns,
  retention,
  move,
  compact,
  events,
  transcripts,

  start({ file, prompt }) {
    // Gemini attaches only files of its workspace.
    const reference = `@${file.replace(/[^\w/.-]/g, '\\$&')}`;
    return { program: 'gemini', args: ['--include-directories', dirname(file), '-i', prompt(reference)] };
  },

  pointAt(dir) {
    if (basename(dir) !== '.gemini') throw new Failure(`Gemini can only use a store named .gemini, and ${dir} is not`);
    return { GEMINI_CLI_HOME: dirname(dir) };
  },

  async resume({ id, source, cwd, model, lastUsed }, options) {
    const chats = source.files.map(readChat);
    const start = realPath(options.cwd);
    const isHome = start === cwd || chats.some(({ header }) => header?.projectHash === projectHashOf(start));
    const modelOption = replayOption('-m', model);
    if (!isHome && options.cwd !== cwd) {
      const warning = 'Gemini resumes a session only in its own directory, so this one continues as a copy';
      return { program: 'gemini', args: ['--session-file', source.path, ...modelOption], warning };
    }
    // At start-up Gemini removes old sessions, and every file of one that has a file it cannot use.
    // It goes by the last record, even one that a wrong clock has dated.
    const ends = [lastUsed, ...chats.map(({ latest }) => asTime(latest[0]?.timestamp) ?? lastUsed)];
    const mayPrune =
      Date.now() - Math.min(...ends) > SAFE_AGE || chats.some(({ header, hasMessages }) => !header || !hasMessages);
    return { program: 'gemini', args: ['--resume', id, ...modelOption], mayPrune };
  },
};
