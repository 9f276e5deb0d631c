// Pairs Kimi's processes with sessions. It keeps no registry and wipes its arguments, which leaves its terminal's
// title and its writes.
import { existsSync } from 'node:fs';
import type { Agent, Pair, State, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asText, asTime } from '../../src/kit/index.ts';
import { decoder, progress, timeOf } from './decoder.ts';
import { type KimiSession, type KimiSource, stateFile, subagentsOf, wireOf } from './store.ts';

/** The terminal's title while there is no session, or one without a title. */
const UNTITLED = 'Kimi Code';
const TITLE_LENGTH = 32;
const PROMPT = '"type":"turn.prompt"';
const STEP = '"type":"context.append_loop_event"';

/** The time of the last record that has `needle`. A file's own time will not do, since a restore moves it. */
function lastTime(folder: string, needle: string): number | undefined {
  return existsSync(wireOf(folder)) ? kit.lastRecord(wireOf(folder), needle, timeOf, kit.SUMMARY_REACH) : undefined;
}

/** What a session is doing, if this agent runs it. */
function stateIn(folder: string, agent: Agent, store: Store): State {
  // A turn can be too long to read back to its prompt.
  const main = kit.lastState(wireOf(folder), decoder, agent) ?? { status: lastTime(folder, STEP) ? 'working' : 'idle' };
  const subagents = main.status === 'working' ? subagentsOf(folder, store) : [];
  // Nobody can prompt while a question is open, so one from before the last prompt is no longer asked.
  const prompted = (subagents.length > 0 && lastTime(folder, PROMPT)) || 0;
  const sincePrompt: kit.ProgressReader = {
    ...decoder,
    progress: (record) => ((timeOf(record) ?? Infinity) < prompted ? { status: 'idle' } : progress(record)),
  };
  const states = subagents.map((name) => kit.lastState(wireOf(folder, name), sincePrompt, agent));
  return states.find((state) => state?.status === 'blocked') ?? main;
}

/** A title outlasts the Kimi that set it, so it counts only for a session that was written since this one started. */
function isShownBy(agent: Agent, { cwd, source: { folder } }: KimiSession): boolean {
  const shown = agent.title?.trim();
  if (cwd !== agent.cwd || !shown || shown === UNTITLED) return false;
  const { title, updatedAt } = stateFile(folder);
  if (asText(title)?.trim().slice(0, TITLE_LENGTH).trim() !== shown) return false;
  const written = kit.latestOf(lastTime(folder, '"time"'), asTime(updatedAt)) ?? 0;
  return kit.isAfterStart(written, agent) && !kit.isSilentSince(lastTime(folder, PROMPT) ?? 0, agent);
}

export const byTitle: kit.PairingRule<KimiSource> = async (agents, { written }) => {
  const sessions = await written();
  return agents.flatMap((agent): Pair | [] => {
    const shown = kit.only(sessions.filter((session) => isShownBy(agent, session)));
    // After /new the title stays until the next prompt.
    return shown ? { agent, session: shown.id, match: 'inferred', evidence: 'terminal title', mayHaveMoved: true } : [];
  });
};

/** For a session that has had no turn, its making stands in. */
export function lastTurnOf(
  { hidden, source: { folder } }: KimiSession,
  agent: Agent,
  store: Store,
): kit.Turn | undefined {
  if (agent.title === UNTITLED) return undefined;
  const { lastPrompt, createdAt } = stateFile(folder);
  const isMidTurn = stateIn(folder, agent, store).status !== 'idle';
  // Only the terminal interface records a last prompt. A run of `kimi -p` is gone once its turn has ended.
  if (hidden !== 'empty' && lastPrompt === undefined && !isMidTurn) return undefined;
  const prompted = lastTime(folder, PROMPT);
  const active = kit.latestOf(prompted, lastTime(folder, STEP)) ?? asTime(createdAt) ?? 0;
  return { prompted: prompted ?? active, active, isMidTurn };
}

export const fromWires: kit.StatusRule<KimiSource> = async ({ agent, session }, { store, written }) => {
  const folder = (await written()).find(({ id }) => id === session)?.source.folder;
  return folder ? stateIn(folder, agent, store) : undefined;
};
