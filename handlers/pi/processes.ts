import { basename, dirname } from 'node:path';
import {
  type Agent,
  argumentsOf,
  asText,
  type Claim,
  groupBy,
  isAfterStart,
  type Process,
  type Recognition,
  type Running,
  readOptionalObject,
  unpackaged,
} from '../../src/kit/index.ts';
import { pairSessions } from './pairing.ts';
import { type Recent, recentOf } from './recent.ts';

export const SESSION_VARIABLE = 'PI_SESSION_ID';

/** pi overwrites its command line with its name, so that even `pi install` looks like this. */
const PROGRAM = /(^|\/)pi(-rpc)?$/;

export function recognise(process: Process): Recognition | null {
  const args = argumentsOf(process, PROGRAM);
  return args && runsPi(process.executable()) ? { role: 'agent', args } : null;
}

/** Other programs are called pi too. This one is a script, or a binary that stands beside its manifest. */
function runsPi(executable: string | null): boolean {
  if (executable === null || /^(node|bun)/.test(basename(unpackaged(executable)))) return true;
  return asText(readOptionalObject(`${dirname(executable)}/package.json`).name)?.endsWith('/pi-coding-agent') ?? false;
}

export async function claims(running: Running): Promise<Claim[]> {
  const { agents } = running;
  if (agents.length === 0) return [];
  const written = await running.writtenSince(Math.min(...agents.map(({ process }) => process.started)));
  const recent = written.map(recentOf);
  const named = new Map(agents.map((agent) => [agent, namedByTool(agent, recent, running)]));

  // Not `agent.cwd`: a pi that an extension starts as a sub-agent looks like a relaunch, and may work elsewhere.
  return [...groupBy(agents, ({ process }) => process.cwd())].flatMap(([cwd, neighbours]) => {
    const here = recent.filter((session) => session.cwd === cwd);
    const pairings = pairSessions(neighbours, here, running);
    return neighbours.flatMap((agent): Claim[] => {
      const pids = [agent.process.pid];
      const told = named.get(agent);
      if (told)
        return [{ session: told.id, pids, match: 'exact', evidence: "a tool's environment", status: 'working' }];
      const { session, evidence = '' } = pairings.get(agent) ?? {};
      if (!session || [...named.values()].includes(session)) return [];
      return [
        { session: session.id, pids, match: 'inferred', evidence, status: session.isMidTurn ? 'working' : 'idle' },
      ];
    });
  });
}

/** A command that pi runs is told the session's file. A value that pi itself inherited is another pi's. */
function namedByTool(agent: Agent, recent: readonly Recent[], running: Running): Recent | undefined {
  const fileOf = (process: Process): string | undefined => process.env('PI_SESSION_FILE');
  const files = running.children(agent.process.pid).map(fileOf);
  return recent.find(
    ({ path, active, isMidTurn }) =>
      files.includes(path) && path !== fileOf(agent.process) && isMidTurn && isAfterStart(active, agent),
  );
}
