// Asks git about one commit. `cat-file` runs no hook, pager or signing program, and it is kept from fetching.

import { SECOND } from '../model/time.ts';
import { platform } from './index.ts';

export interface KnownCommit {
  hash: string;
  subject: string;
  /** When it was written, and when it was committed. */
  times: number[];
}

const PATIENCE = 3 * SECOND;
const OFFLINE = { GIT_ALLOW_PROTOCOL: '', GIT_NO_LAZY_FETCH: '1', GIT_TERMINAL_PROMPT: '0' };

/** Null where there is no such commit, no git, or no answer in time. */
export async function readCommit(cwd: string, revision: string): Promise<KnownCommit | null> {
  const path = platform.findProgram('git');
  if (!path || /[\s:]/.test(revision)) return null;
  const launch = { path, args: ['-c', 'core.fsmonitor=false', 'cat-file', '--batch'], cwd, env: OFFLINE };
  const { stdout } = await platform.run(launch, { timeout: PATIENCE, input: `${revision}^{commit}\n`, mostMib: 8 });
  const [, hash, header = '', message = ''] = /^([0-9a-f]+) commit \d+\n(.*?)\n\n(.*?)(?:\n\n|$)/s.exec(stdout) ?? [];
  const times = Array.from(
    header.matchAll(/^(?:author|committer) .* (\d+) [+-]\d+$/gm),
    ([, at]) => Number(at) * SECOND,
  );
  return hash ? { hash, subject: message.trim().replaceAll('\n', ' '), times } : null;
}
