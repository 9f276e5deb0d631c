// Says where the disk space goes.

import { groupBy, sum } from '../../model/collections.ts';
import type { Selection } from '../../model/selection.ts';
import { type Answer, answerOf, type Reader } from '../reader.ts';
import { type DiskUsage, measureDisk, type SessionSize } from './measure.ts';
import { estimateSavings, type Savings } from './savings.ts';

export const DISK_GROUPINGS = ['agent', 'project', 'session'] as const;
export type DiskGrouping = (typeof DISK_GROUPINGS)[number];

export interface Share {
  /** `other` is what a store holds besides sessions. The last three are agentps's own. */
  kind: 'sessions' | 'other' | 'cache' | 'trash' | 'pins';
  agent: string | null;
  cwd: string | null;
  session: string | null;
  title: string | null;
  sessions: number | null;
  /** Where its largest item is: a session's main file, or a file or folder that is no session. */
  path: string | null;
  bytes: number;
  /** How many of those bytes are an estimate of rows in a database. */
  rowBytes: number;
}

const BLANK = { agent: null, cwd: null, session: null, title: null, sessions: null, rowBytes: 0 };
const largestFirst = (a: Share, b: Share): number => b.bytes - a.bytes;

export interface DiskReport {
  by: DiskGrouping;
  shares: readonly Share[];
  savings: Savings;
}

export async function measureUse(reader: Reader, selection: Selection, by: DiskGrouping): Promise<Answer<DiskReport>> {
  const choice = await reader.choose(selection, { unlisted: true, copies: true, listing: true });
  const selected = new Set(choice.rows);
  const disk = await measureDisk(reader.workspace, choice.inventory);
  // What belongs to no session has no age or directory to be selected by.
  const { agents, places, ...others } = selection.filters;
  const isWholeStores = selection.selectors.length + places.length === 0 && !Object.values(others).some(Boolean);
  const sessions = disk.sessions.filter(({ row }) => selected.has(row));
  const rests = disk.rests.filter(({ instance }) => isWholeStores && (agents?.includes(instance.name) ?? true));
  const shares = sharesOf({ sessions, rests, own: isWholeStores && !agents ? disk.own : [] }, by);
  return answerOf(choice, { by, shares, savings: await estimateSavings(sessions, choice.inventory) });
}

function sharesOf({ sessions, rests, own }: DiskUsage, by: DiskGrouping): Share[] {
  const keyOf = ({ row }: SessionSize): unknown => (by === 'agent' ? row.instance : by === 'project' ? row.cwd : row);
  const groups = Array.from(groupBy(sessions, keyOf).values(), (sizes): Share => {
    const bytesOf = (size: SessionSize): number => size.fileBytes + size.rowBytes;
    const { row } = sizes.reduce((a, b) => (bytesOf(b) > bytesOf(a) ? b : a));
    const rowBytes = sum(sizes, (size) => size.rowBytes);
    return {
      kind: 'sessions',
      agent: by === 'project' ? null : row.instance.name,
      cwd: by === 'agent' ? null : row.cwd,
      session: by === 'session' ? row.id : null,
      title: by === 'session' ? row.title : null,
      sessions: sizes.length,
      path: row.session.source.path,
      bytes: sum(sizes, bytesOf),
      rowBytes,
    };
  });
  return [
    ...groups.sort(largestFirst),
    ...rests
      .map(({ instance, ...rest }): Share => ({ ...BLANK, kind: 'other', agent: instance.name, ...rest }))
      .sort(largestFirst),
    ...own.map(({ name, ...rest }): Share => ({ ...BLANK, kind: name, ...rest })),
  ];
}
