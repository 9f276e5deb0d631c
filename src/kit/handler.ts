// The contract between agentps and a handler. A handler describes: it never prints, prompts, signals or removes.
import type { Event, Facts, QuotaWindow } from '../model/event.ts';
import type { Environment, Process } from '../model/process.ts';
import type { Session, Source, Summary } from '../model/session.ts';
import type { Fields } from './json.ts';
import type { Rewrite } from './rewrite.ts';
import type { Agent, Claim, Hold, Recognition, Running, StopSignal } from './running.ts';
import type { Terminal } from './terminal.ts';

export type Awaitable<T> = T | Promise<T>;

/** Changes to an environment. `null` unsets a variable. */
export type Variables = Readonly<Record<string, string | null>>;

export interface Handler<S extends Source = Source, T extends Transcript = Transcript> {
  /** The default instance's name. */
  name: string;
  /** The agent's command, as people type it. */
  command: string;
  /** The store directory that the agent uses in this environment. */
  locate(env: Environment): string;
  /** Lists the store's sessions without opening transcripts. It may leave out ids that `wanted` rejects. */
  discover(store: Store, wanted: Wanted): Awaitable<S[]>;
  /** Reads a bounded part of one session. The result is cached until the source's stamp changes. */
  summarise(source: S, store: Store): Awaitable<Summary>;

  /** The version of the agent that this was written against, and whether it was run, run headless only, or only read about. */
  checked?: { version: string; how: 'run' | 'headless' | 'format' };
  /** Further directories that count as the store, for an agent that spreads its sessions over several. */
  otherDirs?(store: Store): string[];
  /** How the agent removes old sessions by itself, if its settings let it. */
  retention?(store: Store): Retention | null;
  /** What looks like a session in the store. `doctor` names each that is no part of any session. */
  lookalikes?(store: Store): Awaitable<Lookalike[]>;
  /** For an agent that keeps conversations on its server: how to get those that have changed. Run only on request. */
  fetches?(sources: readonly S[], store: Store): Fetch[];

  /** The variables that make the agent use `dir`. Throws `Failure` if none can. */
  pointAt?(dir: string): Variables;
  /** Tells the agent's processes from all others. It is asked about every process, so look at argv first. */
  recognise?(process: Process): Recognition | null;
  /** Says which sessions are open, and in which processes. Agents that no claim names get rows of their own. */
  claims?(running: Running<S>, store: Store): Awaitable<(Claim | Hold)[]>;
  /** What ends its processes, if SIGTERM does not. Each further one goes to those that the one before has left. */
  stopSignals?: readonly StopSignal[];
  /** The sessions in the agent's own registry of what is open, whether or not their processes still run. */
  registered?(store: Store): string[];
  /** What its screen shows and which keys it takes. Without this, it cannot be answered or sent a prompt. */
  terminal?: Terminal;
  /** The variable in which the agent tells its tools the session's id. */
  sessionVariable?: string;
  /** The variable in which it tells them its own PID. */
  pidVariable?: string;
  /** The other variables that tie its tools to a session. An agent that agentps starts inherits none of the three. */
  toolVariables?: readonly string[];

  /** Streams one transcript. Without this, a session has no detail, search, usage or handoff. */
  events?(transcript: T, reading: Reading): Iterable<Event>;
  /** Raise it whenever `events` comes to read the same transcript differently. The index then reads this agent again. */
  eventsVersion?: number;
  /** False where the agent often records no tokens. `doctor` then does not miss them. */
  metered?: boolean;
  /** True where the agent records only each session's total. `usage` then says that it cannot be split. */
  onlyTotals?: boolean;
  /** A session's transcripts, in order. By default there is one, in its main file, and it is read whole. */
  transcripts?(source: S, store: Store): T[];
  /** The conversation as it now stands, where that is not simply the session's own transcripts. */
  lineage?(source: S, store: Store): T[];
  /** Facts that are kept outside the transcripts. They override those within. */
  outsideFacts?(session: Session<S>, store: Store): Awaitable<Facts>;
  /** Reads what the agent gives the command of its status line. Null if the input is another agent's. */
  statusReport?(input: Fields): StatusReport | null;

  /** How to start a session as the user asks. Without this, the command is run as it is, and takes no prompt. */
  begin?(options: BeginOptions): Beginning;
  /** For an agent without `begin` that would reopen its last session: the arguments that make it begin another. */
  newArgs?: readonly string[];
  /** How to start a session on a handoff's document. Throws `Failure` where the agent takes no first prompt. */
  start?(opening: FirstPrompt): Command;
  /** How to open a copy of a session, with no more permission than it last had. Throws `Failure` where none can be. */
  fork?(session: Session<S>, options: ForkOptions, store: Store): Awaitable<Beginning | Copying>;
  /** How to open a session that is not running. Throws `Failure` where the agent cannot. */
  resume?(session: Session<S>, options: ResumeOptions, store: Store): Awaitable<Resumption>;
  /** Everything that belongs to a session and its sub-agents. Throws `Failure` for one that cannot be deleted. */
  owns?(session: Session<S>, store: Store): Awaitable<Belongings>;
  /** The agent's own command for deleting, where it is right to use it. Its leftovers are removed directly. */
  deleteCommand?(session: Session<S>, store: Store, context: DeleteContext): Awaitable<Command | null>;
  /** Which of the store's sessions would break if another were removed. */
  dependencies?(sessions: readonly Session<S>[], store: Store): Awaitable<Dependency[]>;
  /** The changes that make the agent find a session in another directory. Throws `Failure` where none can. */
  move?(session: Session<S>, options: MoveOptions, store: Store): Awaitable<Rewrite>;
  /** The changes that make a session smaller, and leave its conversation as it is. Throws `Failure` where none can. */
  compact?(session: Session<S>, context: AgentContext, store: Store): Awaitable<Rewrite>;
}

export interface Wanted {
  (id: string): boolean;
  /** All the ids that it accepts, where they are known. A large store may then be spared a full listing. */
  only?: readonly string[];
}

/** One directory of sessions, as a handler sees it. */
export interface Store {
  dir: string;
  /** The environment in which the agent uses this store. */
  env: Environment;
  /** Where agentps keeps what `fetches` got for this store. It may not exist. */
  fetchDir: string;
  /** Reports a part that could not be read, so that the rest can still be listed. */
  unreadable(path: string, error: unknown): void;
}

/** A run of events that is stored together. It is plain data, since another thread may read it. */
export interface Transcript {
  /** Unique within its session. */
  key: string;
  path: string;
  /** Changes whenever its events might. */
  stamp: string;
  /** True for a file of lines that normally only grows. A reading may then go on from where another stopped. */
  appendOnly?: boolean;
  /** The sub-agent whose work this is. */
  subagent?: string;
  /** True when it holds requests that are billed to the session and are no part of its conversation. */
  aside?: boolean;
  /** True where the agent keeps totals, so that a request which it drops lives on in another. The ledger then keeps no copy. */
  keepsTotals?: boolean;
  /** Why it has no prompts or replies, where those are kept elsewhere. Completes "The session …". */
  lacks?: string;
  /** The byte before which the conversation leaves this file. Only for `lineage`. */
  end?: number;
}

/** How far a transcript has been read. `unreadLines` moves it on. */
export interface Reading {
  offset: number;
  /** Stop before the first line that starts here or later. */
  until: number;
  /** The handler's own notes, as JSON. They are kept for the reading that goes on from this one. */
  state: Record<string, unknown>;
  /** When false, the results of tools that succeeded may be left out, unparsed. It can change between events. */
  outputs: boolean;
}

export interface BeginOptions {
  /** Any text. It must reach the agent as a prompt, and never as an option or a subcommand. */
  prompt?: string;
  /** The user's own arguments for the agent. */
  args: readonly string[];
  /** A fresh UUID, where agentps needs to know the session. Pass it on if the agent lets its caller choose the id. */
  id?: string;
}

export interface ForkOptions extends ResumeOptions, Pick<BeginOptions, 'id'> {}

/** Opens a new session. */
export interface Beginning extends Resumption {
  /** The id that the session is certain to have. */
  session?: string;
}

/** Makes a fork without opening it. agentps then resumes that. */
export interface Copying {
  copy: Command;
  /** Finds the fork's id in what the command printed. */
  idIn(output: string): string | undefined;
}

export interface FirstPrompt {
  /** A private file with what the agent is to know. Its text must not go into the arguments. */
  file: string;
  /** Asks the agent to read the file. `reference` is how to mention it, for an agent that attaches what is mentioned. */
  prompt(reference?: string): string;
}

export interface Command {
  program: string;
  args: string[];
  env?: Variables;
  /** An absolute path to run when `program` is not on PATH, as under cron. */
  fallback?: string | null;
}

export interface Retention {
  /** Sessions are removed once their files are this old. */
  days: number;
  /** What to set, and where, to stop that. */
  remedy: string;
}

export interface Lookalike {
  path: string;
  /** Why it is not read, where that is known. Completes "It …". */
  why?: string;
}

export interface StatusReport extends Pick<Summary, 'model' | 'contextTokens' | 'contextWindow'> {
  session?: string;
  /** Its transcript, which tells the store. */
  path?: string;
  costUsd?: number;
  windows: QuotaWindow[];
}

export interface Fetch {
  /** Prints one conversation. */
  command: Command;
  /** The file in `fetchDir` that is to hold it. */
  name: string;
}

export interface AgentContext {
  /** Runs the agent's command on PATH for its version, such as [0, 177, 3]. That is slow: ask only if it matters. */
  installedVersion(): Promise<Version | null>;
}

export type Version = readonly number[];

export interface ResumeOptions extends AgentContext {
  /** Where the agent will start. It differs from the session's cwd when the user chose another directory. */
  cwd: string;
}

export interface MoveOptions extends AgentContext {
  /** The session's new directory. */
  cwd: string;
  /** Where any other path is after the move. */
  relocate(path: string): string;
}

export interface Resumption extends Command {
  /** True when the agent may remove this very session as it starts, so that a copy is kept first. */
  mayPrune?: boolean;
  /** True when a resume can only go on in a copy, under a new id. The copy then gets this session as its parent. */
  isCopy?: boolean;
  warning?: string;
}

export interface DeleteContext extends AgentContext {
  helpers: readonly Agent[];
}

export interface Belongings {
  /** Files and directories, the main file first. Those that do not exist are passed over. */
  paths: string[];
  rows?: RowGroup[];
  /** A directory that is this session's store, for an agent that keeps one in each project. */
  storeDir?: string;
  /** What the user should know before deleting. Completes "The session …". */
  caveat?: string;
  /** True when removing all this leaves the store as the agent's own delete would. Many are then deleted without it. */
  complete?: boolean;
  /** True when a restore must give the files their old times. By default they are new, since agents sweep old files. */
  keepsTimes?: boolean;
  /** Lines of shared logs that only the agent's own delete removes. A restore appends those that are missing. */
  lines?: { path: string; lines: string[] }[];
}

/** Rows of one SQLite database. Rows that cascade from these are found through the schema. */
export interface RowGroup {
  database: string;
  /** Tables that the database lacks are passed over. */
  roots: { table: string; column: string; values: string[] }[];
  /** Shared tables whose rows these refer to. Those rows are saved with them, and never removed. */
  borrows?: string[];
  /** True when the agent can do without these rows, so that a clash with newer ones does not stop a restore. */
  expendable?: boolean;
}

export interface Dependency {
  session: string;
  needs: string;
}
