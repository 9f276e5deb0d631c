// The lines of du's report.
import { groupBy, sum } from '../../model/collections.ts';
import type { Disk, Size } from './measure.ts';

export const GROUPINGS = ['agent', 'project', 'session'] as const;
export type Grouping = (typeof GROUPINGS)[number];

export interface Share {
  /** `other` is what a store holds besides sessions. The last three are agentps's own. */
  kind: 'sessions' | 'other' | 'cache' | 'trash' | 'pins';
  agent: string | null;
  cwd: string | null;
  session: string | null;
  title: string | null;
  sessions: number | null;
  bytes: number;
  /** How many of those bytes are an estimate of rows in a database. */
  rowBytes: number;
}

const BLANK = { agent: null, cwd: null, session: null, title: null, sessions: null, rowBytes: 0 };
const largestFirst = (a: Share, b: Share): number => b.bytes - a.bytes;

export function sharesOf({ sessions, rests, own }: Disk, by: Grouping): Share[] {
  const keyOf = ({ row }: Size): unknown => (by === 'agent' ? row.instance : by === 'project' ? row.cwd : row);
  const groups = Array.from(groupBy(sessions, keyOf).values(), (sizes): Share => {
    const [{ row }] = sizes;
    const rowBytes = sum(sizes, (size) => size.rowBytes);
    return {
      kind: 'sessions',
      agent: by === 'project' ? null : row.instance.name,
      cwd: by === 'agent' ? null : row.cwd,
      session: by === 'session' ? row.id : null,
      title: by === 'session' ? row.title : null,
      sessions: sizes.length,
      bytes: rowBytes + sum(sizes, ({ fileBytes }) => fileBytes),
      rowBytes,
    };
  });
  return [
    ...groups.sort(largestFirst),
    ...rests
      .map(({ instance, bytes }): Share => ({ ...BLANK, kind: 'other', agent: instance.name, bytes }))
      .sort(largestFirst),
    ...own.map(({ name, bytes }): Share => ({ ...BLANK, kind: name, bytes })),
  ];
}
