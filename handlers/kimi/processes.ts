// Kimi keeps no registry and wipes its arguments. Its terminal's title and the times of its writes are all there is.

import type { Turn } from '../../src/kit/index.ts';
import {
  type Agent,
  argumentsOf,
  asText,
  asTime,
  type Claim,
  groupBy,
  hasRun,
  isAfterStart,
  isNamedByParent,
  isSilentSince,
  latestOf,
  only,
  type Process,
  type Recognition,
  type Running,
  type Session,
  type Store,
} from '../../src/kit/index.ts';
import { lastTime, PROMPT, stateIn } from './status.ts';
import { type KimiSource, stateOf } from './store.ts';

type KimiSession = Session<KimiSource>;

const PROGRAM = /(^|\/)kimi(-code)?$/;
/** The terminal's title while there is no session, or one without a title. */
const UNTITLED = 'Kimi Code';
const TITLE_LENGTH = 32;
const STEP = '"type":"context.append_loop_event"';

export function recognise(process: Process): Recognition | null {
  const args = argumentsOf(process, PROGRAM);
  return args && { role: 'agent', args };
}

export async function claims(running: Running<KimiSource>, store: Store): Promise<Claim[]> {
  const { agents } = running;
  if (agents.length === 0) return [];
  const written = await running.writtenSince(Math.min(...agents.map(({ process }) => process.started)));
  return [...groupBy(agents, ({ cwd }) => cwd)].flatMap(([cwd, neighbours]) => {
    const sessions = written.filter((session) => session.cwd === cwd);
    return neighbours.map((agent): Claim => {
      // A tool's command runs in a process session of its own, and survives Kimi.
      const claim = { pids: [agent.process.pid], match: 'inferred', leavesTools: true } as const;
      const titled = byTitle(agent, sessions);
      // Of two in one directory, either could have written any of its sessions.
      const session = titled ?? (only(neighbours) && byWrites(agent, sessions, running, store));
      if (!session) return { ...claim, session: null, evidence: 'no session found', status: 'unknown' };
      const evidence = titled ? 'terminal title' : 'only session written in its directory since it started';
      return { ...claim, session: session.id, evidence, ...stateIn(session.source.folder, agent, store) };
    });
  });
}

/** A title outlasts the Kimi that set it, so it counts only for a session that was written since this one started. */
function byTitle(agent: Agent, sessions: readonly KimiSession[]): KimiSession | undefined {
  const shown = agent.title?.trim();
  if (!shown || shown === UNTITLED) return undefined;
  const isShown = ({ source: { folder } }: KimiSession): boolean => {
    const { title, updatedAt } = stateOf(folder);
    if (asText(title)?.trim().slice(0, TITLE_LENGTH).trim() !== shown) return false;
    const written = Math.max(lastTime(folder, '"time"') ?? 0, asTime(updatedAt) ?? 0);
    return isAfterStart(written, agent) && !isSilentSince(lastTime(folder, PROMPT) ?? 0, agent);
  };
  return only(sessions.filter(isShown));
}

function byWrites(
  agent: Agent,
  sessions: readonly KimiSession[],
  running: Running,
  store: Store,
): KimiSession | undefined {
  if (agent.title === UNTITLED) return undefined;
  // Only the terminal interface records a last prompt. A run of `kimi -p` is gone once its turn has ended.
  const mayBeOpen = ({ folder }: KimiSource): boolean =>
    stateOf(folder).lastPrompt !== undefined || stateIn(folder, agent, store).status !== 'idle';
  const possible = sessions
    .map((session) => ({ session, turn: lastTurnOf(session, agent, store) }))
    .filter(
      ({ session, turn }) =>
        isAfterStart(turn.active, agent) && (session.hidden === 'empty' || mayBeOpen(session.source)),
    );
  const last = only(possible);
  return last && (hasRun(last.turn, agent) || isNamedByParent(last.session.id, agent, running))
    ? last.session
    : undefined;
}

/** For a session that has had no turn, its making stands in. */
function lastTurnOf({ source: { folder } }: KimiSession, agent: Agent, store: Store): Turn {
  const prompted = lastTime(folder, PROMPT);
  const active = latestOf(prompted, lastTime(folder, STEP)) ?? asTime(stateOf(folder).createdAt) ?? 0;
  return { prompted: prompted ?? active, active, isMidTurn: stateIn(folder, agent, store).status !== 'idle' };
}
