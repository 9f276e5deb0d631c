// The handler for opencode, and what its forks share with it. 1.x and 2.x share a database file and little else.

import { basename, dirname, isAbsolute } from 'node:path';
import type { Handler, ResumeOptions, Resumption, Session, SqliteTranscript, Variables } from '../../src/kit/index.ts';
import { asObject, asText, isAtLeast, parseObject, program, replayOption, sqliteStore } from '../../src/kit/index.ts';
import { claims } from './claims.ts';
import { completeSummary, events, MESSAGES } from './messages.ts';
import { programOf, serviceCommand, serviceOf } from './processes.ts';
import { move } from './rewrites.ts';
import { databasesOf, type OpencodeSource, type Product, sessionRow, sessionsIn, sideFilesOf } from './store.ts';
import { terminal } from './terminal.ts';

export type OpencodeHandler = Handler<OpencodeSource, SqliteTranscript<OpencodeSource>>;

/** Another release channel's database has to be named. */
function databaseVariables({ name, databaseVariable }: Product, { path }: OpencodeSource): Variables {
  return basename(path) === `${name}.db` ? {} : { [databaseVariable]: path };
}

/** All that opencode and its forks have in common. */
export function handlerFor(product: Product): OpencodeHandler {
  const { name, databaseVariable } = product;
  const reader = sqliteStore({
    databases: (store) => databasesOf(product, store),
    sessions: sessionsIn,
    messages: MESSAGES,
    // A migrated session's rows in the frozen 1.x tables go too: opencode's own delete leaves that text behind.
    // The last two tables hold no foreign key to a session, so nothing cascades into them.
    roots: { session: 'id', session_v2: 'id', event_sequence: 'aggregate_id', job: 'session_id' },
    borrows: ['project', 'blob'],
  });
  return {
    name,
    command: name,
    ...reader,
    summarise: (source) => completeSummary(reader.summarise(source), source),
    events,
    owns: (session, store) => ({ ...reader.owns(session), paths: sideFilesOf(session, store) }),
    recognise: program(programOf(product)),
    claims: (running, store) => claims(product, running, store, () => reader.discover(store, () => true)),
    terminal,
    move: (session, options) => move(product, session, options),
    begin: ({ prompt, args }) => ({ program: name, args: prompt ? [...args, `--prompt=${prompt}`] : [...args] }),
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

    resume: (session, options) => resume(product, session, options),

    fork(session, options) {
      const { args, ...command } = resume(product, session, options);
      if (session.source.generation === 1) return { ...command, args: [...args, '--fork'] };
      // 2.x forks only through its service.
      return {
        copy: { ...command, args: ['api', 'POST', `/api/session/${encodeURIComponent(session.id)}/fork`, '-d', '{}'] },
        idIn: (output) => asText(asObject(parseObject(output).data).id),
      };
    },
  };
}

function resume(product: Product, { id, source, cwd }: Session<OpencodeSource>, options: ResumeOptions): Resumption {
  // 1.x would reopen a plan session as a build one. 2.x has no such option, and remembers.
  const agent = source.generation === 1 ? replayOption('--agent', asText(sessionRow(source).agent)) : [];
  const warning = `${product.name} works only in a session's recorded directory: new prompts need ${cwd} to exist`;
  return {
    program: product.name,
    args: ['-s', id, ...agent],
    env: databaseVariables(product, source),
    warning: options.cwd === cwd ? undefined : warning,
  };
}

const FIRST_WITH_DELETE = [1, 3, 0];

const OPENCODE: Product = {
  name: 'opencode',
  databaseVariable: 'OPENCODE_DB',
  databaseName: /^opencode(-[\w.-]+)?\.db$/,
  program: { path: /(^|\/)\.?opencode(2|-cli)?(\.exe)?$/ },
  serverFile: 'service.json',
  titlePrefix: 'OC | ',
  untitled: 'OpenCode',
};

export const opencode: OpencodeHandler = {
  ...handlerFor(OPENCODE),
  checked: { version: '1.19.5, 2.2.5', how: 'run' },
  sessionVariable: 'OPENCODE_SESSION_ID',
  pidVariable: 'OPENCODE_PID',
  toolVariables: ['OPENCODE'],

  async deleteCommand({ id, source }, _store, { helpers, installedVersion }) {
    // Deleting a shared session also takes it off opencode's server, which cannot be undone.
    if (sessionRow(source).share_url) return null;
    const args = ['session', 'delete', id];
    if (source.generation === 2) {
      // With no service up, the command would start one, and that resumes every turn that was cut short.
      const service = serviceOf(source.path, helpers);
      return service ? serviceCommand(service, args) : null;
    }
    // Any command of 2.x would migrate the database.
    const version = await installedVersion();
    const fits = isAtLeast(version, FIRST_WITH_DELETE) && !isAtLeast(version, [2]);
    return fits ? { program: 'opencode', args, env: databaseVariables(OPENCODE, source) } : null;
  },
};
