// What was done, by day and repository.

import { RepoFiles } from '../inventory/repo-files.ts';
import { keyOf, type Row, viewOf } from '../inventory/row.ts';
import { compareText, groupBy, unique } from '../model/collections.ts';
import type { Commit } from '../model/commits.ts';
import type { Total } from '../model/event.ts';
import { type Selection, withoutTimes } from '../model/selection.ts';
import { localDay, parseMoment } from '../model/time.ts';
import type { SessionView } from '../model/view.ts';
import { type Overlap, overlapsIn } from './overlaps.ts';
import { type Answer, answerOf, type Reader } from './reader.ts';
import { type Spending, spendingOf, totalOf } from './spending.ts';
import { ALL_BILLED } from './usage.ts';
import { type Happening, type MadeCommit, Work, type Write } from './work.ts';

/** One session's part of a day. */
export interface SessionLog {
  session: SessionView;
  prompts: { time: number; text: string }[];
  /** From the top of the repository, where they are in the session's own. */
  files: string[];
  commits: (Commit & { time: number })[];
  spent: Total;
  overlaps: readonly Overlap[];
}

/** A day in a repository, or in a directory that is in none. */
export interface LogEntry {
  day: string;
  repo: string | null;
  directory: string | null;
  sessions: SessionLog[];
  spent: Total;
}

type Item =
  | (Happening & { kind: 'prompt' })
  | (Write & { kind: 'write' })
  | (MadeCommit & { kind: 'commit' })
  | (Spending & { kind: 'spending' });

const ofKind = <Kind extends Item['kind']>(items: readonly Item[], kind: Kind): (Item & { kind: Kind })[] =>
  items.filter((item): item is Item & { kind: Kind } => item.kind === kind);
const tagged = <T, Kind extends Item['kind']>(items: readonly T[], kind: Kind): (T & { kind: Kind })[] =>
  items.map((item) => ({ ...item, kind }));

const placeOf = ({ repo, cwd }: Row): string | null => repo ?? cwd;

/** The oldest day comes first. With no time and no session named, it begins yesterday. */
export function readLog(reader: Reader, selection: Selection): Promise<Answer<LogEntry[]>> {
  const { selectors, filters } = selection;
  const isUnbounded = filters.olderThan === undefined && selectors.every(({ kind }) => kind === 'path');
  const { since = (isUnbounded && parseMoment('yesterday', Date.now())) || -Infinity, olderThan = Infinity } = filters;
  return reader.withIndex(withoutTimes(selection), { ...ALL_BILLED, everyAgent: true }, (index, choice) => {
    const [work, selected] = [new Work(index), new Set(choice.rows)];
    const isWanted = ({ row, time }: Happening): boolean => selected.has(row) && time >= since && time < olderThan;
    const items: Item[] = [
      ...tagged(work.prompts(since, isWanted), 'prompt'),
      ...tagged(work.writes({ since }, isWanted), 'write'),
      ...tagged(work.commits(isWanted), 'commit'),
      ...tagged(
        spendingOf(index, { isSelected: (row) => selected.has(row), period: { since, olderThan } }),
        'spending',
      ),
    ].sort((a, b) => a.time - b.time);
    const [repoFiles, overlaps] = [
      new RepoFiles(choice.inventory.directories.states),
      overlapsIn(index, choice.inventory),
    ];
    const fileName = ({ path, row }: Write): string =>
      repoFiles.meaningsOf(path, row).find(({ repo }) => repo === row.repo)?.file ??
      (row.cwd && path.startsWith(`${row.cwd}/`) ? path.slice(row.cwd.length + 1) : path);

    const sessionLog = ([row, own]: [Row, Item[]]): SessionLog => ({
      session: viewOf(row),
      prompts: ofKind(own, 'prompt').map((prompt) => ({ time: prompt.time, text: work.promptOf(prompt) ?? '' })),
      files: unique(ofKind(own, 'write').map(fileName)),
      commits: ofKind(own, 'commit').map(({ hash, branch, subject, time }) => ({ hash, branch, subject, time })),
      spent: totalOf(ofKind(own, 'spending')),
      overlaps: overlaps.get(keyOf(row)) ?? [],
    });
    const groups = groupBy(items, ({ row, time }) => `${localDay(time)} ${placeOf(row)}`);
    const entries = Array.from(groups.values(), (own) => ({
      day: localDay(own[0].time),
      repo: own[0].row.repo,
      directory: placeOf(own[0].row),
      sessions: Array.from(
        groupBy(own, ({ row }) => row),
        sessionLog,
      ),
      spent: totalOf(ofKind(own, 'spending')),
    }));
    return answerOf(
      choice,
      entries.sort((a, b) => compareText(a.day, b.day) || compareText(a.directory ?? '', b.directory ?? '')),
    );
  });
}
