// The JSON contract. Keys may be added, never renamed or dropped.

import { hostname } from 'node:os';
import { pidsOf, type Row } from '../inventory/row.ts';
import type { Variables } from '../kit/handler.ts';
import { lazy } from '../model/collections.ts';
import { busiestState } from '../model/process.ts';
import { shortId } from '../model/session.ts';
import { HIGH_CONTROLS } from '../model/text.ts';
import { epochSeconds } from '../model/time.ts';
import { platform } from '../platform/index.ts';
import { userName } from '../platform/users.ts';
import type { SessionChange } from '../queries/changes.ts';

export type Json = string | number | boolean | null | readonly Json[] | JsonObject;
export type JsonObject = { readonly [key: string]: Json };

export const thisHost = lazy(hostname);
const UNESCAPED_CONTROLS = new RegExp(`[${HIGH_CONTROLS}]`, 'g');

/** JSON.stringify leaves C1 controls and bidi marks as they are, and JSON is often read in a terminal. */
export function escapeControls(json: string): string {
  return json.replace(UNESCAPED_CONTROLS, unicodeEscape);
}

export function unicodeEscape(char: string): string {
  return `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

export function jsonText(value: Json, indent?: number): string {
  return escapeControls(JSON.stringify(value, null, indent));
}

export function rowJson(row: Row): JsonObject {
  const { instance, id, session, live } = row;
  const pids = pidsOf(row);
  return {
    agent: instance.name,
    handler: instance.handler.name,
    host: thisHost(),
    session: id,
    short_id: id && shortId(id),
    session_path: session?.source.path ?? null,
    title: row.title,
    cwd: row.cwd,
    cwd_missing: row.cwdMissing,
    repo: row.repo,
    user: row.uid === null ? null : userName(row.uid),
    model: session?.model ?? null,
    git_branch: session?.branch ?? null,
    last_used: session && epochSeconds(session.lastUsed),
    live: live !== null,
    pid: pids[0] ?? null,
    pids,
    daemon_pid: live?.daemonPid ?? null,
    match: live?.match ?? null,
    evidence: live?.evidence ?? null,
    state: live && busiestState(live.processes),
    started: live && pids.length > 0 ? Math.min(...live.processes.map(platform.startSecond)) : null,
    rss_bytes: live?.rssBytes ?? null,
    status: live?.status ?? null,
    where: live?.where ?? null,
    pane: live?.pane?.target ?? null,
    pinned: row.pinned,
  };
}

/** `time` is when the change was noticed, in epoch milliseconds. */
export function changeJson({ event, row, previous }: SessionChange, time = Date.now()): JsonObject {
  return {
    event,
    time: epochSeconds(time),
    previous_status: previous?.live?.status ?? null,
    // Nothing else tells which agent has ended, if it had no session.
    previous_pids: previous ? pidsOf(previous) : [],
    ...rowJson(row),
  };
}

/** Each key as AGENTPS_KEY. Null is empty, a list is separated by spaces, and no variable can hold a NUL. */
export function changeVariables(change: JsonObject): Variables {
  return Object.fromEntries(
    Object.entries(change).map(([key, value]) => [
      `AGENTPS_${key.toUpperCase()}`,
      [value].flat().join(' ').replaceAll('\0', ''),
    ]),
  );
}
