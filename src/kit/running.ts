// The part of the Handler contract that is about running agents: their processes, and the sessions that they hold.
import type { ToolCall } from '../model/event.ts';
import type { Process } from '../model/process.ts';
import type { Session, Source, Status } from '../model/session.ts';
import type { Command } from './handler.ts';

export interface Recognition {
  /** An agent is what a person runs. A helper (a daemon, a host, a spare) is no row unless a claim names it. */
  role: 'agent' | 'helper';
  /** Its arguments, without interpreter and script. A child with the same ones is the same agent, relaunched. */
  args: readonly string[];
  /** The store that it has open, where that shows more than its environment does. */
  dir?: string;
  /** True when it runs one task and takes no keys. It is then never revived. */
  headless?: boolean;
  /** Those of its arguments that narrow what it may do, and that a resume forgets. A fork and a revival repeat them. */
  restrictions?: readonly string[];
}

/** One run of an agent: a process, with the children that it relaunched itself as. */
export interface Agent {
  /** The outermost process. */
  process: Process;
  /** All of them, outermost first. */
  processes: readonly Process[];
  args: readonly string[];
  cwd: string | null;
  /** The title of its terminal, where that is a tmux pane. */
  title: string | null;
}

/** What runs on one store. */
export interface Running<S extends Source = Source> {
  agents: readonly Agent[];
  helpers: readonly Agent[];
  /** Any process, whether recognised or not. */
  process(pid: number): Process | undefined;
  children(pid: number): readonly Process[];
  /** This PID namespace, as `pid:[4026531836]`. */
  pidNamespace: string;
  /** False for a mere listing, which can do without holds that are slow to find. */
  thorough: boolean;
  /** The text in an agent's tmux pane. Null if it has none. That takes a call to tmux, so ask only where it matters. */
  screenOf(agent: Agent): Promise<string | null>;
  /** Summarises the store's sessions that were written at or after a time. */
  writtenSince(time: number): Promise<Session<S>[]>;
}

/** A session is running. */
export interface Claim {
  /** `null` tells the status of an agent whose session is unknown. */
  session: string | null;
  /** Its own processes. Naming one process of an agent brings in the others. */
  pids: readonly number[];
  /** The shared service that hosts it. It is never signalled. */
  daemonPid?: number;
  /** `exact` needs the agent's own word. `inferred` needs a single consistent pairing. */
  match: 'exact' | 'inferred';
  /** What ties process to session, in a few words. */
  evidence: string;
  status: Status;
  /** True when the records only suggest this status. The agent's screen then overrules it, where that can be read. */
  isGuess?: boolean;
  /** What a blocked session waits for. */
  waitingFor?: string;
  /** The id of the call that it asks about, and when it began to ask. Either tells a question from the one before. */
  askedCall?: string;
  askedAt?: number;
  /** Calls that it may be asking about, and that its events may lack, such as a sub-agent's. */
  openCalls?: readonly ToolCall[];
  /** True when its process has it open, and shows something else. */
  offScreen?: boolean;
  /** True when it may have turned to another session and left no sign. A prompt then needs this one on its screen. */
  mayHaveMoved?: boolean;
  /** Used until the session's own record has one. */
  cwd?: string;
  /** The agent's id for a background job. */
  job?: string;
  /** Joins the running session without becoming a second writer. */
  attach?: Command;
  stop?: Stop;
  /** True when the agent leaves its tools running as it exits, so that they need the signal too. */
  leavesTools?: boolean;
}

/** A session is not running here, and yet may be open. */
export interface Hold {
  session: string;
  /** Completes "The session …". */
  held: string;
  /** False when the hold cannot be checked: it then stops a sweep, and only warns when the session is named. */
  certain: boolean;
  /** True when the agent's resume command joins whatever holds it, and so starts no second writer. */
  resumeJoins?: boolean;
}

/** The signals that ask a process to end. */
export const STOP_SIGNALS = ['SIGTERM', 'SIGHUP', 'SIGINT'] as const;
export type StopSignal = (typeof STOP_SIGNALS)[number];

/** The agent's own way to stop a session: a command, or a request to its service. */
export type Stop = ({ command: Command } | { request(signal: AbortSignal): Promise<void> }) & {
  /** True when this ends the processes too, and a signal would only make the agent respawn them. */
  endsProcesses: boolean;
};

/** The evidence of a claim that rests on the title of the agent's terminal. */
export const BY_TITLE = 'terminal title';
