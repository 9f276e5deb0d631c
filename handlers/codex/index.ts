// OpenAI Codex CLI. This reads rollouts back to 0.20.
import { type Handler, isAtLeast } from '../../src/kit/index.ts';
import { dependencies, owns } from './belongings.ts';
import { events } from './events.ts';
import { lineage, transcripts } from './lineage.ts';
import { claims, recognise } from './processes.ts';
import { resume } from './resume.ts';
import { compact, move } from './rewrites.ts';
import { type CodexSource, discover } from './store.ts';
import { summarise } from './summary.ts';

const FIRST_WITH_DELETE = [0, 155, 0];

export const codex: Handler<CodexSource> = {
  name: 'codex',
  command: 'codex',
  checked: { version: '0.177.3', how: 'run' },
  sessionVariable: 'CODEX_THREAD_ID',
  locate: (env) => env('CODEX_HOME') ?? `${env('HOME')}/.codex`,
  pointAt: (dir) => ({ CODEX_HOME: dir, CODEX_SQLITE_HOME: null }),
  discover,
  summarise,
  recognise,
  claims,
  resume,
  owns,
  dependencies,
  move,
  compact,
  events,
  transcripts,
  lineage,
  start: ({ prompt }) => ({ program: 'codex', args: ['--', prompt()] }),

  async deleteCommand({ id }, _store, { installedVersion }) {
    const hasCommand = isAtLeast(await installedVersion(), FIRST_WITH_DELETE);
    return hasCommand ? { program: 'codex', args: ['delete', '--force', id] } : null;
  },
};
