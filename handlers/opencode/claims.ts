import type { Agent, Claim, Running, Store } from '../../src/kit/index.ts';
import { discover, type OpencodeSource } from './database.ts';
import { hostedClaims } from './hosted.ts';
import { type Run, readLog } from './log.ts';
import { type Shown, shownSessions } from './shown.ts';
import { stateInProcess } from './status.ts';
import { showsUntitled } from './terminal.ts';

export function claims(running: Running, store: Store): Claim[] {
  if (running.agents.length + running.helpers.length === 0) return [];
  const sources = discover(store, () => true);
  const sessions = sources.filter(({ known }) => !known?.parent);
  const inProcess = sessions.filter(({ generation }) => generation === 1);
  const log = readLog(`${store.dir}/log/opencode.log`, inProcess.length > 0 ? running.agents : []);
  const shown = shownSessions(running.agents, sessions, log);

  const own = running.agents.flatMap((agent) => {
    const found = inProcessClaims(agent, inProcess, shown, log.runOf.get(agent));
    return found.length === 0 && !shown.has(agent) && showsUntitled(agent) ? homeScreenClaim(agent) : found;
  });
  return [...own, ...hostedClaims(sources, shown, running)];
}

/** In 1.x each agent runs its own turns, and one goes on after the user has moved to another session. */
function inProcessClaims(
  agent: Agent,
  sessions: readonly OpencodeSource[],
  shown: ReadonlyMap<Agent, Shown>,
  run: Run | undefined,
): Claim[] {
  const claim = ({ source, evidence }: Shown): Claim => ({
    session: source.id,
    pids: [agent.process.pid],
    match: 'inferred',
    evidence,
    ...stateInProcess(source, agent, run),
  });
  const current = shown.get(agent);
  const onScreens = new Set(Array.from(shown.values(), ({ source }) => source));
  const stillBusy = sessions
    .filter((source) => run?.sessions.includes(source.id) && !onScreens.has(source))
    .map((source) => claim({ source, evidence: 'run log' }))
    .filter(({ status }) => status !== 'idle');
  return current?.source.generation === 1 ? [claim(current), ...stillBusy] : stillBusy;
}

function homeScreenClaim({ process }: Agent): Claim {
  return { session: null, pids: [process.pid], match: 'inferred', evidence: 'terminal title', status: 'idle' };
}
