// The handler for OpenAI's Codex CLI, which reads rollouts back to 0.20, and the commands that it gives Codex.
import type { Fields, Handler, ResumeOptions, Resumption, Session } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asText } from '../../src/kit/index.ts';
import { events } from './events.ts';
import { claims, recognise } from './processes.ts';
import { lastTurnContext, metaOf, summarise } from './records.ts';
import { compact, move } from './rewrites.ts';
import { type CodexSource, dependencies, discover, lineage, owns, transcripts } from './store.ts';

const FIRST_WITH_DELETE = [0, 155, 0];

export const codex: Handler<CodexSource> = {
  name: 'codex',
  command: 'codex',
  checked: { version: '0.177.3', how: 'run' },
  sessionVariable: 'CODEX_THREAD_ID',
  ...kit.storeDir('CODEX_HOME', '~/.codex', 'CODEX_SQLITE_HOME'),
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
    const hasCommand = kit.isAtLeast(await installedVersion(), FIRST_WITH_DELETE);
    return hasCommand ? { program: 'codex', args: ['delete', '--force', id] } : null;
  },
};

const FIRST_TO_RESTORE_PERMISSIONS = [0, 160, 0];
const SANDBOX_MODES: readonly unknown[] = ['read-only', 'workspace-write', 'danger-full-access'];
const LASTING_POLICIES: readonly unknown[] = ['on-request', 'never'];

async function resume(session: Session<CodexSource>, options: ResumeOptions): Promise<Resumption> {
  const { id, source } = session;
  if (session.hidden === 'archived') throw new kit.Failure(`${id} is archived: run "codex unarchive ${id}" first`);
  const lastTurn = kit.withLines(source.path, (file) => {
    const writtenBy = kit.parseVersion(asText(metaOf(file)?.cli_version));
    return kit.isAtLeast(writtenBy, FIRST_TO_RESTORE_PERMISSIONS) ? undefined : lastTurnContext(file);
  });
  const permissions = lastTurn ? await permissionOptions(lastTurn, options) : [];
  const directory = options.cwd === session.cwd ? [] : ['--cd', options.cwd];
  return { program: 'codex', args: ['resume', id, ...permissions, ...directory] };
}

async function permissionOptions(turn: Fields, { installedVersion }: ResumeOptions): Promise<string[]> {
  const policy = asText(turn.approval_policy);
  // 0.177 refuses `untrusted` and `on-failure`. Asking before any write allows no more than they did.
  if (
    policy &&
    !LASTING_POLICIES.includes(policy) &&
    kit.isAtLeast(await installedVersion(), FIRST_TO_RESTORE_PERMISSIONS)
  ) {
    return ['-a', 'on-request', '-s', 'read-only'];
  }
  const { type, mode = type } = asObject(turn.sandbox_policy);
  const sandbox = mode === undefined || SANDBOX_MODES.includes(mode) ? asText(mode) : 'read-only';
  return [...kit.replayOption('-a', policy), ...kit.replayOption('-s', sandbox)];
}
