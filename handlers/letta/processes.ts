// Pairs Letta's processes with conversations. It holds nothing open. It notes the last one that was opened in each
// directory, and any other Letta there overwrites that.
import type { Agent, Pair, Store, Turn } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asText, SECOND } from '../../src/kit/index.ts';
import { decoder, idOf } from './records.ts';
import { hasMessages, type LettaSource } from './store.ts';

type Session = kit.Session<LettaSource>;
type Scene = kit.Scene<LettaSource>;

export const recognise = kit.program({
  path: /(^|\/)letta$|\/letta-code\/(dist\/)?letta\.js$/,
  runtime: 'node',
  valueOptions: `--conversation --conv -C --agent -a --name -n --model -m --system -s --toolset --backend --tools
    --allowedTools --disallowedTools --permission-mode --output-format --input-format`,
  flags: '--new --new-agent --yolo --no-mods --no-skills',
  headless: '-p --prompt --run --input-format',
  restrictions: '--permission-mode=standard --permission-mode=strict --tools --disallowedTools --no-mods --no-skills',
  helperCommands: `agents app-server backend channel-gateway channels computers connect cron environments envs feedback
    install local-backend mcp memfs memory messages model models mods monitors permissions remote sandbox secret server
    setup shared-memory skills steps teleport trajectories trajectory update upgrade usage variable version`,
  helperOptions: '-h --help -v --version --info --update --upgrade',
  isHelper: (_args, process) => process.env('LETTA_CODE_AGENT_ROLE') === 'subagent',
});

interface Note {
  session: string;
  written: number;
}

/** The last conversation is one of this store only if it is also the last for this backend. */
function noteIn(cwd: string, store: Store): Note | undefined {
  const [file] = kit.pidFilesIn(store, `${cwd}/.letta`, /^settings\.local\.json$/);
  const { lastSession, sessionsByServer } = kit.parseObject(file?.text);
  const idIn = (entry: unknown): string | undefined => {
    const { conversationId, agentId } = asObject(entry);
    return asText(conversationId) && idOf(String(conversationId), agentId);
  };
  const session = idIn(asObject(sessionsByServer)[`local:${store.dir}`]);
  return file && session && session === idIn(lastSession) ? { session, written: file.written } : undefined;
}

type Notes = ReadonlyMap<string | null, Note | undefined>;

/** By directory. One on a drive that does not answer has none. */
export async function notesIn(directories: readonly (string | null)[], store: Store): Promise<Notes> {
  const known = kit.unique(kit.asTexts(directories));
  const hung = await kit.findHung(known);
  return new Map(known.map((cwd) => [cwd, hung.has(cwd) ? undefined : noteIn(cwd, store)]));
}

function namedBy({ args }: Agent): string | undefined {
  const conversation = kit.optionValue(args, '--conversation', '--conv', '-C');
  const agent = kit.optionValue(args, '--agent', '-a');
  // One on Letta's servers has another kind of id.
  const isLocal = (conversation === 'default' ? agent : conversation)?.match(/^(agent-)?local-/);
  return conversation && isLocal ? idOf(conversation, agent) : undefined;
}

const isHeadless = ({ args }: Agent): boolean => kit.hasOption(args, '-p', '--prompt', '--run', '--input-format');
const begins = (agent: Agent): boolean => isHeadless(agent) || kit.hasOption(agent.args, '--new', '--new-agent');

/** Whether a headless run is all that has used it since this agent started. */
const isOthersRun = ({ origin, lastUsed }: Session, agent: Agent): boolean =>
  origin === 'headless' && !isHeadless(agent) && kit.isAfterStart(lastUsed, agent);

const CHOOSING = '--conversation --conv -C --agent -a --name -n --resume -r --backend';
/** A note that comes later than this may be that of another Letta, which has left since. */
const START_UP = 10 * SECOND;

/** The conversations that the agents of one directory started on. */
function startsOf(agents: readonly Agent[], recent: readonly Session[], note: Note | undefined): Map<Agent, string> {
  const starts = new Map<Agent, string>();
  const unnamed = agents.filter((agent) => !namedBy(agent));
  const made = recent.filter(({ source }) => source.created);
  for (const [agent, session] of kit.pairByStart(unnamed.filter(begins), made, ({ source }) => source.created ?? 0))
    if (!isOthersRun(session, agent)) starts.set(agent, session.id);

  // A plain one reopens the last, and leaves the note as it is.
  const isPlain = (agent: Agent): boolean => !begins(agent) && !kit.hasOption(agent.args, ...kit.wordsOf(CHOOSING));
  for (const agent of unnamed.filter(isPlain))
    if (note && !kit.isAfterStart(note.written, agent)) starts.set(agent, note.session);

  // One that opens another than the last notes that.
  const isStarting = (agent: Agent): boolean =>
    note !== undefined && kit.isAfterStart(note.written, agent) && note.written - agent.process.started < START_UP;
  const reopener = kit.only(agents.filter(isStarting));
  if (note && reopener && !begins(reopener) && !kit.hasOption(reopener.args, '-r', '--resume')) {
    const noted = recent.find(({ id }) => id === note.session);
    const isNew = noted?.source.conversation !== 'default' && kit.isAfterStart(noted?.source.created ?? 0, reopener);
    if (!isNew && !(noted && isOthersRun(noted, reopener))) starts.set(reopener, note.session);
  }
  for (const agent of agents) {
    const named = namedBy(agent);
    if (named) starts.set(agent, named);
  }
  return starts;
}

const turnAt = (time: number): Turn => ({ prompted: time, active: time, isMidTurn: false });

/** Opening a conversation counts as a turn too. A default one is used from any directory. */
function lastTurnOf(session: Session, agent: Agent, notes: Notes): Turn | undefined {
  const { id, source, cwd, lastUsed, lastTurn, hidden, parent } = session;
  if (parent || source.isSubagent || hidden === 'archived' || isOthersRun(session, agent)) return undefined;
  const note = notes.get(agent.cwd);
  const opened = note?.session === id ? note.written : 0;
  if (opened > lastUsed || (opened > 0 && !hasMessages(source))) return turnAt(opened);
  // Nothing tells where an empty one was begun, once its note is overwritten.
  if (!hasMessages(source))
    return source.conversation !== 'default' && kit.hasTypedSince(lastUsed, agent)
      ? { ...turnAt(lastUsed), prompted: 0 }
      : undefined;
  if (!opened && cwd !== agent.cwd) return undefined;
  const lastOf = (type: kit.Message['type'], needle: string): kit.Message | undefined => {
    const pick = (record: kit.Fields): kit.Message | undefined =>
      decoder.decode(record, decoder.timeOf(record)).findLast((event): event is kit.Message => event.type === type);
    return kit.lastRecord(source.path, needle, pick, kit.SUMMARY_REACH);
  };
  const prompt = lastOf('prompt', '"user"');
  const reply = lastTurn === 'done' ? lastOf('reply', '"assistant"')?.text : undefined;
  return {
    prompted: prompt?.time ?? lastUsed,
    active: lastUsed,
    isMidTurn: lastTurn === null,
    prompt: prompt?.text,
    reply,
  };
}

/** Pairs an agent with the conversation that it started on, unless it may have turned to another since that was used. */
function byStart(agents: readonly Agent[], recent: readonly Session[], notes: Notes): Pair[] {
  return [...kit.groupBy(agents, ({ cwd }) => cwd)].flatMap(([cwd, neighbours]) => {
    const note = notes.get(cwd);
    // One that has no prompt yet names no directory.
    const isHere = (session: Session): boolean =>
      session.id === note?.session ||
      (session.cwd ? session.cwd === cwd : ![...notes.values()].some((other) => other?.session === session.id));
    const here = recent.filter((it) => isHere(it) && !it.source.isSubagent && !it.parent);
    const isUnused = ({ source, hidden }: Session): boolean => source.conversation === 'default' && hidden === 'empty';
    const starts = startsOf(
      neighbours,
      here.filter((it) => it.id === note?.session || !isUnused(it)),
      note,
    );
    const isFree = (id: string): boolean => ![...starts.values()].includes(id);

    return [...starts].flatMap(([agent, session]): Pair | [] => {
      const used = recent.find(({ id }) => id === session)?.lastUsed ?? 0;
      const turns = here.flatMap((other) => (isFree(other.id) && lastTurnOf(other, agent, notes)) || []);
      if (note && isFree(note.session) && !here.some(({ id }) => id === note.session)) turns.push(turnAt(note.written));
      const mayHaveMoved = !isHeadless(agent);
      if (mayHaveMoved && turns.some((turn) => turn.active > used && kit.mayHaveRun(turn, agent))) return [];
      const evidence = namedBy(agent) ? 'id in arguments' : 'conversation was opened as it started';
      return { agent, session, match: 'inferred', evidence, mayHaveMoved };
    });
  });
}

async function pairAll(agents: readonly Agent[], scene: Scene): Promise<(Pair | kit.Hold)[]> {
  const notes = await notesIn(
    agents.map(({ cwd }) => cwd),
    scene.store,
  );
  const started = byStart(agents, await scene.written(), notes);
  const others = agents.filter((agent) => !started.some((pair) => pair.agent === agent));
  const byLastTurn = kit.byLastTurn<LettaSource>((session, agent) => lastTurnOf(session, agent, notes));
  return [
    ...started,
    ...(await byLastTurn(others, { ...scene, taken: new Set(started.map(({ session }) => session)) })),
  ];
}

/** A sub-agent is a process of its own, which can outlive the Letta that started it. */
function subagentHolds({ helpers }: kit.Running): kit.Hold[] {
  return helpers.flatMap((helper) => {
    const session = namedBy(helper);
    return session ? { session, held: `has a sub-agent at work in PID ${helper.process.pid}`, certain: true } : [];
  });
}

/** At rest the title is the agent's name. */
const fromTitle: kit.StatusRule = ({ agent: { title } }) => {
  if (/^\[ . \] Action Required/.test(title ?? '')) return { status: 'blocked', isGuess: true };
  return /^[\u2800-\u28ff] /.test(title ?? '') ? { status: 'working' } : undefined;
};

/** An interruption and a refusal are not recorded. */
const fromRecords = kit.asGuess(kit.fromLastStep(decoder));

export const claims = kit.claimsFrom<LettaSource>({
  session: [pairAll, kit.withoutSession],
  status: [fromTitle, fromRecords],
  holds: subagentHolds,
  leavesTools: true,
});
