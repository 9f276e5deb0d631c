import { asTexts, parseJson } from '../kit/json.ts';
import { groupBy } from '../model/collections.ts';
import { SECOND } from '../model/time.ts';
import { judge } from './gone.ts';
import { readMounts } from './mounts.ts';
import { capture } from './programs.ts';

/**
 * Which of these directories are known to be gone. One call stuck on a dead mount would keep even process.exit
 * from returning, so each remote mount is tried by a child that can be abandoned.
 */
export async function findGone(paths: ReadonlySet<string>, home: string): Promise<Set<string>> {
  if (paths.size === 0) return new Set();
  const mounts = readMounts(home);
  const seen = new Set<string>();
  const verdicts = groupBy(paths, (path) => {
    const verdict = judge(path, mounts, seen);
    return typeof verdict === 'string' ? verdict : verdict.remote;
  });
  const gone = [...verdicts].map(async ([verdict, group]) => {
    if (!verdict.startsWith('/')) return verdict === 'gone' ? group : [];
    const probe = { path: process.execPath, args: [`${__dirname}/probe.cjs`] };
    return asTexts(parseJson((await capture(probe, SECOND, JSON.stringify(group))).stdout));
  });
  return new Set((await Promise.all(gone)).flat());
}
