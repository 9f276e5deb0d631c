// The handler for OpenAI's Codex CLI, which reads rollouts back to 0.20, and the commands that it gives Codex.
import type { Fields, Handler, ResumeOptions, Resumption, Session } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asText } from '../../src/kit/index.ts';
import { events } from './events.ts';
import { claims, recognise } from './processes.ts';
import { lastTurnContext, metaOf } from './records.ts';
import { compact, move } from './rewrites.ts';
import { type CodexSource, dependencies, discover, lineage, lookalikes, owns, transcripts } from './store.ts';
import { summarise } from './summary.ts';
import { terminal } from './terminal.ts';

const FIRST_WITH_DELETE = [0, 155, 0];

export const codex: Handler<CodexSource> = {
  name: 'codex',
  command: 'codex',
  checked: { version: '0.177.3', how: 'run' },
  sessionVariable: 'CODEX_THREAD_ID',
  toolVariables: kit.wordsOf(`CODEX_CI CODEX_PERMISSION_PROFILE CODEX_SANDBOX CODEX_SANDBOX_NETWORK_DISABLED
    CODEX_SESSION_ID CODEX_TOOL_CALL_ID`),
  ...kit.storeDir('CODEX_HOME', '~/.codex', 'CODEX_SQLITE_HOME'),
  discover,
  lookalikes,
  summarise,
  recognise,
  claims,
  terminal,
  resume,
  fork,
  owns,
  dependencies,
  move,
  compact,
  events,
  eventsVersion: 3,
  transcripts,
  lineage,
  begin: ({ prompt, args }) => ({ program: 'codex', args: prompt ? [...args, '--', prompt] : [...args] }),
  start: ({ prompt }) => ({ program: 'codex', args: ['--', prompt()] }),

  async deleteCommand({ id }, _store, { installedVersion }) {
    const hasCommand = kit.isAtLeast(await installedVersion(), FIRST_WITH_DELETE);
    return hasCommand ? { program: 'codex', args: ['delete', '--force', id] } : null;
  },
};

const FIRST_TO_RESTORE_PERMISSIONS = [0, 160, 0];
const SANDBOX_MODES: readonly unknown[] = ['read-only', 'workspace-write', 'danger-full-access'];
const LASTING_POLICIES: readonly unknown[] = ['on-request', 'never'];

function resume(session: Session<CodexSource>, options: ResumeOptions): Promise<Resumption> {
  const lastTurn = kit.withLines(session.source.path, (file) => {
    const writtenBy = kit.parseVersion(asText(metaOf(file)?.cli_version));
    return kit.isAtLeast(writtenBy, FIRST_TO_RESTORE_PERMISSIONS) ? undefined : lastTurnContext(file);
  });
  return open('resume', session, lastTurn, options);
}

/** A fork would take its permissions from the configuration. Where no turn of its own records any, it gets the least. */
function fork(session: Session<CodexSource>, options: ResumeOptions): Promise<Resumption> {
  const least = { approval_policy: 'on-request', sandbox_policy: { type: 'read-only' } };
  return open('fork', session, kit.withLines(session.source.path, lastTurnContext) ?? least, options);
}

async function open(
  command: string,
  session: Session,
  lastTurn: Fields | undefined,
  options: ResumeOptions,
): Promise<Resumption> {
  const { id } = session;
  if (session.hidden === 'archived') throw new kit.Failure(`${id} is archived: run "codex unarchive ${id}" first`);
  const permissions = lastTurn ? await permissionOptions(lastTurn, options) : [];
  const directory = options.cwd === session.cwd ? [] : ['--cd', options.cwd];
  return { program: 'codex', args: [command, id, ...permissions, ...directory] };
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
