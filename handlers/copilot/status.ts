import { existsSync } from 'node:fs';
import {
  type Agent,
  asList,
  asObject,
  asTime,
  type Claim,
  isAfterStart,
  type Line,
  withLines,
} from '../../src/kit/index.ts';
import { isDelegated, typeOf } from './records.ts';

type State = Pick<Claim, 'status' | 'waitingFor'>;

const IDLE: State = { status: 'idle' };
const WORKING: State = { status: 'working' };
const AT_REST = /^(abort|session\.(start|resume|error|shutdown|task_complete))$/;

export function stateOf(transcript: string, agent: Agent): State {
  return existsSync(transcript) ? withLines(transcript, (file) => lastState(file.tail(), agent)) : IDLE;
}

/** What Copilot calls a turn is one request. It stops after one that asked for no tool. */
function lastState(newestFirst: Iterable<Line>, agent: Agent): State {
  const settled = new Set<unknown>();
  let hasTurnEnded = false;
  for (const line of newestFirst) {
    const type = typeOf(line) ?? '';
    const record = type === 'system.message' ? undefined : line.record();
    if (!record) continue;
    // A killed process leaves its turn open for ever.
    if (!isAfterStart(asTime(record.timestamp) ?? Infinity, agent)) return IDLE;
    const { requestId, toolCallId, toolName, toolRequests } = asObject(record.data);

    if (type === 'permission.completed') settled.add(requestId);
    if (type === 'tool.execution_complete') settled.add(toolCallId);
    if (type === 'permission.requested' && !settled.has(requestId))
      return { status: 'blocked', waitingFor: 'permission' };
    if (toolName === 'ask_user' && !settled.has(toolCallId)) return { status: 'blocked', waitingFor: 'an answer' };
    if (isDelegated(record)) continue;

    if (AT_REST.test(type)) return IDLE;
    if (type === 'assistant.turn_end') hasTurnEnded = true;
    if (type === 'assistant.message' && asList(toolRequests).length > 0) return WORKING;
    if (['assistant.message', 'assistant.turn_start', 'user.message'].includes(type))
      return hasTurnEnded ? IDLE : WORKING;
  }
  return { status: 'unknown' };
}
