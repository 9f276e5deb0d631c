import { labelOf } from '../inventory/row.ts';
import { sum } from '../model/collections.ts';
import type { Process } from '../model/process.ts';
import { redact } from '../model/redact.ts';
import { shortId } from '../model/session.ts';
import { firstCharacters, oneLine, plural } from '../model/text.ts';
import type { Overview } from '../platform/index.ts';
import { platform } from '../platform/index.ts';
import type { Leftover } from '../queries/leftovers/index.ts';
import { formatBytes, formatDuration } from './format.ts';
import { type JsonObject, thisHost } from './json.ts';
import { type Heading, type TableOptions, tableLines } from './table.ts';

type Overviews = ReadonlyMap<number, Overview>;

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

const commandOf = ({ argv, name }: Process): string =>
  firstCharacters(redact(oneLine(argv.join(' '))), COMMAND_LENGTH) || name;

export function leftoverLines(leftovers: readonly Leftover[], overviews: Overviews, options: TableOptions): string[] {
  const rows = leftovers.flatMap(({ row, cause, processes }) =>
    processes.map((process) => {
      const cpu = overviews.get(process.pid)?.cpu;
      return [
        row.instance.name,
        labelOf(row),
        cause.replace('_', ' '),
        String(process.pid),
        formatDuration(Date.now() - process.started),
        formatBytes(process.rssBytes()),
        cpu === undefined ? null : `${cpu.toFixed(1)}%`,
        platform.traitsOf(process).listeningPorts().join(','),
        commandOf(process),
      ];
    }),
  );
  const all = leftovers.flatMap(({ processes }) => processes);
  const [memory, cpu] = [
    sum(all, (process) => process.rssBytes()),
    sum(all, ({ pid }) => overviews.get(pid)?.cpu ?? 0),
  ];
  const count = `${plural(all.length, 'process', 'processes')} of ${plural(leftovers.length, 'session')}`;
  const total = [
    'total',
    ' ',
    ' ',
    ' ',
    ' ',
    formatBytes(memory),
    overviews.size > 0 ? `${cpu.toFixed(1)}%` : null,
    ' ',
    count,
  ];
  return tableLines(HEADINGS, [...rows, total], options);
}

export function leftoverJson({ row, cause, evidence, processes }: Leftover, overviews: Overviews): JsonObject {
  return {
    host: thisHost(),
    agent: row.instance.name,
    session: row.id,
    short_id: row.id && shortId(row.id),
    title: row.title,
    cwd: row.cwd,
    cause,
    evidence,
    pids: processes.map(({ pid }) => pid),
    processes: processes.map((process) => ({
      pid: process.pid,
      command: commandOf(process),
      started: platform.startSecond(process),
      rss_bytes: process.rssBytes(),
      cpu_percent: overviews.get(process.pid)?.cpu ?? null,
      ports: platform.traitsOf(process).listeningPorts(),
    })),
  };
}
