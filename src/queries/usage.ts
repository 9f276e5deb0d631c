// Sums tokens and cost, by period or by who spent them.

import { keyOf, type Row } from '../inventory/row.ts';
import { select } from '../inventory/select.ts';
import { compareText, groupBy, unique } from '../model/collections.ts';
import { countTokens, type Total } from '../model/event.ts';
import { type Selection, withoutTimes } from '../model/selection.ts';
import { localDay } from '../model/time.ts';
import type { SessionView } from '../model/view.ts';
import { type Block, blockFinder, type Pace, paceOf } from './blocks.ts';
import type { Index } from './indexed.ts';
import type { Answer, Reader } from './reader.ts';
import { type Spending, spendingOf, totalOf } from './spending.ts';

export const GROUPINGS = [
  'day',
  'week',
  'month',
  'block',
  'model',
  'agent',
  'project',
  'repo',
  'branch',
  'session',
] as const;
export type Grouping = (typeof GROUPINGS)[number];

export interface UsageRow extends Total {
  key: string | null;
  /** These three are of the first of the sessions that it sums. */
  agent: string;
  title: string | null;
  repo: string | null;
  /** By block. It has a pace while it lasts. */
  block?: Block & { pace: Pace | null };
  /** For a row that a host has reported. */
  remote?: SessionView['remote'];
}

export interface UsageReport {
  by: Grouping;
  rows: UsageRow[];
  total: Total;
  /** What the sessions that are gone have spent. Null where the ledger cannot be read. */
  deleted: Total | null;
  /** Whether the rows and the total have that. */
  hasDeleted: boolean;
  /** The agents in it that record only each session's total. */
  onlyTotals?: string[];
}

export interface UsageRequest {
  selection: Selection;
  by: Grouping;
  withDeleted: boolean;
}

/** Hidden sessions count, and each copy of one. */
export const ALL_BILLED = { unlisted: true, copies: true };

/** Times and branches select requests, and not sessions. */
export function ofAnyRequest({ selectors, filters }: Selection): Selection {
  return withoutTimes({ selectors, filters: { ...filters, branch: undefined } });
}

/** What a selection has spent, in the rows that it chose and in the deleted sessions that it would have. */
export function selectSpending(
  index: Index,
  selection: Selection,
  rows: readonly Row[],
): { spending: Spending[]; unmatched: Answer<unknown>['unmatched'] } {
  const { branch } = selection.filters;
  const deleted = select(unique(index.deleted().values()), ofAnyRequest(selection), ALL_BILLED);
  const selected = new Set([...rows, ...deleted.rows]);
  const all = spendingOf(index, {
    isSelected: (row) => selected.has(row),
    period: selection.filters,
    withDeleted: true,
  });
  return {
    spending: branch === undefined ? all : all.filter((it) => it.branch === branch),
    unmatched: deleted.unmatched,
  };
}

export function sumUsage(reader: Reader, { selection, by, withDeleted }: UsageRequest): Promise<Answer<UsageReport>> {
  return reader.withIndex(ofAnyRequest(selection), ALL_BILLED, (index, choice) => {
    const { spending, unmatched } = selectSpending(index, selection, choice.rows);
    const counted = withDeleted ? spending : spending.filter(({ isDeleted }) => !isDeleted);
    const failure = index.ledgerFailure;
    const isUnknown = ({ typed }: { typed: string }): boolean => unmatched.some((other) => other.typed === typed);
    return {
      value: {
        by,
        rows: inUsageOrder(by === 'block' ? groupByBlock(counted, index) : groupUsage(counted, by), by),
        total: totalOf(counted),
        deleted: failure ? null : totalOf(spending.filter(({ isDeleted }) => isDeleted)),
        hasDeleted: withDeleted,
        onlyTotals: unique(counted.map(({ row }) => row.instance)).flatMap(({ name, handler }) =>
          handler.onlyTotals ? name : [],
        ),
      },
      problems: [
        ...choice.problems(),
        ...(failure ? [{ agent: null, message: failure, incomplete: withDeleted }] : []),
      ],
      unmatched: withDeleted ? choice.unmatched.filter(isUnknown) : choice.unmatched,
    };
  });
}

type PlainGrouping = Exclude<Grouping, 'block'>;

const KEYS: Readonly<Record<PlainGrouping, (spending: Spending) => string | null>> = {
  day: ({ time }) => localDay(time),
  week: ({ time }) => localDay(time, { toMonday: true }),
  month: ({ time }) => localDay(time).slice(0, -3),
  model: ({ model }) => model,
  agent: ({ row }) => row.instance.name,
  project: ({ row }) => row.cwd,
  repo: ({ row }) => row.repo,
  branch: ({ branch }) => branch,
  session: ({ row }) => row.id,
};

/** Where one key can stand for several things. Each repository has a `main` of its own. */
const IDENTITIES: Partial<Record<PlainGrouping, (spending: Spending) => unknown>> = {
  session: ({ row }) => (row.session ? row : keyOf(row)),
  branch: ({ row, branch }) => `${row.repo}\0${branch}`,
};

function usageRow(key: string | null, group: readonly [Spending, ...Spending[]]): UsageRow {
  const { instance, title, repo } = group[0].row;
  return { key, agent: instance.name, title, repo, ...totalOf(group) };
}

function groupUsage(spending: readonly Spending[], grouping: PlainGrouping): UsageRow[] {
  const groups = groupBy(spending, IDENTITIES[grouping] ?? KEYS[grouping]);
  return Array.from(groups.values(), (group) => usageRow(KEYS[grouping](group[0]), group));
}

/** A block begins with its agent's first request, whether or not that one is selected. */
function groupByBlock(spending: readonly Spending[], index: Index): UsageRow[] {
  const blockOf = blockFinder(spendingOf(index, { isSelected: () => true, withDeleted: true }));
  return Array.from(groupBy(spending, blockOf), ([block, group]) => {
    const row = usageRow(block.name, group);
    return { ...row, block: { ...block, pace: paceOf(block, row, Date.now()) } };
  });
}

/** Periods come oldest first, and anything else dearest first. */
export function inUsageOrder<T extends UsageRow>(rows: T[], grouping: Grouping): T[] {
  const isByTime = ['day', 'week', 'month', 'block'].includes(grouping);
  const size = ({ tokens }: Total): number => (tokens ? countTokens(tokens) : 0);
  // Sums in another order can differ in the last digit.
  const millionths = ({ cost }: Total): number => Math.round((cost ?? 0) * 1e6);
  return rows.sort(
    (a, b) =>
      (isByTime ? 0 : millionths(b) - millionths(a) || size(b) - size(a)) || compareText(a.key ?? '', b.key ?? ''),
  );
}
