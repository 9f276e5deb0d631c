import { realPath } from '../kit/files.ts';
import { asList, parseJson } from '../kit/json.ts';
import { groupBy } from '../model/collections.ts';
import { SECOND } from '../model/time.ts';
import type { Sight } from './gone.ts';
import { Survey } from './gone.ts';
import { readMounts } from './mounts.ts';
import { capture } from './programs.ts';

/**
 * Looks at these directories. One call stuck on a dead mount would keep even process.exit from returning, so each
 * remote mount is tried by a child that can be abandoned. What it does not answer for is left out.
 */
export async function lookAt(paths: ReadonlySet<string>, home: string): Promise<Map<string, Sight>> {
  const sights = new Map<string, Sight>();
  if (paths.size === 0) return sights;
  const survey = new Survey(readMounts(home), realPath(home));
  const remote: { path: string; mount: string }[] = [];
  for (const path of paths) {
    const sight = survey.look(path);
    if ('remote' in sight) remote.push({ path, mount: sight.remote });
    else sights.set(path, sight);
  }
  const probes = Array.from(groupBy(remote, ({ mount }) => mount).values(), async (group) => {
    const probe = { path: process.execPath, args: [`${__dirname}/probe.cjs`] };
    const { stdout } = await capture(probe, SECOND, JSON.stringify(group.map(({ path }) => path)));
    // Our own program wrote this.
    for (const [at, sight] of (asList(parseJson(stdout)) as Sight[]).entries())
      sights.set(group[at]?.path ?? '', sight);
  });
  await Promise.all(probes);
  return sights;
}
