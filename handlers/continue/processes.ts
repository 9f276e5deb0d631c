// Pairs Continue's processes with sessions. It holds nothing open, names no id, and writes nothing until it has a prompt.
import type { Agent, Pair, Scene, Session, Store, Turn } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObjects } from '../../src/kit/index.ts';
import { type Chat, lastWordsOf, read, stateOf } from './records.ts';

const PROGRAM: kit.Program = {
  path: /(^|\/)cn$|\/@continuedev\/cli\/dist\/(cn|index)\.js$/,
  runtime: 'node',
  valueOptions: '--fork --config --org --rule --mcp --model --prompt --allow --ask --exclude --agent --format',
  flags: '-p --print --resume --readonly --auto --verbose --silent',
  headless: '-p --print serve',
  restrictions: '--readonly --ask --exclude --config',
  helperCommands: 'checks review login logout remote',
  helperOptions: '-h --help -v --version --json',
  // It is only ever a script, and its name is short enough to be anybody's.
  isNamesake: ({ argv }) => /(^|\/)cn$/.test(argv[0] ?? ''),
};

export const recognise = kit.program(PROGRAM);

const listIn = (path: string): kit.Fields[] => asObjects(kit.parseJson(kit.readOptional(path)));

function createdOf({ id }: Session, store: Store): number {
  const entry = listIn(`${store.dir}/sessions/sessions.json`).find(({ sessionId }) => sessionId === id);
  return Number(entry?.dateCreated) || 0;
}

/** Nothing while Continue is in the middle of writing it. */
function chatOf({ source }: Session): Chat | undefined {
  try {
    return read(source);
  } catch {
    return undefined;
  }
}

function beginsAtOnce({ args }: Agent): boolean {
  const word = kit.firstWordOf(args, kit.wordsOf(PROGRAM.valueOptions));
  const hasPrompt = kit.hasOption(args, '-p', '--print') || (word !== undefined && !['ls', 'serve'].includes(word));
  return hasPrompt && !kit.hasOption(args, '--resume');
}

/** One that has its prompt from the start begins its session then. /clear begins another. */
async function byStart(agents: readonly Agent[], { store, written }: Scene): Promise<Pair[]> {
  const pairs: Pair[] = [];
  for (const [cwd, neighbours] of kit.groupBy(agents.filter(beginsAtOnce), ({ cwd }) => cwd)) {
    const here = (await written()).filter((session) => session.cwd === cwd);
    const starts = kit.pairByStart(neighbours, here, (session) => createdOf(session, store));
    const free = here.filter((session) => ![...starts.values()].includes(session));
    for (const [agent, { id, lastUsed }] of starts) {
      const turns = free.flatMap((other) => (other.lastUsed > lastUsed && lastTurnOf(other, agent, store)) || []);
      if (!turns.some((turn) => kit.mayHaveRun(turn, agent)))
        pairs.push({
          agent,
          session: id,
          match: 'inferred',
          evidence: 'session began as it started',
          mayHaveMoved: true,
        });
    }
  }
  return pairs;
}

/** The terminal interface keeps a dated list of what was typed. Each one that runs writes its own over the others'. */
function lastTurnOf(session: Session, agent: Agent, store: Store): Turn | undefined {
  // It resumes the latest session of any directory.
  if (session.cwd !== agent.cwd && !kit.hasOption(agent.args, '--resume')) return undefined;
  const chat = chatOf(session);
  const { prompt, reply } = chat ? lastWordsOf(chat) : {};
  const typed = listIn(`${store.dir}/input_history.json`).find(({ text }) => kit.asText(text)?.trim() === prompt);
  const time = kit.asTime(typed?.timestamp) ?? 0;
  const prompted = kit.isAfterStart(time, agent) ? time : 0;
  // A headless run leaves a whole turn, and no title.
  if (!prompt || (!prompted && session.origin !== 'terminal' && session.lastTurn === 'done')) return undefined;
  return { prompted, active: session.lastUsed, isMidTurn: session.lastTurn === null, prompt, reply };
}

/** An interruption and a failure are not recorded. */
const fromRecords: kit.StatusRule = async ({ agent, session }, { written }) => {
  const stored = (await written()).find(({ id }) => id === session);
  const chat = stored && kit.isAfterStart(stored.lastUsed, agent) && chatOf(stored);
  return chat ? { ...stateOf(chat), askedAt: stored.lastUsed, isGuess: true } : undefined;
};

export const claims = kit.claimsFrom({
  session: [byStart, kit.byLastTurn(lastTurnOf)],
  status: [fromRecords],
  leavesTools: true,
});
