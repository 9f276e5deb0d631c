// The handler for opencode, and what its forks share with it. 1.x and 2.x share a database file and little else.

import { basename, dirname, isAbsolute } from 'node:path';
import type { Handler, ResumeOptions, Resumption, Session, SqliteTranscript, Variables } from '../../src/kit/index.ts';
import { asObject, asText, Failure, isAtLeast, parseObject, program, replayOption } from '../../src/kit/index.ts';
import { claims } from './claims.ts';
import { events } from './events.ts';
import { programOf, serviceCommand, serviceOf } from './processes.ts';
import { move } from './rewrites.ts';
import { discover, lookalikes, type OpencodeSource, owns, type Product, sessionRow } from './store.ts';
import { summarise } from './summary.ts';
import { terminal } from './terminal.ts';

export type OpencodeHandler = Handler<OpencodeSource, SqliteTranscript<OpencodeSource>>;

/** Another release channel's database has to be named. */
function databaseVariables({ name, databaseVariable }: Product, { path, generation }: OpencodeSource): Variables {
  return generation === 0 || basename(path) === `${name}.db` ? {} : { [databaseVariable]: path };
}

/** All that opencode and its forks have in common. */
export function handlerFor(product: Product): OpencodeHandler {
  const { name, databaseVariable } = product;
  return {
    name,
    command: name,
    discover: (store, wanted) => discover(product, store, wanted),
    transcripts: (source) => [
      { key: '', path: source.path, stamp: source.stamp, keepsTotals: source.generation === 2, source },
    ],
    summarise,
    events,
    eventsVersion: 1,
    owns,
    lookalikes: (store) => lookalikes(product, store),
    recognise: program(programOf(product)),
    claims: (running, store) => claims(product, running, store, () => discover(product, store, () => true)),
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

    async fork(session, options) {
      const { args, ...command } = await resume(product, session, options);
      if (session.source.generation !== 2) return { ...command, args: [...args, '--fork'] };
      // 2.x forks only through its service.
      return {
        copy: { ...command, args: ['api', 'POST', `/api/session/${encodeURIComponent(session.id)}/fork`, '-d', '{}'] },
        idIn: (output) => asText(asObject(parseObject(output).data).id),
      };
    },
  };
}

const FIRST_WITH_DATABASE = [1, 2, 0];

async function resume(
  product: Product,
  { id, source, cwd }: Session<OpencodeSource>,
  options: ResumeOptions,
): Promise<Resumption> {
  // 2.x would open a new and empty session under this id.
  if (source.generation === 0 && isAtLeast(await options.installedVersion(), FIRST_WITH_DATABASE))
    throw new Failure(`this ${product.name} no longer opens a session in JSON files: use "agentps handoff" to go on`);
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
  // 1.1 outlives the first.
  stopSignals: ['SIGTERM', 'SIGHUP'],
  sessionVariable: 'OPENCODE_SESSION_ID',
  pidVariable: 'OPENCODE_PID',
  toolVariables: ['OPENCODE'],

  async deleteCommand({ id, source }, _store, { helpers, installedVersion }) {
    // Deleting a shared session also takes it off opencode's server, which cannot be undone.
    if (source.generation === 0 || sessionRow(source).share_url) return null;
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
