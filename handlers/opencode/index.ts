// opencode, checked against 1.19.5 and 2.2.5. The two share a database file and little else.
import { basename, dirname, isAbsolute } from 'node:path';
import { asText, type Handler, isAtLeast, replayOption, type Variables } from '../../src/kit/index.ts';
import { owns } from './belongings.ts';
import { claims } from './claims.ts';
import { discover, type OpencodeSource, sessionRow } from './database.ts';
import { events, type OpencodeTranscript, transcripts } from './events.ts';
import { recognise } from './processes.ts';
import { serviceCommand, serviceOf } from './service.ts';
import { summarise } from './summary.ts';

const FIRST_WITH_DELETE = [1, 3, 0];

/** Another release channel's database has to be named. */
function databaseVariables({ path }: OpencodeSource): Variables {
  return basename(path) === 'opencode.db' ? {} : { OPENCODE_DB: path };
}

export const opencode: Handler<OpencodeSource, OpencodeTranscript> = {
  name: 'opencode',
  command: 'opencode',
  sessionVariable: 'OPENCODE_SESSION_ID',
  discover,
  summarise,
  recognise,
  claims,
  owns,
  events,
  transcripts,
  start: ({ prompt }) => ({ program: 'opencode', args: ['--prompt', prompt()] }),

  locate(env) {
    const database = env('OPENCODE_DB');
    if (database && isAbsolute(database)) return dirname(database);
    return `${env('XDG_DATA_HOME') ?? `${env('HOME')}/.local/share`}/opencode`;
  },

  pointAt(dir): Variables {
    if (basename(dir) !== 'opencode') return { OPENCODE_DB: `${dir}/opencode.db` };
    return { XDG_DATA_HOME: dirname(dir), OPENCODE_DB: null };
  },

  resume({ id, source, cwd }, options) {
    // 1.x would reopen a plan session as a build one. 2.x has no such option, and remembers.
    const agent = source.generation === 1 ? replayOption('--agent', asText(sessionRow(source).agent)) : [];
    const warning = `opencode works only in a session's recorded directory: new prompts need ${cwd} to exist`;
    return {
      program: 'opencode',
      args: ['-s', id, ...agent],
      env: databaseVariables(source),
      warning: options.cwd === cwd ? undefined : warning,
    };
  },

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
    return fits ? { program: 'opencode', args, env: databaseVariables(source) } : null;
  },
};
