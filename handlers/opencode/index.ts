// opencode, checked against 1.19.5 and 2.2.5. The two share a database file and little else.
import { isAtLeast } from '../../src/kit/index.ts';
import { sessionRow } from './database.ts';
import type { Product } from './product.ts';
import { databaseVariables, handlerFor, type OpencodeHandler } from './reader.ts';
import { serviceCommand, serviceOf } from './service.ts';

const FIRST_WITH_DELETE = [1, 3, 0];

const OPENCODE: Product = {
  name: 'opencode',
  databaseVariable: 'OPENCODE_DB',
  databaseName: /^opencode(-[\w.-]+)?\.db$/,
  program: /(^|\/)\.?opencode(2|-cli)?(\.exe)?$/,
  serverFile: 'service.json',
  otherCommands: [],
  titlePrefix: 'OC | ',
  untitled: 'OpenCode',
};

export const opencode: OpencodeHandler = {
  ...handlerFor(OPENCODE),
  checked: { version: '1.19.5, 2.2.5', how: 'run' },
  sessionVariable: 'OPENCODE_SESSION_ID',
  pidVariable: 'OPENCODE_PID',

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
