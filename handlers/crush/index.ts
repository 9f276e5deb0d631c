// The handler for Crush, which has a database in each project. The store's directory holds only the list of projects.
// What is said of versions after 0.46.1 is from the source of 0.90. None takes a first prompt in its terminal.

import { dirname } from 'node:path';
import type { Handler, Source } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { originOf } from './log.ts';
import { MESSAGES, usage } from './messages.ts';
import { claims, PROGRAM } from './processes.ts';
import { databases, lookalikes, sessionRow, sessions, timeOf, usualDataDir } from './store.ts';
import { terminal } from './terminal.ts';

const FIRST_WITH_RESUME = [0, 50, 0];

const reader = kit.sqliteStore({
  databases,
  sessions,
  // A copied project has the same sessions. The copy that has gone on since stands for them.
  prefer: 'latest',
  messages: MESSAGES,
  facts: (source) => ({ began: timeOf(sessionRow(source).created_at) }),
  usage,
  roots: { sessions: 'id' },
});

export const crush: Handler<Source, kit.SqliteTranscript> = {
  name: 'crush',
  command: 'crush',
  checked: { version: '0.46.1', how: 'run' },
  locate: (env) => env('CRUSH_GLOBAL_DATA') ?? `${env('XDG_DATA_HOME') ?? `${env('HOME')}/.local/share`}/crush`,
  pointAt: (dir) => ({ CRUSH_GLOBAL_DATA: dir }),
  ...reader,
  lookalikes,
  summarise: (source, store) => ({
    ...kit.withTurnEnded(reader.summarise(source), source),
    origin: originOf(source, store),
  }),
  recognise: kit.program(PROGRAM),
  claims,
  terminal,
  eventsVersion: 2,
  metered: false,
  // Crush's own delete command leaves the sub-agents behind, and is not in every version.
  owns: (session) => ({ ...reader.owns(session), storeDir: dirname(session.source.path) }),

  async resume({ id, source }, { cwd, installedVersion }) {
    const version = await installedVersion();
    if (version && !kit.isAtLeast(version, FIRST_WITH_RESUME)) {
      throw new kit.Failure(
        `crush ${version.join('.')} cannot be started on a session: upgrade to 0.50, or run it in ${cwd} and press Ctrl-S`,
      );
    }
    const dataDir = dirname(source.path);
    const elsewhere = dataDir === usualDataDir(cwd) ? [] : ['--data-dir', dataDir];
    return { program: 'crush', args: ['--session', id, ...elsewhere] };
  },
};
