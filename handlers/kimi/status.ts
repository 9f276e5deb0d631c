import { existsSync } from 'node:fs';
import {
  type Agent,
  asObject,
  asText,
  asTime,
  type Claim,
  findRecord,
  isAfterStart,
  type LineFile,
  type Store,
  withLines,
} from '../../src/kit/index.ts';
import { recordOf } from './records.ts';
import { agentsOf, MAIN_AGENT, wireOf } from './store.ts';

type State = Pick<Claim, 'status' | 'waitingFor'>;

const IDLE: State = { status: 'idle' };

export const PROMPT = '"type":"turn.prompt"';

/** The time of the last record that has `needle`. A file's own time will not do, since a restore moves it. */
export function lastTime(folder: string, needle: string): number | undefined {
  if (!existsSync(wireOf(folder))) return undefined;
  return withLines(wireOf(folder), (file) => findRecord(file.tail(), needle, ({ time }) => asTime(time)));
}

/** What a session is doing, if this agent runs it. */
export function stateIn(folder: string, agent: Agent, store: Store): State {
  const read = (name: string, since = 0): State =>
    existsSync(wireOf(folder, name)) ? withLines(wireOf(folder, name), (file) => readState(file, agent, since)) : IDLE;
  const main = read(MAIN_AGENT);
  if (main.status !== 'working') return main;
  const subagents = agentsOf(folder, store).filter((name) => name !== MAIN_AGENT);
  // Nobody can prompt while a question is open, so one from before the last prompt is no longer asked.
  const prompted = subagents.length > 0 ? lastTime(folder, PROMPT) : 0;
  return subagents.map((name) => read(name, prompted)).find(({ status }) => status === 'blocked') ?? main;
}

function readState(file: LineFile, agent: Agent, since: number): State {
  const resolved = new Set<unknown>();
  let isMidTurn = false;
  for (const line of file.tail()) {
    const { type, id, kind, request, time } = recordOf(line) ?? {};
    // A signal ends Kimi without ending its turn, so what an earlier process left open does not count.
    if (type === 'turn.ended' || !isAfterStart(asTime(time) ?? Infinity, agent)) return IDLE;
    if (type === 'turn.prompt') return { status: 'working' };
    if (type === 'interaction.resolved') resolved.add(id);
    if (type === 'interaction.request' && !resolved.has(id) && (asTime(time) ?? Infinity) >= since) {
      return { status: 'blocked', waitingFor: asText(asObject(request).action) ?? asText(kind) };
    }
    isMidTurn ||= type === 'context.append_loop_event';
  }
  return isMidTurn ? { status: 'working' } : IDLE;
}
