// Reads the log that a project's processes share. It has no PIDs, and names only the sessions of `crush run`.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Agent, Fields, Source, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asText, asTime, isAfterStart, SECOND } from '../../src/kit/index.ts';
import { endOf, sessionRow } from './store.ts';

const HEADLESS_RUN = 'Created session for non-interactive run';

const logOf = (database: string): string => `${dirname(database)}/logs/crush.log`;
const headlessIn = ({ msg, session_id }: Fields = {}): string | undefined =>
  msg === HEADLESS_RUN ? asText(session_id) : undefined;

export interface Log {
  headless: { session: string; time: number }[];
  /** When each process started, of whatever kind. */
  starts: number[];
}

/** Reads back to a little before the first of these agents started. */
export function readLog(database: string, agents: readonly Agent[]): Log {
  const log: Log = { headless: [], starts: [] };
  if (!existsSync(logOf(database))) return log;
  kit.withLines(logOf(database), (file) => {
    for (const line of file.tail()) {
      const record = line.record() ?? {};
      const [time, session] = [asTime(record.time), headlessIn(record)];
      if (time === undefined) continue;
      if (!agents.some((agent) => isAfterStart(time + 5 * SECOND, agent))) return;
      if (record.msg === 'Initializing MCP clients') log.starts.push(time);
      if (session) log.headless.push({ session, time });
    }
  });
  return log;
}

/** Crush starts a new log at 10 MB. */
const headlessAmong = kit.cachedById(
  (path) =>
    kit.withLines(path, (file) => {
      const ids = Array.from(file.head(Infinity), (line) => line.includes(HEADLESS_RUN) && headlessIn(line.record()));
      return kit.asTexts(ids);
    }),
  (id) => id,
);

/** Unknown for a session that is older than the log. */
export function originOf(source: Source, store: Store): kit.Origin | undefined {
  const log = logOf(source.path);
  if (!existsSync(log)) return undefined;
  if (headlessAmong(log, store, [source.id]).length > 0) return 'headless';
  const begins = kit.withLines(log, (file) => kit.findRecord(file.head(), '"time"', ({ time }) => asTime(time)));
  return (begins ?? Infinity) <= endOf(sessionRow(source).created_at) ? 'terminal' : undefined;
}
