// Shows an action's plan and its outcome.

import strftime from 'strftime';
import { groupBy, sum } from '../model/collections.ts';
import { abbreviateHome } from '../model/paths.ts';
import type { Outcome, Refused, Target } from '../model/plan.ts';
import { shortId } from '../model/session.ts';
import { plural, printable } from '../model/text.ts';
import { epochSeconds } from '../model/time.ts';
import type { JsonObject } from '../model/view.ts';
import { formatBytes } from './format.ts';
import { thisHost } from './json.ts';
import { type Heading, type TableOptions, tableLines } from './table.ts';
import { wrap } from './width.ts';

export function targetName({ session, pids }: Target): string {
  return session === null ? `pid:${pids[0]}` : shortId(session);
}

/** With a `dateFormat`, it also says when each session was last used. */
export function planLines(
  targets: readonly Target[],
  home: string,
  options: TableOptions,
  dateFormat?: string,
): string[] {
  const hasSizes = targets.some(({ bytes }) => bytes !== null);
  const frees = targets.some(({ freed }) => freed !== undefined);
  const headings: Heading[] = [
    { name: 'AGENT' },
    { name: 'SESSION' },
    ...(dateFormat ? [{ name: 'LAST USED' }] : []),
    { name: hasSizes ? 'SIZE' : 'PID', align: 'right' },
    ...(frees ? [{ name: 'FREES', align: 'right' } as const] : []),
    { name: 'CWD', keep: 'end' },
    { name: 'TITLE', keep: 'start' },
  ];
  const rows = targets.map(({ agent, session, bytes, freed, lastUsed, pids, cwd, title }) => [
    agent,
    session && shortId(session),
    ...(dateFormat ? [lastUsed === undefined ? null : strftime(dateFormat, new Date(lastUsed))] : []),
    hasSizes ? formatBytes(bytes ?? 0) : pids.join(','),
    ...(frees ? [formatBytes(freed ?? 0)] : []),
    cwd && abbreviateHome(cwd, home),
    title,
  ]);
  const doubts = groupBy(
    targets.filter(({ doubt }) => doubt),
    ({ doubt }) => doubt,
  );
  const notes = Array.from(
    doubts,
    ([doubt, own]) => `Doubtful: ${own.map(targetName).join(', ')}: ${own.length > 1 ? 'each ' : ''}${doubt}`,
  );
  return [
    ...tableLines(headings, rows, options),
    ...notes.flatMap((note) => wrap(printable(note), options.width)).map((line) => options.theme.paint.yellow(line)),
  ];
}

/** `3 sessions (1.2M)` */
export function countTargets(targets: readonly Target[]): string {
  const bytes = sum(targets, (target) => target.bytes ?? 0);
  return plural(targets.length, 'session') + (bytes > 0 ? ` (${formatBytes(bytes)})` : '');
}

export function refusalText(refusal: Refused, verdict: 'skipped' | 'failed'): string {
  return refusal.agent === null
    ? refusal.reason
    : `${verdict} ${refusal.agent} ${targetName(refusal)}: ${refusal.reason}`;
}

function targetJson(target: Target): JsonObject {
  const { agent, session, pids, trashId, title, cwd, bytes, freed, lastUsed, doubt, extra } = target;
  return {
    host: thisHost(),
    agent,
    session,
    pids,
    trash_id: trashId,
    title,
    cwd,
    bytes,
    freed_bytes: freed ?? null,
    doubt: doubt ?? null,
    last_used: lastUsed === undefined ? null : epochSeconds(lastUsed),
    ...extra,
  };
}

export function outcomeJson({ planned, done, skipped, failed }: Outcome, dryRun: boolean): JsonObject {
  const refusalJson = (refusal: Refused): JsonObject => ({
    ...targetJson(refusal),
    code: refusal.code,
    reason: refusal.reason,
  });
  return {
    dry_run: dryRun,
    planned: planned.map(targetJson),
    done: done.map(targetJson),
    skipped: skipped.map(refusalJson),
    failed: failed.map(refusalJson),
  };
}
