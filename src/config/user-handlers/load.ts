// Loads one of the user's handlers from its file, unless someone else could have written that.
import { realpathSync, type Stats, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as kit from '../../kit/index.ts';
import { errorCode } from '../../model/errors.ts';
import type { Environment } from '../../model/process.ts';
import { isPrivateGroup, ownUid } from '../../platform/users.ts';
import { settledInTime } from './deadline.ts';
import { guard } from './guard.ts';

/** The launcher's import(). */
declare function importModule(url: string): Promise<unknown>;

const MODE = { groupWrite: 0o020, worldWrite: 0o002, sticky: 0o1000 };

export async function loadHandler(path: string, env: Environment): Promise<kit.Handler> {
  const file = realpathSync(path);
  refuseIfShared(file, [dirname(file), dirname(path), dirname(dirname(path))]);
  const exported = kit.asObject(await settledInTime('loading', () => evaluate(file))).HANDLER;
  if (exported === undefined) throw new Error('it exports no HANDLER');
  const candidate = typeof exported === 'function' ? await settledInTime('HANDLER()', () => exported(kit)) : exported;
  const handler = guard(candidate, kit.stampOf(statSync(file)));
  // Every command asks this before it can tell one handler's trouble from its own.
  handler.locate(env);
  return handler;
}

/** The deadline can interrupt require, and not import. Only import can wait for a top-level await. */
function evaluate(file: string): unknown {
  if (file.endsWith('.ts') && !('typescript' in process.features && process.features.typescript)) {
    throw new Error(`Node ${process.versions.node} cannot load TypeScript: use Node 24, or save it as JavaScript`);
  }
  try {
    return createRequire(file)(file);
  } catch (error) {
    if (!/^ERR_REQUIRE_(ASYNC_MODULE|ESM)$/.test(errorCode(error) ?? '')) throw error;
    return importModule(pathToFileURL(file).href);
  }
}

/** It runs as the user, from cron too, so whoever can write it or put another in its place could act as them. */
function refuseIfShared(file: string, directories: readonly string[]): void {
  const isOpen = ({ mode, gid }: Stats): boolean =>
    (mode & MODE.worldWrite) !== 0 || ((mode & MODE.groupWrite) !== 0 && !isPrivateGroup(gid));
  for (const path of [file, ...directories]) {
    const stats = statSync(path);
    const isProtected = stats.isDirectory() && (stats.mode & MODE.sticky) !== 0;
    if (stats.uid !== ownUid() && stats.uid !== 0) throw new Error(`${path} belongs to another user`);
    if (isOpen(stats) && !isProtected) throw new Error(`other users can write to ${path}: run "chmod go-w" on it`);
  }
}
