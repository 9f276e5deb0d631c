// Pairs agents with sessions by who ran the last turn. It is for agents that never say what they have open, of which
// several may work in one directory.
import { groupBy, only } from '../model/collections.ts';
import type { Session, Source } from '../model/session.ts';
import type { Pair, PairingRule } from './claims.ts';
import type { Store } from './handler.ts';
import { hasRun, mayHaveRun, pairUniquely, type Turn } from './pairing.ts';
import type { Agent, Running } from './running.ts';

/** An agent may have run a session's last turn. Lists of these have the latest turn first. */
interface Chance {
  agent: Agent;
  session: string;
  turn: Turn;
}

/** `lastTurnOf` gives nothing for a session that the agent cannot have open. */
export function byLastTurn<S extends Source = Source>(
  lastTurnOf: (session: Session<S>, agent: Agent, store: Store) => Turn | undefined,
): PairingRule<S> {
  return async (agents, { running, store, written, taken }) => {
    const free = agents.length > 0 ? (await written()).filter(({ id }) => !taken.has(id)) : [];
    const chances = free.flatMap((session) =>
      agents.flatMap((agent) => {
        const turn = lastTurnOf(session, agent, store);
        return turn && mayHaveRun(turn, agent) ? { session: session.id, agent, turn } : [];
      }),
    );
    chances.sort((a, b) => b.turn.active - a.turn.active);
    const shown = await byScreen(chances, running);
    const isOpen = ({ agent, session }: Chance): boolean =>
      !shown.some((pair) => pair.agent === agent || pair.session === session);
    return [...shown, ...byTerminalUse(chances.filter(isOpen))];
  };
}

function pairOf(agent: Agent, session: string, evidence: string): Pair {
  return { agent, session, match: 'inferred', evidence, mayHaveMoved: true };
}

/** So many letters of a message are compared. Fewer than the least could be any text on a screen. */
const [MOST_LETTERS, LEAST_LETTERS] = [60, 12];

/** Markdown is not drawn as it is written, and lines wrap. */
const lettersOf = (text = ''): string => text.replace(/[^\p{L}\p{N}]+/gu, '');

function isShown({ prompt, reply }: Turn, screen: string): boolean {
  const parts = [lettersOf(prompt).slice(0, MOST_LETTERS), lettersOf(reply).slice(-MOST_LETTERS)];
  return parts.some((part) => part.length >= LEAST_LETTERS && screen.includes(part));
}

async function byScreen(chances: readonly Chance[], running: Running): Promise<Pair[]> {
  const candidates = Array.from(
    groupBy(chances, ({ agent }) => agent),
    async ([agent, own]) => {
      const screen = lettersOf((await running.screenOf(agent)) ?? '');
      return [agent, own.filter(({ turn }) => isShown(turn, screen)).map(({ session }) => session)] as const;
    },
  );
  const pairs = pairUniquely(new Map(await Promise.all(candidates)));
  // A screen can still show a session that was left, so no later one may be the agent's.
  const isOthers = ({ agent, session }: Chance): boolean =>
    pairs.get(agent) !== session && [...pairs.values()].includes(session);
  const latestOf = (agent: Agent): Chance | undefined => chances.find((it) => it.agent === agent && !isOthers(it));
  return [...pairs]
    .filter(([agent, session]) => latestOf(agent)?.session === session)
    .map(([agent, session]) => pairOf(agent, session, 'its pane shows the last turn'));
}

/** Each gets the latest session whose turn it is seen to have run, and that none of the others can have run. */
function byTerminalUse(chances: readonly Chance[]): Pair[] {
  const pairs: Pair[] = [];
  // One that may have run a later turn may have left any earlier session.
  const doubted = new Set<Agent>();
  for (const [session, all] of groupBy(chances, ({ session }) => session)) {
    const open = all.filter(({ agent }) => !pairs.some((pair) => pair.agent === agent));
    const sole = only(open);
    if (sole && !doubted.has(sole.agent) && sole.turn.prompted > 0 && hasRun(sole.turn, sole.agent))
      pairs.push(pairOf(sole.agent, session, 'its terminal was in use at the last turn'));
    else for (const { agent } of open) doubted.add(agent);
  }
  return pairs;
}
