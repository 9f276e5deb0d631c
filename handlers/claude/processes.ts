// Tells Claude's processes from others, and pairs them with sessions: by its registry, or else by inference.

import { basename } from 'node:path';
import type { Agent, Claim, Fields, Hold, Process, Running, Status, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asNumber, asObject, asText, asTime, isAfterStart, SECOND } from '../../src/kit/index.ts';
import { typedPrompt } from './prompts.ts';
import { type ClaudeSource, projectFolderOf } from './store.ts';
import { lastRecordTime } from './summary.ts';

const ELECTRON_PART = /^--type=(zygote|renderer|gpu-process|utility|broker|crashpad-handler)\b/;
const STATUS_BY_WORD: ReadonlyMap<unknown, Status> = new Map([
  ['busy', 'working'],
  ['waiting', 'blocked'],
  ['idle', 'idle'],
  ['shell', 'idle'],
]);

/** A background worker looks like an idle spare, and counts as a helper until the registry names it. */
export const recognise = kit.program({
  path: /(^|\/)claude(\.exe)?( bg-[\w-]+)?$|\/claude\/versions\/[^/]+$|\/claude-code\/cli\.js$/,
  runtime: 'node',
  valueOptions: `-p --print -n --name -r --resume -w --worktree -d --debug --agent --model --settings --permission-mode
    --system-prompt --append-system-prompt --setting-sources`,
  flags: `--dangerously-skip-permissions --allow-dangerously-skip-permissions --verbose --restricted --safe-mode
    --strict-mcp-config`,
  headless: '-p --print',
  restrictions:
    '--disallowedTools --disallowed-tools --tools --restricted --safe-mode --strict-mcp-config --setting-sources',
  helperCommands: `accept-program agents attach auth auto-mode bg-pty-host bg-spare config daemon doctor gateway import
    install kill logs mcp plugin plugins purge respawn rm setup-token stop ultrareview update upgrade`,
  helperOptions: `--bg-pty-host --bg-spare --bg --background --chrome-native-host --claude-in-chrome-mcp --ripgrep
    -v --version -h --help`,
  // Claude Desktop's Electron processes can go by the same name.
  isHelper: (args) => args.some((arg) => ELECTRON_PART.test(arg)),
});

function registry(store: Store): Fields[] {
  // The folder also holds key files, which are secrets.
  const names = kit.listNames(store, `${store.dir}/sessions`).filter((name) => /^\d+\.json$/.test(name));
  return names.map((name) => {
    const path = `${store.dir}/sessions/${name}`;
    return { ...kit.readOptionalObject(path), written: kit.statFile(store, path)?.mtimeMs };
  });
}

export const registeredSessions = (store: Store): string[] =>
  registry(store).flatMap(({ sessionId, kind }) => (kind !== 'bg' && asText(sessionId)) || []);

export async function claims(running: Running<ClaudeSource>, store: Store): Promise<(Claim | Hold)[]> {
  const registered = registry(store).flatMap((entry) => fromRegistry(entry, running) ?? []);
  const pids = new Set(registered.flatMap((claim) => ('pids' in claim ? claim.pids : [])));
  const others = running.agents.filter(({ processes }) => !processes.some(({ pid }) => pids.has(pid)));
  const taken = new Set(registered.map(({ session }) => session));
  const holders = registered.flatMap((claim) => {
    if (!('pids' in claim) || !claim.session) return [];
    const { session, cwd } = claim;
    return claim.pids.flatMap((pid) => running.process(pid) ?? []).map((process) => ({ process, session, cwd }));
  });
  const cleared = running.thorough ? clearedHolds(holders, store) : [];
  return [...registered, ...cleared, ...(await withoutRegistry(others, taken, running))];
}

function fromRegistry(entry: Fields, running: Running): Claim | Hold | null {
  const session = asText(entry.sessionId);
  if (!session) return null;
  const namespace = asText(entry.pidDomain)?.match(/pid:\[\d+\]/)?.[0];
  if (namespace && running.pidNamespace && namespace !== running.pidNamespace) {
    return { session, held: 'is claimed by a process in another PID namespace, such as a container', certain: false };
  }
  const process = running.process(asNumber(entry.pid) ?? 0);
  if (!process || !mayHaveWritten(process, entry)) return null;
  // With no exact start time in the entry, a process of another name is too doubtful to signal.
  if ((entry.procStart === undefined || process.isRough) && !recognise(process)) {
    const held = `is open in PID ${process.pid}, as Claude's registry says`;
    return process.cwd() === null ? null : { session, held, certain: true };
  }

  const claim: Claim = {
    session,
    pids: [process.pid],
    match: 'exact',
    evidence: 'session registry',
    status: statusOf(entry),
    waitingFor: asText(entry.waitingFor),
    askedAt: asTime(entry.statusUpdatedAt),
    // It has moved the session to the background, and shows its list of agents.
    offScreen: entry.parkedJobId !== undefined,
    cwd: asText(entry.cwd),
  };
  const job = entry.kind === 'bg' ? asText(entry.jobId)?.match(/^\w[\w-]*$/)?.[0] : undefined;
  if (!job) return claim;
  const fallback = recognise(process) && process.executable();
  return {
    ...claim,
    job,
    attach: { program: 'claude', args: ['attach', job], fallback },
    stop: { command: { program: 'claude', args: ['stop', job], fallback }, endsProcesses: true },
  };
}

/** A menu that the user opened, such as /model, asks nothing of them. During a turn, the entry stays `busy`. */
function statusOf({ status, waitingFor }: Fields): Status {
  return status === 'waiting' && waitingFor === 'dialog open' ? 'idle' : (STATUS_BY_WORD.get(status) ?? 'unknown');
}

/** An entry outlives SIGKILL, and its PID may be another program's by now. */
function mayHaveWritten(process: Process, entry: Fields): boolean {
  if (entry.procStart !== undefined)
    return kit.beganAt(
      process,
      Number(asText(entry.procStart) ?? asNumber(entry.procStart)),
      asNumber(entry.startedAt) ?? asNumber(entry.written),
    );
  return process.started <= (asNumber(entry.startedAt) ?? 0);
}

/** Older versions keep no registry, and a new one has no entry while it asks for trust. */
async function withoutRegistry(
  agents: readonly Agent[],
  taken: ReadonlySet<string | null>,
  running: Running<ClaudeSource>,
): Promise<Claim[]> {
  if (agents.length === 0) return [];
  const written = await running.writtenSince(Math.min(...agents.map(({ process }) => process.started)));
  const candidatesOf = (agent: Agent): string[] => {
    const named = namedSession(agent);
    if (named) return [named];
    // Where two are unaccounted for in one directory, either could have written any of its sessions.
    if (agents.some((other) => other !== agent && other.cwd === agent.cwd && !namedSession(other))) return [];
    const active = written.filter(
      ({ id, cwd, source }) => cwd === agent.cwd && !taken.has(id) && isAfterStart(lastRecordTime(source) ?? 0, agent),
    );
    return active.map(({ id }) => id);
  };
  const pairs = kit.pairUniquely(new Map(agents.map((agent) => [agent, candidatesOf(agent)])));
  return Array.from(pairs, ([agent, session]) => ({
    session,
    pids: [agent.process.pid],
    match: 'inferred',
    evidence: namedSession(agent) ? 'id in arguments' : 'only session written in its directory since it started',
    status: 'unknown',
  }));
}

function namedSession({ args }: Agent): string | undefined {
  const resumed = kit.hasOption(args, '--fork-session') ? undefined : kit.optionValue(args, '--resume', '-r');
  const id = basename(kit.optionValue(args, '--session-id') ?? resumed ?? '', '.jsonl');
  return /^[0-9a-f-]{36}$/i.test(id) ? id : undefined;
}

/** A process, and what its entry in the registry says. */
interface Registered {
  process: Process;
  session: string;
  cwd: string | undefined;
}

/** The last record of the old session and the first of the new one are written together, in either order. */
const OVERLAP = SECOND;

/**
 * Holds the sessions that /clear began in a running agent's directory, after that agent's own session fell silent.
 * An older Claude's registry goes on naming the session that it has left.
 */
function clearedHolds(registered: readonly Registered[], store: Store): Hold[] {
  const since = Math.min(...registered.map(({ process }) => process.started)) - OVERLAP;
  const taken = new Set(registered.map(({ session }) => session));
  const written = new Map(
    kit.unique(registered.flatMap(foldersOf)).map((folder) => [folder, writtenIn(folder, since, store)]),
  );
  const unclaimed = [...written.values()].flat().filter(({ id }) => !taken.has(id));
  const clearedAt = new Map(unclaimed.map((source) => [source, timeOfClear(source)]));

  return registered.flatMap((agent) => {
    const { process, session } = agent;
    const here = foldersOf(agent).flatMap((folder) => written.get(folder) ?? []);
    const clearedAfter = (time: number): ClaudeSource[] =>
      here.filter((source) => (clearedAt.get(source) ?? 0) >= time - OVERLAP);
    if (clearedAfter(process.started).length === 0) return [];
    const own = here.find(({ id }) => id === session);
    const silentSince = Math.max(process.started, (own && lastRecordTime(own)) ?? 0);
    const held = `was begun by /clear, and may be open in PID ${process.pid}`;
    return clearedAfter(silentSince).map(({ id }) => ({ session: id, held, certain: true }));
  });
}

function foldersOf({ process, cwd }: Registered): string[] {
  return kit.unique([cwd, process.cwd()].flatMap((directory) => (directory ? projectFolderOf(directory) : [])));
}

function writtenIn(folder: string, since: number, store: Store): ClaudeSource[] {
  return kit
    .findPaths(store, `${store.dir}/projects/${folder}`, '{id}.jsonl', { id: /.+/ })
    .flatMap(({ id, path }) => kit.fileSource(store, id, path) ?? [])
    .filter(({ modified }) => modified >= since);
}

/** When /clear began this session, if it did. The command is then recorded before any prompt or reply. */
function timeOfClear({ path, modified }: ClaudeSource): number | undefined {
  try {
    return kit.withLines(path, (file) => {
      for (const line of file.head()) {
        const record = line.record() ?? {};
        const text = kit.textOf(asObject(record.message).content ?? record.content);
        if (record.type === 'assistant' || typedPrompt(record)) break;
        if (text?.includes('<command-name>/clear</command-name>')) return asTime(record.timestamp) ?? modified;
      }
      return undefined;
    });
  } catch {
    // Listing the store reports the file, and it is then no session that could be changed.
    return undefined;
  }
}
