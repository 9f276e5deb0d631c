// The JSON contract. Keys may be added, never renamed or dropped.

import { hostname } from 'node:os';
import type { Variables } from '../kit/handler.ts';
import { asObject } from '../kit/json.ts';
import { lazy } from '../model/collections.ts';
import { shortId } from '../model/session.ts';
import { abridge, HIGH_CONTROLS } from '../model/text.ts';
import { epochSeconds } from '../model/time.ts';
import type { Json, JsonObject, SessionView } from '../model/view.ts';
import type { SessionChange } from '../queries/changes.ts';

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

export const dollarsJson = (dollars: number | null = null): number | null =>
  dollars === null ? null : Number(dollars.toFixed(6));

export function sessionJson(session: SessionView): JsonObject {
  const { remote, id, lastUsed, live } = session;
  return (
    remote?.json ?? {
      agent: session.agent,
      handler: session.handler,
      host: thisHost(),
      session: id,
      short_id: id && shortId(id),
      session_path: session.path,
      title: session.title,
      cwd: session.cwd,
      cwd_missing: session.cwdMissing,
      repo: session.repo,
      user: session.user,
      model: session.model,
      git_branch: session.branch,
      last_used: lastUsed === null ? null : epochSeconds(lastUsed),
      live: live !== null,
      pid: live?.pids[0] ?? null,
      pids: live?.pids ?? [],
      daemon_pid: live?.daemonPid ?? null,
      match: live?.match ?? null,
      evidence: live?.evidence ?? null,
      state: live?.state ?? null,
      started: live?.started ? epochSeconds(live.started) : null,
      rss_bytes: live?.rssBytes ?? null,
      status: live?.status ?? null,
      where: live?.where ?? null,
      pane: live?.pane ?? null,
      pinned: session.pinned,
      parent: session.startedFrom,
      question: live?.question ?? null,
      last_turn: session.lastTurn,
      unseen: live?.isUnseen ?? false,
      origin: session.origin,
      context_tokens: session.contextTokens,
      context_window: session.contextWindow,
      cost_usd: dollarsJson(session.spent?.cost),
    }
  );
}

/** In the order in which a row has them. */
export const rowKeys = (): string[] =>
  Object.keys(sessionJson({ lastUsed: null, id: null, live: null } as SessionView));

/** `time` is when the change was noticed, in epoch milliseconds. */
export function changeJson({ event, session, previous }: SessionChange, time = Date.now()): JsonObject {
  return {
    event,
    time: epochSeconds(time),
    previous_status: previous?.live?.status ?? null,
    // Nothing else tells which agent has ended, if it had no session.
    previous_pids: previous?.live?.pids ?? [],
    ...sessionJson(session),
  };
}

/** Linux starts no program that has a variable of 128 KiB, and a character can take four bytes. */
const LONGEST_VARIABLE = 30_000;

/**
 * Each key as AGENTPS_KEY, and each of the question's as AGENTPS_QUESTION_KEY. Null is empty, a list is separated by
 * spaces, and no variable can hold a NUL.
 */
export function changeVariables({ question, ...change }: JsonObject): Variables {
  const { id, kind, tool, text } = asObject(question);
  const asked = { question_id: id, question_kind: kind, question_tool: tool, question_text: text };
  return Object.fromEntries(
    Object.entries({ ...change, ...asked }).map(([key, value]) => [
      `AGENTPS_${key.toUpperCase()}`,
      abridge([value].flat().join(' ').replaceAll('\0', ''), LONGEST_VARIABLE),
    ]),
  );
}
