import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import {
  type Agent,
  argumentsOf,
  asNumber,
  type Claim,
  hasOption,
  isAfterStart,
  only,
  optionValue,
  type Process,
  pairUniquely,
  type Recognition,
  type Running,
  realPath,
  type Store,
  subcommandOf,
} from '../../src/kit/index.ts';
import { DATABASE_NAME, discover, type OpencodeSource, sessionRow } from './database.ts';
import { pairRuns, type Run, readRuns } from './log.ts';
import { latestMessages } from './messages.ts';
import { holds, serviceCommand } from './service.ts';
import { stateInProcess, stateInServer } from './status.ts';

const PROGRAM = /(^|\/)\.?opencode2?(\.exe)?$/;
const OPTIONS_WITH_VALUE = [
  '-s',
  '--session',
  '-m',
  '--model',
  '--agent',
  '--prompt',
  '--port',
  '--hostname',
  '--log-level',
  '--server',
];
const CLIENT_COMMANDS = new Set<unknown>(['run', 'attach', 'pr', 'mini']);
/** Any other first word is a directory. */
const NOT_SESSIONS = new Set([
  ...[
    'acp',
    'agent',
    'api',
    'auth',
    'completion',
    'db',
    'debug',
    'export',
    'github',
    'import',
    'mcp',
    'models',
    'pair',
  ],
  ...[
    'plug',
    'plugin',
    'providers',
    'reload',
    'serve',
    'service',
    'session',
    'stats',
    'uninstall',
    'update',
    'upgrade',
  ],
  ...['web', 'x'],
]);
const TITLE_PREFIX = 'OC | ';
const UNTITLED = 'OpenCode';

export function recognise(process: Process): Recognition | null {
  const args = argumentsOf(process, PROGRAM);
  if (!args) return null;
  const isHelper =
    NOT_SESSIONS.has(subcommandOf(args, OPTIONS_WITH_VALUE) ?? '') ||
    hasOption(args, '-v', '--version', '-h', '--help') ||
    // opencode runs language servers with its own binary.
    process.env('BUN_BE_BUN') !== undefined;
  const database = process.openFiles().find((path) => DATABASE_NAME.test(basename(path)));
  return { role: isHelper ? 'helper' : 'agent', args, dir: database && dirname(database) };
}

export function claims(running: Running, store: Store): Claim[] {
  if (running.agents.length + running.helpers.length === 0) return [];
  const sources = discover(store, () => true);
  const sessions = sources.filter(({ known }) => !known?.parent);
  const runs = sessions.some(({ generation }) => generation === 1)
    ? readRuns(`${store.dir}/log/opencode.log`, running.agents)
    : [];
  const runOf = pairRuns(running.agents, runs, directoryOf);
  const shown = shownSessions(running.agents, sessions, runs, runOf);

  const inProcess = running.agents.flatMap((agent) => {
    const run = runOf.get(agent);
    const [current, evidence = 'run log'] = shown.get(agent) ?? [];
    // A turn goes on after the user has moved to another session.
    const visited = sessions.filter(({ id }) => id !== current?.id && run?.sessions.includes(id));
    const own = [...(current ? [current] : []), ...visited].filter(({ generation }) => generation === 1);
    const found = own
      .map((source): Claim => ({ ...clientClaim(source, [agent], evidence), ...stateInProcess(source, agent, run) }))
      .filter(
        ({ session, status }) => session === current?.id || (status !== 'idle' && !isElsewhere(session, agent, shown)),
      );
    const atHome = !current && found.length === 0 && agent.title === UNTITLED;
    return atHome ? [{ ...clientClaim(null, [agent], 'terminal title'), status: 'idle' as const }] : found;
  });
  return [...inProcess, ...hostedClaims(sources, shown, running)];
}

type Shown = Map<Agent, [source: OpencodeSource, evidence: string]>;

function isElsewhere(id: string | null, agent: Agent, shown: Shown): boolean {
  return [...shown].some(([other, [source]]) => other !== agent && source.id === id);
}

function clientClaim(source: OpencodeSource | null, agents: readonly Agent[], evidence: string): Claim {
  const pids = agents.map(({ process }) => process.pid);
  return { session: source?.id ?? null, pids, match: 'inferred', evidence, status: 'unknown' };
}

/** In 2.x a server runs the turns, and the agents are its clients. */
function hostedClaims(sources: readonly OpencodeSource[], shown: Shown, running: Running): Claim[] {
  const servers = running.helpers.filter(({ args }) => args.includes('serve'));
  const firstStart = Math.min(...servers.map(({ process }) => process.started));
  return sources.flatMap((source): Claim[] => {
    if (source.generation !== 2 || source.known?.parent) return [];
    const clients = [...shown].filter(([, [session]]) => session === source);
    if (
      clients.length === 0 &&
      (servers.length === 0 || (source.modified < firstStart && !sessionRow(source).time_suspended))
    )
      return [];
    const agents = clients.map(([agent]) => agent);
    const claim = clientClaim(source, agents, clients[0]?.[1][1] ?? 'turn running in the service');

    const own = servers.find(({ process }) =>
      agents.some((agent) => agent.processes.some(({ pid }) => pid === process.parentPid)),
    );
    const standalone = own && !hasOption(own.args, '--service') ? own : undefined;
    const holders = servers.filter((server) => holds(server, source.path));
    const server = standalone ?? holders.find(({ args }) => hasOption(args, '--service')) ?? holders[0];
    if (!server) return agents.length > 0 ? [claim] : [];
    const family = [source, ...sources.filter(({ known }) => known?.parent === source.id)];
    const state = stateInServer(family, server, running);
    if (agents.length === 0 && state.status === 'idle') return [];
    if (standalone) return [{ ...claim, ...state, pids: [...claim.pids, standalone.process.pid] }];
    const hosted: Claim = {
      ...claim,
      ...state,
      daemonPid: server.process.pid,
      match: agents.length > 0 ? 'inferred' : 'exact',
    };
    if (!hasOption(server.args, '--service')) return [hosted];
    const interrupt = serviceCommand(server, [
      'api',
      'POST',
      `/api/session/${encodeURIComponent(source.id)}/interrupt`,
    ]);
    return [
      {
        ...hosted,
        attach: serviceCommand(server, ['-s', source.id]),
        stop: { command: interrupt, endsProcesses: false },
      },
    ];
  });
}

function directoryOf({ args, cwd }: Agent): string | null {
  const word = subcommandOf(args, OPTIONS_WITH_VALUE);
  const chosen = CLIENT_COMMANDS.has(word) ? optionValue(args, '--dir') : word;
  const directory = cwd && chosen && resolve(cwd, chosen);
  // 1.x has moved into the directory by now, so that a relative path may lead nowhere.
  return directory && existsSync(directory) ? realPath(directory) : cwd;
}

/** The session that each agent has on its screen. */
function shownSessions(
  agents: readonly Agent[],
  sessions: readonly OpencodeSource[],
  runs: readonly Run[],
  runOf: Map<Agent, Run>,
): Shown {
  const shown: Shown = new Map();
  const candidates = new Map<Agent, OpencodeSource[]>();
  for (const agent of agents) {
    const title = subcommandOf(agent.args, OPTIONS_WITH_VALUE) === 'run' ? null : agent.title;
    const possible = sessions.filter((source) => fitsTitle(source, title));
    const run = runOf.get(agent);
    const logged = run?.sessions.find((id) => sessions.some((source) => source.id === id));
    const named = hasOption(agent.args, '--fork') ? undefined : optionValue(agent.args, '-s', '--session');
    const here = possible.filter(({ known }) => known?.cwd === directoryOf(agent));
    const active = here.filter((source) => isActiveSince(source, agent));
    const [byLog, byArguments] = [logged, named].map((id) => possible.find((source) => source.id === id));
    const isTitled = title?.startsWith(TITLE_PREFIX) === true;
    const byTitle = isTitled ? (only(possible) ?? only(here)) : undefined;

    if (byLog) shown.set(agent, [byLog, 'run log']);
    else if (byArguments && (isTitled || !logged)) shown.set(agent, [byArguments, 'id in arguments']);
    else if (byTitle) shown.set(agent, [byTitle, 'terminal title']);
    // A run that has logged no session has none. Nor is another run's session this one's.
    else if (!run)
      candidates.set(agent, isTitled ? active : active.filter(({ id }) => !isLoggedByOther(id, agent, runs)));
  }
  const taken = new Set(Array.from(shown.values(), ([source]) => source));
  for (const [agent, possible] of candidates)
    candidates.set(
      agent,
      possible.filter((source) => !taken.has(source)),
    );
  for (const [agent, source] of pairUniquely(candidates)) {
    // Another agent there that could as well have written it may simply have had no prompt yet.
    const rivals = [...candidates].filter(([other, possible]) => other !== agent && possible.includes(source));
    if (
      rivals.every(([other]) => other.process.started < agent.process.started) &&
      rivals.every(([, possible]) => possible.length > 1)
    ) {
      shown.set(agent, [source, 'only session written in its directory since it started']);
    }
  }
  return shown;
}

function isLoggedByOther(id: string, agent: Agent, runs: readonly Run[]): boolean {
  return runs.some(({ sessions, began = 0 }) => sessions.includes(id) && !isAfterStart(began, agent));
}

function isActiveSince(source: OpencodeSource, agent: Agent): boolean {
  if (!isAfterStart(source.modified, agent)) return false;
  if (hasOption(agent.args, '-c', '--continue')) return isAfterStart([...latestMessages(source)][0]?.time ?? 0, agent);
  return isAfterStart(asNumber(sessionRow(source).time_created) ?? 0, agent);
}

/** opencode shows the first 37 characters of a title that is longer than 40. Other titles are not its own. */
function fitsTitle({ known }: OpencodeSource, terminalTitle: string | null): boolean {
  if (terminalTitle === UNTITLED) return known?.title === undefined;
  if (!terminalTitle?.startsWith(TITLE_PREFIX)) return true;
  const shown = terminalTitle.slice(TITLE_PREFIX.length);
  const title = known?.title ?? '';
  return title.length > 40 ? shown.replace(/(…|\.\.\.)$/, '') === title.slice(0, 37) : shown === title;
}
