// A thread's log. It has times, states and tool calls, and no prompts, replies or tokens.
import type { Line } from '../../src/kit/index.ts';
import { asTime, type Fields, findRecord, latestTimeIn, withLines } from '../../src/kit/index.ts';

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
  const timeOf = (line: Line): number | undefined =>
    line.includes('"[observer] ') ? asTime(line.record()?.['@timestamp']) : undefined;
  return withLines(path, (file) => latestTimeIn(file, timeOf));
}
