import { basename, dirname, isAbsolute } from 'node:path';
import { asText, type Handler, replayOption, type Variables } from '../../src/kit/index.ts';
import { owns } from './belongings.ts';
import { claims } from './claims.ts';
import { discover, type OpencodeSource, sessionRow } from './database.ts';
import { events, type OpencodeTranscript, transcripts } from './events.ts';
import { recognise } from './processes.ts';
import type { Product } from './product.ts';
import { move } from './rewrites.ts';
import { summarise } from './summary.ts';

export type OpencodeHandler = Handler<OpencodeSource, OpencodeTranscript>;

/** Another release channel's database has to be named. */
export function databaseVariables({ name, databaseVariable }: Product, { path }: OpencodeSource): Variables {
  return basename(path) === `${name}.db` ? {} : { [databaseVariable]: path };
}

/** All that opencode and its forks have in common. */
export function handlerFor(product: Product): OpencodeHandler {
  const { name, databaseVariable } = product;
  return {
    name,
    command: name,
    discover: (store, wanted) => discover(product, store, wanted),
    summarise,
    recognise: (process) => recognise(product, process),
    claims: (running, store) => claims(product, running, store),
    owns,
    move: (session, options) => move(product, session, options),
    events,
    transcripts,
    start: ({ prompt }) => ({ program: name, args: ['--prompt', prompt()] }),

    locate(env) {
      const database = env(databaseVariable);
      if (database && isAbsolute(database)) return dirname(database);
      return `${env('XDG_DATA_HOME') ?? `${env('HOME')}/.local/share`}/${name}`;
    },

    pointAt(dir): Variables {
      if (basename(dir) !== name) return { [databaseVariable]: `${dir}/${name}.db` };
      return { XDG_DATA_HOME: dirname(dir), [databaseVariable]: null };
    },

    resume({ id, source, cwd }, options) {
      // 1.x would reopen a plan session as a build one. 2.x has no such option, and remembers.
      const agent = source.generation === 1 ? replayOption('--agent', asText(sessionRow(source).agent)) : [];
      const warning = `${name} works only in a session's recorded directory: new prompts need ${cwd} to exist`;
      return {
        program: name,
        args: ['-s', id, ...agent],
        env: databaseVariables(product, source),
        warning: options.cwd === cwd ? undefined : warning,
      };
    },
  };
}
