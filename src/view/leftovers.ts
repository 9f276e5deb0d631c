// The table and the JSON of `leftovers`.

import { sum } from '../model/collections.ts';
import { shortId } from '../model/session.ts';
import { firstCharacters, plural } from '../model/text.ts';
import { epochSeconds } from '../model/time.ts';
import { type JsonObject, nameOf } from '../model/view.ts';
import type { LeftoverView } from '../queries/leftovers/index.ts';
import { formatBytes, formatDuration } from './format.ts';
import { thisHost } from './json.ts';
import { type Heading, type TableOptions, tableLines } from './table.ts';

const HEADINGS: readonly Heading[] = [
  { name: 'AGENT' },
  { name: 'SESSION' },
  { name: 'WHY' },
  { name: 'PID', align: 'right' },
  { name: 'AGE', align: 'right' },
  { name: 'MEM', align: 'right' },
  { name: 'CPU', align: 'right' },
  { name: 'PORTS' },
  { name: 'COMMAND', keep: 'start' },
];
const COMMAND_LENGTH = 200;

const percent = (cpu: number | null): string | null => (cpu === null ? null : `${cpu.toFixed(1)}%`);

export function leftoverLines(leftovers: readonly LeftoverView[], options: TableOptions): string[] {
  const rows = leftovers.flatMap(({ session, cause, processes }) =>
    processes.map(({ pid, started, rssBytes, cpu, ports, command }) => [
      session.agent,
      nameOf(session),
      cause.replace('_', ' '),
      String(pid),
      formatDuration(Date.now() - started),
      formatBytes(rssBytes),
      percent(cpu),
      ports.join(','),
      firstCharacters(command, COMMAND_LENGTH),
    ]),
  );
  const all = leftovers.flatMap(({ processes }) => processes);
  const memory = formatBytes(sum(all, ({ rssBytes }) => rssBytes));
  const cpu = all.some(({ cpu }) => cpu !== null) ? sum(all, ({ cpu }) => cpu ?? 0) : null;
  const count = `${plural(all.length, 'process', 'processes')} of ${plural(leftovers.length, 'session')}`;
  return tableLines(HEADINGS, [...rows, ['total', ' ', ' ', ' ', ' ', memory, percent(cpu), ' ', count]], options);
}

export function leftoverJson({ session, cause, evidence, processes }: LeftoverView): JsonObject {
  return {
    host: thisHost(),
    agent: session.agent,
    session: session.id,
    short_id: session.id && shortId(session.id),
    title: session.title,
    cwd: session.cwd,
    cause,
    evidence,
    pids: processes.map(({ pid }) => pid),
    processes: processes.map(({ pid, command, started, rssBytes, cpu, ports }) => ({
      pid,
      command: firstCharacters(command, COMMAND_LENGTH),
      started: epochSeconds(started),
      rss_bytes: rssBytes,
      cpu_percent: cpu,
      ports,
    })),
  };
}
