// A thread's log. It has times, states and tool calls, and no prompts, replies or tokens.
import { asTime, type Fields, findRecord, withLines } from '../../src/kit/index.ts';

export interface LogEntry {
  time: number;
  record: Fields;
}

/** The last entry that mentions `needle`. */
export function lastEntry(path: string, needle: string): LogEntry | undefined {
  return withLines(path, (file) =>
    findRecord(file.tail(), needle, (record) => {
      const time = asTime(record['@timestamp']);
      return time === undefined ? undefined : { time, record };
    }),
  );
}

/** When the thread last moved. The other entries are about the connection. */
export function lastActivity(path: string): number | undefined {
  return lastEntry(path, '"[observer] ')?.time;
}
