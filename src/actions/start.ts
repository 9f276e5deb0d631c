// Starts an agent in this terminal, and does what any start needs: a clean environment, and a record by which the new
// session gets its name and its parent.

import { setTimeout as sleep } from 'node:timers/promises';
import { requireLaunch } from '../config/commands.ts';
import type { Workspace } from '../config/workspace.ts';
import { LIVE_ONLY, takeInventory } from '../inventory/inventory.ts';
import { readSessions } from '../inventory/sessions.ts';
import { isInDirectory, isLaunchedBy, launcherOf, saveStart } from '../inventory/starts.ts';
import { RESUMED_VARIABLE } from '../kit/claims.ts';
import type { Variables } from '../kit/handler.ts';
import { Failure, type Problem } from '../model/errors.ts';
import { oneLine } from '../model/text.ts';
import { SECOND } from '../model/time.ts';
import { debugError } from '../platform/debug.ts';
import { platform } from '../platform/index.ts';
import type { Launch } from '../platform/programs.ts';
import { randomHex } from '../platform/writing.ts';
import type { Starting } from '../queries/start.ts';
import { hasStart, removeStart, writeStart } from '../storage/starts.ts';

/** Unsets what ties this process to an agent's session. Another agent would take itself for a part of that one. */
export function withoutOwnSession({ handlers }: Workspace): Variables {
  const names = handlers.all.flatMap(({ sessionVariable, pidVariable, toolVariables }) =>
    [sessionVariable, pidVariable, toolVariables].flat(),
  );
  return Object.fromEntries(names.flatMap((name) => (name && name in process.env ? [[name, null]] : [])));
}

export function launchOf(workspace: Workspace, { invocation, resumes }: Starting): Launch {
  const env = { ...withoutOwnSession(workspace), [RESUMED_VARIABLE]: resumes?.row.id ?? null, ...invocation.env };
  return requireLaunch({ ...invocation, env });
}

/**
 * To be called before the agent starts. A session whose id is certain gets its name and parent at once. For any other,
 * the function that this returns is to be told which process starts the agent, and gives the key of the record.
 */
export async function expectSession(
  { places }: Workspace,
  { instance, invocation: { cwd = process.cwd() }, session, name: typed, parent }: Starting,
): Promise<(launcher: number) => string | null> {
  const [handler, name] = [instance.handler.name, typed && oneLine(typed)];
  if (!name && !parent) return () => null;
  if (session) {
    await saveStart(places, { handler, session, name, parent });
    return () => null;
  }
  const [time, problems] = [Date.now(), [] as Problem[]];
  const stored = await readSessions(instance, places.cache, problems);
  const unread = problems.find(({ incomplete }) => incomplete);
  if (unread) throw new Failure(`the new session could not be told from the old ones: ${unread.message}`);
  const others = stored.flatMap((one) => (one.cwd === null || isInDirectory(one.cwd, cwd) ? one.id : []));
  return (pid) => {
    const table = platform.processes();
    const process = table.get(pid);
    if (!process) return null;
    const [key, launcher] = [randomHex(12), launcherOf(process, table)];
    writeStart(places.state, {
      key,
      handler,
      store: instance.dir,
      cwd,
      time,
      name,
      parent,
      launcher,
      others: others.concat(parent ?? []),
    });
    return key;
  };
}

const LONGEST_PAUSE = 10 * SECOND;

/** Any look notes the session for `revive`, and gives it its name. Nothing else may take one while the agent runs. */
async function lookUntilKnown(
  workspace: Workspace,
  { instance }: Starting,
  key: string | null,
  signal: AbortSignal,
): Promise<void> {
  for (let pause = SECOND; ; pause = Math.min(1.2 * pause, LONGEST_PAUSE)) {
    await sleep(pause, undefined, { signal });
    const { rows, scan } = await takeInventory(workspace, { past: LIVE_ONLY, agents: [instance.name], listing: true });
    const isStored = rows.some((row) => row.session && isLaunchedBy(row, process.pid, scan));
    if (isStored && !(key && hasStart(workspace.places.state, key))) return;
  }
}

/** `run` gives the agent the terminal, and resolves when it has ended. */
export async function startHere<T>(
  workspace: Workspace,
  starting: Starting,
  run: (launch: Launch) => Promise<T>,
): Promise<T> {
  const launch = launchOf(workspace, starting);
  const key = (await expectSession(workspace, starting))(process.pid);
  const ended = new AbortController();
  const looking = lookUntilKnown(workspace, starting, key, ended.signal).catch(
    (error: unknown) => ended.signal.aborted || debugError(error),
  );
  try {
    return await run(launch);
  } finally {
    ended.abort();
    await looking;
    if (key) removeStart(workspace.places.state, key);
  }
}
