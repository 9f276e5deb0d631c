import {
  type Agent,
  asObject,
  asTime,
  type Claim,
  type Fields,
  isAfterStart,
  type Running,
  SECOND,
} from '../../src/kit/index.ts';
import { type OpencodeSource, sessionRow } from './database.ts';
import type { Run } from './log.ts';
import { latestMessages, type Message, partsOf } from './messages.ts';

type State = Pick<Claim, 'status' | 'waitingFor'>;

const IDLE: State = { status: 'idle' };
const WORKING: State = { status: 'working' };
const NEEDS_PERMISSION: State = { status: 'blocked', waitingFor: 'permission' };
const NEEDS_ANSWER: State = { status: 'blocked', waitingFor: 'an answer' };
/** Tools that are done in a moment once they are allowed. */
const INSTANT_TOOLS = new Set<unknown>(['read', 'write', 'edit', 'multiedit', 'patch', 'apply_patch']);
const MOMENT = 1.5 * SECOND;

function runningTools(source: OpencodeSource): Fields[] {
  const [last] = latestMessages(source);
  const parts = last?.role === 'assistant' ? partsOf(source, last) : [];
  return parts.filter(({ type, state }) => type === 'tool' && asObject(state).status === 'running');
}

function hasStalled(tool: Fields): boolean {
  const began = asTime(asObject(tool.time).ran) ?? asTime(asObject(asObject(tool.state).time).start);
  return began !== undefined && Date.now() - began > MOMENT;
}

function leavesTurnOpen({ role, data: { time, finish, error } }: Message): boolean {
  return role === 'user' || !asObject(time).completed || (finish === 'tool-calls' && !error);
}

/** Whether a server that started at this time may be running a turn. That of 2.x takes up older turns too. */
export function mayHaveTurn(source: OpencodeSource, started: number): boolean {
  if (source.generation === 2) return Boolean(sessionRow(source).time_suspended);
  const [last] = source.modified >= started ? latestMessages(source) : [];
  return last !== undefined && (last.time ?? 0) >= started && leavesTurnOpen(last);
}

/** 1.x. A killed process leaves its turn open for ever, so only a turn begun by this one counts. */
export function stateInProcess(source: OpencodeSource, agent: Agent, run: Run | undefined): State {
  const [last] = latestMessages(source);
  if (!last || !isAfterStart(last.time ?? 0, agent) || !leavesTurnOpen(last)) return IDLE;

  const tools = runningTools(source);
  if (tools.some(({ tool }) => tool === 'question')) return NEEDS_ANSWER;
  // The log keeps saying "asking" until the tool ends. A shell command gains metadata once it really runs.
  const unstarted = tools.filter(({ tool, state }) => tool !== 'bash' || asObject(state).metadata === undefined);
  if (run) return run.asked !== undefined && unstarted.length > 0 ? NEEDS_PERMISSION : WORKING;
  const stalled = unstarted.some((part) => (part.tool === 'bash' || INSTANT_TOOLS.has(part.tool)) && hasStalled(part));
  return stalled ? NEEDS_PERMISSION : WORKING;
}

/**
 * 2.x records a wait for permission as a running tool, and its service answers only to a password. A shell
 * command with no process, or an instant tool that does not end, can be nothing else.
 */
export function stateInServer(family: readonly OpencodeSource[], server: Agent, running: Running): State {
  // Despite its name, this column is set for as long as a turn runs.
  const busy = family.filter((source) => sessionRow(source).time_suspended);
  const withShell = new Set(running.children(server.process.pid).map((child) => child.env('OPENCODE_SESSION_ID')));
  for (const source of busy) {
    const tools = runningTools(source);
    if (tools.some(({ name }) => name === 'question')) return NEEDS_ANSWER;
    const unstarted = tools.filter(({ name }) =>
      name === 'shell' ? !withShell.has(source.id) : INSTANT_TOOLS.has(name),
    );
    if (unstarted.some(hasStalled)) return NEEDS_PERMISSION;
  }
  return busy.length > 0 ? WORKING : IDLE;
}
