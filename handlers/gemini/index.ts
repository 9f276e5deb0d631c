// The handler for Gemini CLI, which reads sessions back to 0.22.
// Its own --delete-session is never used: given an id that it does not list, it deletes an unrelated session.

import { basename, dirname } from 'node:path';
import * as kit from '../../src/kit/index.ts';
import { asObject, asText, asTime, DAY, type Handler, type Retention, type Store } from '../../src/kit/index.ts';
import { readChat, summarise } from './chat.ts';
import { events } from './events.ts';
import { claims } from './pairing.ts';
import { PROGRAM } from './processes.ts';
import { compact, move } from './rewrites.ts';
import {
  discover,
  type GeminiSource,
  type GeminiTranscript,
  lookalikes,
  ownId,
  owns,
  projectHashOf,
  transcripts,
} from './store.ts';
import { terminal } from './terminal.ts';

/** The shortest retention that Gemini's settings accept. */
const SAFE_AGE = DAY;

export const gemini: Handler<GeminiSource, GeminiTranscript> = {
  name: 'gemini',
  command: 'gemini',
  checked: { version: '0.72.0', how: 'run' },
  toolVariables: ['GEMINI_CLI', 'GEMINI_CLI_IN_SHELL', 'GEMINI_CLI_NO_RELAUNCH'],
  locate: (env) => `${env('GEMINI_CLI_HOME') ?? env('HOME')}/.gemini`,
  discover,
  lookalikes,
  summarise,
  recognise: kit.program(PROGRAM),
  claims,
  terminal,
  owns,
  retention,
  move,
  compact,
  events,
  eventsVersion: 1,
  transcripts,

  fork: ({ source, model }) => ({
    program: 'gemini',
    args: ['--session-file', source.path, ...kit.replayOption('-m', model)],
  }),

  begin(options) {
    const { session, args } = kit.choosingId(options);
    const prompt = options.prompt ? [`--prompt-interactive=${options.prompt}`] : [];
    return { program: 'gemini', args: [...args, ...prompt], session };
  },

  start({ file, prompt }) {
    // Gemini attaches only files of its workspace.
    const reference = `@${file.replace(/[^\w/.-]/g, '\\$&')}`;
    return { program: 'gemini', args: ['--include-directories', dirname(file), '-i', prompt(reference)] };
  },

  pointAt(dir) {
    if (basename(dir) !== '.gemini')
      throw new kit.Failure(`Gemini can only use a store named .gemini, and ${dir} is not`);
    return { GEMINI_CLI_HOME: dirname(dir) };
  },

  async resume({ id, source, cwd, model, lastUsed }, options) {
    const chats = source.files.map(readChat);
    const start = kit.realPath(options.cwd);
    const isHome = start === cwd || chats.some(({ header }) => header?.projectHash === projectHashOf(start));
    const modelOption = kit.replayOption('-m', model);
    if (!isHome && options.cwd !== cwd) {
      const warning = 'Gemini resumes a session only in its own directory, so this one continues as a copy';
      return { program: 'gemini', args: ['--session-file', source.path, ...modelOption], warning };
    }
    // At start-up Gemini removes old sessions, and every file of one that has a file it cannot use.
    // It goes by the last record, even one that a wrong clock has dated.
    const ends = [lastUsed, ...chats.map(({ latest }) => asTime(latest[0]?.timestamp) ?? lastUsed)];
    const mayPrune =
      Date.now() - Math.min(...ends) > SAFE_AGE || chats.some(({ header, hasMessages }) => !header || !hasMessages);
    return { program: 'gemini', args: ['--resume', ownId(id), ...modelOption], mayPrune };
  },
};

const DEFAULT_AGE = '30d';
const DAYS_IN: Readonly<Record<string, number>> = { h: 1 / 24, d: 1, w: 7, m: 30 };

/** Gemini sweeps a project's sessions whenever it starts in that project. */
function retention(store: Store): Retention | null {
  const path = `${store.dir}/settings.json`;
  const { general } = kit.readSettings(path);
  const { enabled, maxAge } = asObject(asObject(general).sessionRetention);
  const [, count, unit = ''] = /^(\d+)([hdwm])$/.exec(asText(maxAge) ?? DEFAULT_AGE) ?? [];
  if (enabled === false || !count) return null;
  return {
    days: Number(count) * (DAYS_IN[unit] ?? 1),
    remedy: `set general.sessionRetention.enabled to false in ${path}`,
  };
}
