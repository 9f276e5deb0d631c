import {
  asObject,
  asText,
  Failure,
  type Fields,
  isAtLeast,
  parseVersion,
  type ResumeOptions,
  type Resumption,
  replayOption,
  type Session,
  withLines,
} from '../../src/kit/index.ts';
import { lastTurnContext, metaOf } from './records.ts';
import type { CodexSource } from './store.ts';

const FIRST_TO_RESTORE_PERMISSIONS = [0, 160, 0];
const SANDBOX_MODES: readonly unknown[] = ['read-only', 'workspace-write', 'danger-full-access'];
const LASTING_POLICIES: readonly unknown[] = ['on-request', 'never'];

export async function resume(session: Session<CodexSource>, options: ResumeOptions): Promise<Resumption> {
  const { id, source } = session;
  if (session.hidden === 'archived') throw new Failure(`${id} is archived: run "codex unarchive ${id}" first`);
  const forgotten = withLines(source.path, (file) => {
    const writtenBy = parseVersion(asText(metaOf(file)?.cli_version));
    return isAtLeast(writtenBy, FIRST_TO_RESTORE_PERMISSIONS) ? undefined : lastTurnContext(file);
  });
  const permissions = forgotten ? await permissionOptions(forgotten, options) : [];
  const directory = options.cwd === session.cwd ? [] : ['--cd', options.cwd];
  return { program: 'codex', args: ['resume', id, ...permissions, ...directory] };
}

async function permissionOptions(turn: Fields, { installedVersion }: ResumeOptions): Promise<string[]> {
  const policy = asText(turn.approval_policy);
  // 0.177 refuses `untrusted` and `on-failure`. Asking before any write allows no more than they did.
  if (
    policy &&
    !LASTING_POLICIES.includes(policy) &&
    isAtLeast(await installedVersion(), FIRST_TO_RESTORE_PERMISSIONS)
  ) {
    return ['-a', 'on-request', '-s', 'read-only'];
  }
  const { type, mode = type } = asObject(turn.sandbox_policy);
  const sandbox = mode === undefined || SANDBOX_MODES.includes(mode) ? asText(mode) : 'read-only';
  return [...replayOption('-a', policy), ...replayOption('-s', sandbox)];
}
