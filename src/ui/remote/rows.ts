// From a host's JSON to rows that the views can sort and draw.
import type { Host } from '../../config/config.ts';
import type { Instance } from '../../config/instances.ts';
import type { Live, Row } from '../../inventory/row.ts';
import type { Handler } from '../../kit/handler.ts';
import { Failure } from '../../model/errors.ts';
import type { Process } from '../../model/process.ts';
import { type Session, STATUSES } from '../../model/session.ts';
import { SECOND } from '../../model/time.ts';
import type { JsonObject } from '../../view/json.ts';
import { count, flag, listOf, nullable, type Reader, record, seconds, text } from './shapes.ts';

export interface Reported {
  row: Row;
  /** As the host gave it, but under the name that we know the host by. */
  json: JsonObject;
}

const MOST_PIDS = 1000;
const MATCHES = ['exact', 'inferred', 'loose'] as const;

const readFields = record({
  agent: text,
  handler: text,
  session: nullable(text),
  short_id: nullable(text),
  session_path: nullable(text),
  title: nullable(text),
  cwd: nullable(text),
  cwd_missing: flag,
  // Version 0.1.0 does not send it.
  repo: (value): string | null => nullable(text)(value ?? null),
  user: nullable(text),
  model: nullable(text),
  git_branch: nullable(text),
  last_used: nullable(seconds),
  live: flag,
  pid: nullable(count),
  pids: listOf(count, MOST_PIDS),
  daemon_pid: nullable(count),
  match: nullable(text),
  evidence: nullable(text),
  state: nullable(text),
  started: nullable(seconds),
  rss_bytes: nullable(count),
  status: nullable(text),
  where: nullable(text),
  pane: nullable(text),
  pinned: flag,
});
type Fields = ReturnType<typeof readFields>;

/** Its directory is no path, so no key of a local row can equal its rows' keys. Asking it to do anything fails. */
function instanceOn(host: Host, name: string): Instance {
  const refuse = (): never => {
    throw new Failure(`that session is on ${host.name}, and not on this machine`);
  };
  return {
    name,
    dir: `${host.name}:`,
    enabled: false,
    get handler(): Handler {
      return refuse();
    },
    env: refuse,
    variables: refuse,
  };
}

/** No process here has a negative start, so the check before a signal can never take it for one. */
function processOf(pid: number, { state, started }: Fields): Process {
  return {
    ...{ pid, parentPid: 0, groupId: 0, startTicks: -1, name: '', argv: [], terminal: null, foreground: false },
    started: (started ?? 0) * SECOND,
    state: state ?? '',
    uid: () => null,
    rssBytes: () => 0,
    executable: () => null,
    cwd: () => null,
    env: () => undefined,
    openFiles: () => [],
    terminalUse: () => null,
  };
}

function liveOf(fields: Fields): Live {
  return {
    ...{ tree: [], daemonPid: null, waitingFor: null, pane: null, attach: null, stops: [], leavesTools: false },
    processes: fields.pids.map((pid) => processOf(pid, fields)),
    rssBytes: fields.rss_bytes,
    match: MATCHES.find((match) => match === fields.match) ?? null,
    evidence: fields.evidence ?? '',
    status: STATUSES.find((status) => status === fields.status) ?? 'unknown',
    where: fields.where,
  };
}

/** Its source has no path, since that would name a file on this machine. */
function sessionOf({ session: id, last_used, cwd, title, model, git_branch: branch }: Fields): Session | null {
  if (id === null || last_used === null) return null;
  const lastUsed = last_used * SECOND;
  const source = { id, path: '', modified: lastUsed, stamp: '' };
  return {
    id,
    source,
    cwd,
    lastCwd: null,
    repo: null,
    title,
    model,
    branch,
    lastUsed,
    parent: null,
    hidden: null,
    builtOn: [],
    subagents: [],
  };
}

/** A row of which only the agent is known. */
export function bareRow(host: Host, agent: string): Row {
  const unknown = {
    id: null,
    session: null,
    title: null,
    cwd: null,
    cwdMissing: false,
    repo: null,
    repoMissing: false,
    uid: null,
    live: null,
  };
  return { ...unknown, pinned: false, instance: instanceOn(host, agent), remote: { host, user: null } };
}

export function rowReader(host: Host): Reader<Reported> {
  return (value) => {
    const fields = readFields(value);
    const row: Row = {
      ...bareRow(host, fields.agent),
      id: fields.session,
      session: sessionOf(fields),
      title: fields.title,
      cwd: fields.cwd,
      cwdMissing: fields.cwd_missing,
      repo: fields.repo,
      repoMissing: fields.cwd_missing && fields.repo === fields.cwd,
      pinned: fields.pinned,
      live: fields.live ? liveOf(fields) : null,
      remote: { host, user: fields.user },
    };
    return { row, json: { ...fields, host: host.name } };
  };
}

export const rowsReader = (host: Host): Reader<Reported[]> => listOf(rowReader(host));
