import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Hold } from '../../src/kit/index.ts';
import {
  type Agent,
  argumentsOf,
  asObjects,
  asText,
  asTime,
  type Claim,
  type Fields,
  hasOption,
  holdByMarker,
  isAfterStart,
  optionValue,
  type Process,
  parseJson,
  type Recognition,
  type Running,
  readOptional,
  readOptionalObject,
  realPath,
  type Store,
  SUMMARY_REACH,
  subcommandOf,
  unique,
  unpackaged,
  withHolds,
  withLines,
} from '../../src/kit/index.ts';
import { discover, type GrokSource } from './store.ts';
import { isSubagent } from './summary.ts';

const PROGRAM = /(^|\/)(grok|agent|grok-(\d|linux)[\w.-]*)$/;
const OWN_EXECUTABLE = /\/\.?grok(-[^/]*)?( \(deleted\))?$/;
const NAMESAKE = /\/node_modules\/(?!.*@xai-official\/)/;
const OPTIONS_WITH_VALUE = [
  ...['-p', '--single', '-r', '--resume', '-s', '--session-id'],
  ...['-m', '--model', '--cwd', '--permission-mode'],
];
const NOT_SESSIONS = new Set<unknown>([
  ...['agent', 'completions', 'doctor', 'du', 'export', 'inspect', 'leader', 'login', 'logout', 'mcp', 'memory'],
  ...['models', 'plugin', 'sessions', 'setup', 'share', 'trace', 'update', 'version', 'workspace', 'worktree', 'wrap'],
]);

/** Cursor installs an `agent` too, and unrelated npm packages a `grok`. */
export function recognise(process: Process): Recognition | null {
  const args = argumentsOf(process, PROGRAM);
  if (!args) return null;
  const program = process.argv.at(-args.length - 1) ?? '';
  if (basename(unpackaged(program)) === 'agent' && !OWN_EXECUTABLE.test(process.executable() ?? '')) return null;
  if (NAMESAKE.test(realPath(program))) return null;
  const isHelper =
    NOT_SESSIONS.has(subcommandOf(args, OPTIONS_WITH_VALUE)) ||
    hasOption(args, '-v', '-V', '--version', '-h', '--help');
  return { role: isHelper ? 'helper' : 'agent', args };
}

type Tie = Pick<Claim, 'match' | 'evidence' | 'cwd'> & { session: string };

export function claims(running: Running, store: Store): (Claim | Hold)[] {
  const hosts = running.helpers.filter(({ args }) => subcommandOf(args, OPTIONS_WITH_VALUE) === 'agent');
  const all = [...running.agents, ...hosts];
  const registry = asObjects(parseJson(readOptional(`${store.dir}/active_sessions.json`)));
  const named = registry.flatMap(({ session_id, pid, opened_at }) =>
    holdByMarker(asText(session_id) ?? '', pid, asTime(opened_at), running),
  );
  if (all.length === 0) return named;
  const ties = all.flatMap((agent) => tiesOf(agent, registry).map((tie) => ({ agent, tie })));
  const sources = discover(store, (id) => ties.some(({ tie }) => tie.session === id));
  const claimed = ties.map(({ agent, tie }): Claim => {
    const { pid } = agent.process;
    const isLeader = hosts.includes(agent) && agent.args.includes('leader');
    const source = sources.find(({ id }) => id === tie.session);
    return { ...tie, ...(isLeader ? { pids: [], daemonPid: pid } : { pids: [pid] }), ...stateOf(source, agent) };
  });
  return withHolds(claimed, named);
}

/** A headless run does not register. */
function tiesOf(agent: Agent, registry: readonly Fields[]): Tie[] {
  const registered = registry.flatMap(({ session_id, pid, cwd, opened_at }): Tie | [] => {
    const session = asText(session_id);
    // An entry outlives a crash, and its PID may be another Grok's by now.
    const isOwn = agent.processes.some((process) => process.pid === pid) && isAfterStart(asTime(opened_at) ?? 0, agent);
    return session && isOwn ? { session, match: 'exact', evidence: 'session registry', cwd: asText(cwd) } : [];
  });
  if (registered.length > 0) return registered;

  const open = unique(agent.processes.flatMap((process) => process.openFiles()))
    .filter((path) => /\/sessions\/[^/]+\/[^/]+\/events\.jsonl$/.test(path))
    .map(dirname)
    .filter((folder) => !isSubagent(readOptionalObject(`${folder}/summary.json`)));
  if (open.length > 0)
    return open.map((folder) => ({ session: basename(folder), match: 'exact', evidence: 'open event log' }));

  // --resume may hold a title, and in a fork it names the parent.
  const resumed = hasOption(agent.args, '--fork-session') ? undefined : optionValue(agent.args, '-r', '--resume');
  const session = optionValue(agent.args, '-s', '--session-id') ?? resumed ?? '';
  return /^[0-9a-f-]{36}$/i.test(session) ? [{ session, match: 'inferred', evidence: 'id in arguments' }] : [];
}

/** A killed process leaves its turn open for ever, so only what this one wrote counts. */
function stateOf(source: GrokSource | undefined, agent: Agent): Pick<Claim, 'status' | 'waitingFor'> {
  const path = `${source?.folder}/events.jsonl`;
  if (!source || !existsSync(path)) return { status: 'idle' };
  return withLines(path, (file) => {
    let unanswered = 0;
    for (const line of file.tail()) {
      const { type, ts } = line.record() ?? {};
      if (type === undefined) continue;
      if (type === 'turn_ended' || !isAfterStart(asTime(ts) ?? 0, agent)) return { status: 'idle' };
      if (type === 'turn_started') return { status: 'working' };
      if (type === 'permission_resolved') unanswered--;
      if (type === 'permission_requested' && ++unanswered > 0) return { status: 'blocked', waitingFor: 'permission' };
    }
    return { status: file.size > SUMMARY_REACH ? 'working' : 'idle' };
  });
}
