// Pairs Cline's clients with sessions. A shared hub runs the sessions, so the PID in the store is mostly the hub's,
// and a status there outlives the client. The hub's journal tells which client has which session.
import { resolve } from 'node:path';
import type { Agent, Claim, Fields, Hold, Running, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asText, hasOption, isAfterStart, optionValue } from '../../src/kit/index.ts';
import { databaseOf, databasesDir } from './store.ts';

const HUB = '--cline-hub-daemon';

const PROGRAM: kit.Program = {
  path: /(^|\/)\.?cline$/,
  runtime: 'node',
  valueOptions: `--auto-approve -c --cwd --thinking --compaction --id -P --provider -k --key -m --model -s --system
    --retries -t --timeout --config --data-dir --hooks-dir`,
  flags: '-p --plan -a --act -y --yolo --json -i --tui -z --zen --acp --worktree -v --verbose',
  helperCommands: 'auth config plugin skill connect mcp doctor history h hook schedule hub update version kanban',
  helperOptions: `${HUB} -h --help -V --version --update --kanban`,
  headless: '--json --acp -z --zen',
  restrictions: '-p --plan',
  storeOf({ argv }) {
    const [data, config] = [optionValue(argv, '--data-dir'), optionValue(argv, '--config')];
    return data ?? (config && `${config}/data`);
  },
};

const recogniseProgram = kit.program(PROGRAM);

export function recognise(process: kit.Process): kit.Recognition | null {
  const found = recogniseProgram(process);
  const runsPrompt = found && kit.commandOf(found.args, PROGRAM) && !hasOption(found.args, '-i', '--tui', '--id');
  return runsPrompt ? { ...found, headless: true } : found;
}

export const isHub = ({ args }: Agent): boolean => hasOption(args, HUB);

const CLIENTS = `SELECT created_at AS time, envelope_json ->> '$.payload.clientId' AS client,
    envelope_json ->> '$.payload.metadata.pid' AS pid
  FROM hub_events WHERE session_id IS NULL AND event = 'hub.client.registered'
    AND envelope_json ->> '$.payload.clientType' <> 'hub-healthcheck'`;
/** The journal has every word of every reply, so only the rows that say who is in a session are opened. */
const VISITS = `SELECT session_id AS session, event, envelope_json ->> '$.payload.clientId' AS client,
    envelope_json -> '$.payload.session.participants' AS participants
  FROM hub_events WHERE created_at >= ? AND event IN ('session.created', 'session.attached', 'session.detached', 'run.started')
  ORDER BY created_at, sequence`;

/** The session of each agent that the hub knows. It is null between `/clear` and the next prompt. */
function sessionsByJournal(agents: readonly Agent[], store: Store): Map<Agent, string | null> {
  const found = new Map<Agent, string | null>();
  const journals = agents.length > 0 ? kit.findPaths(store, databasesDir(store), 'hub-events-{id}.db') : [];
  for (const { path } of journals.filter((journal) => kit.columnsOf(journal.path, 'hub_events').length > 0)) {
    const clients = kit.query(path, CLIENTS).flatMap(({ time, client, pid }) => {
      const agent = kit.agentWith(pid, agents);
      return agent && isAfterStart(Number(time), agent) ? { agent, client, time: Number(time) } : [];
    });
    const visits = clients.length > 0 ? kit.query(path, VISITS, Math.min(...clients.map(({ time }) => time))) : [];
    for (const { session, event, client, participants } of visits) {
      const present = [client, ...kit.asObjects(kit.parseJson(participants)).map(({ clientId }) => clientId)];
      for (const [agent, own] of kit.groupBy(clients, (one) => one.agent)) {
        const isPresent = own.some((one) => present.includes(one.client));
        if (event !== 'session.detached' && isPresent) found.set(agent, asText(session) ?? null);
        else if (event === 'session.detached' && !isPresent && found.get(agent) === session) found.set(agent, null);
      }
    }
  }
  return found;
}

const UNFINISHED = `SELECT session_id AS id, pid, status, source, updated_at FROM sessions
  WHERE status IN ('idle', 'running', 'pending') AND NOT is_subagent ORDER BY updated_at DESC`;

function unfinishedIn(store: Store): Fields[] {
  const path = databaseOf(store);
  return kit.statFile(store, path) && kit.columnsOf(path, 'sessions').length > 0 ? kit.query(path, UNFINISHED) : [];
}

/** The process that a row names, if that can have written it. */
function runnerOf({ pid, updated_at }: Fields, candidates: readonly Agent[]): Agent | undefined {
  const runner = kit.agentWith(pid, candidates);
  return runner && isAfterStart(kit.asTime(updated_at) ?? 0, runner) ? runner : undefined;
}

function stateOf(row: Fields | undefined): kit.State {
  if (row?.status === 'pending') return { status: 'blocked', waitingFor: 'permission' };
  // A question of the model's own leaves it running.
  return row?.status === 'running' ? { status: 'working', isGuess: true } : { status: 'idle' };
}

export function claims(running: Running, store: Store): (Claim | Hold)[] {
  const { agents, thorough } = running;
  const hubs = running.helpers.filter(isHub);
  if (agents.length + hubs.length === 0 && !thorough) return [];
  const unfinished = unfinishedIn(store);
  const journal = sessionsByJournal(agents, store);

  function pairOf(agent: Agent): Pick<Claim, 'session' | 'match' | 'evidence'> {
    const hosted = journal.get(agent);
    if (hosted !== undefined)
      return { session: hosted, match: 'exact', evidence: hosted ? "hub's journal" : 'no session found' };
    // A client that finds no hub runs its sessions itself.
    const own = asText(unfinished.find((row) => runnerOf(row, [agent]))?.id);
    if (own) return { session: own, match: 'exact', evidence: 'PID in its store' };
    const named = optionValue(agent.args, '--id');
    if (named) return { session: named, match: 'inferred', evidence: 'id in arguments' };
    return { session: null, match: 'inferred', evidence: 'no session found' };
  }

  // The journal forgets old events, so a turn that has no client may be that of a client which has no session.
  const hasStrayTurn = unfinished.some(
    (row) => row.status !== 'idle' && runnerOf(row, hubs) && ![...journal.values()].includes(String(row.id)),
  );
  const ofClients = agents.map((agent): Claim => {
    const pair = pairOf(agent);
    // What a dead process left unfinished says nothing of this one.
    const row = unfinished.find((one) => one.id === pair.session && runnerOf(one, [agent, ...hubs]));
    const isUnknown = pair.session === null && !journal.has(agent) && hasStrayTurn;
    const cwd = optionValue(agent.args, '-c', '--cwd');
    return {
      ...pair,
      ...(isUnknown ? { status: 'unknown' } : stateOf(row)),
      pids: [agent.process.pid],
      // It clears its screen for a new session before the hub or the store hears of that.
      mayHaveMoved: true,
      daemonPid: row && runnerOf(row, hubs)?.process.pid,
      cwd: cwd?.startsWith('/') ? resolve(cwd) : undefined,
    };
  });
  const others = unfinished.filter(({ id }) => !ofClients.some(({ session }) => session === id));
  return [...ofClients, ...others.flatMap((row) => withoutClient(row, hubs, running))];
}

/** The hub goes on with a turn that has no terminal. It keeps an idle session long after its terminal has closed. */
function withoutClient(row: Fields, hubs: readonly Agent[], running: Running): (Claim | Hold)[] {
  const [session, hub] = [String(row.id), runnerOf(row, hubs)];
  if (hub && row.status !== 'idle')
    return [
      { session, pids: [], daemonPid: hub.process.pid, match: 'exact', evidence: 'PID in its store', ...stateOf(row) },
    ];
  return row.source === 'cli' ? [] : kit.holdByMarker(session, row.pid, kit.asTime(row.updated_at), running);
}
