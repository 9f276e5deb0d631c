// The log that a project's processes share. It has no PIDs, and names only the sessions of headless runs.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Agent, asText, asTime, isAfterStart, SECOND, withLines } from '../../src/kit/index.ts';

export interface Log {
  /** The sessions that `crush run` made. */
  headless: { session: string; time: number }[];
  /** When each process started, of whatever kind. */
  starts: number[];
}

/** What has happened since a little before the first of these agents started. */
export function readLog(database: string, agents: readonly Agent[]): Log {
  const path = `${dirname(database)}/logs/crush.log`;
  const log: Log = { headless: [], starts: [] };
  if (!existsSync(path)) return log;
  withLines(path, (file) => {
    for (const line of file.tail()) {
      const record = line.record();
      const time = asTime(record?.time);
      if (!record || time === undefined) continue;
      if (!agents.some((agent) => isAfterStart(time + 5 * SECOND, agent))) return;
      const session = asText(record.session_id);
      if (record.msg === 'Initializing MCP clients') log.starts.push(time);
      if (record.msg === 'Created session for non-interactive run' && session) log.headless.push({ session, time });
    }
  });
  return log;
}
