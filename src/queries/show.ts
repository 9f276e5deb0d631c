// All that is known about one session, gathered for `show`.

import type { Invocation } from '../config/commands.ts';
import type { Workspace } from '../config/workspace.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { ownedDataOf } from '../inventory/owned.ts';
import { keyOf, type Row } from '../inventory/row.ts';
import { errorMessage } from '../model/errors.ts';
import type { Activity } from '../model/event.ts';
import type { Process } from '../model/process.ts';
import { toTitle } from '../model/text.ts';
import { reachableDirectory } from '../platform/drives.ts';
import { type Checkout, checkoutAt } from '../platform/git.ts';
import { platform } from '../platform/index.ts';
import { type Detail, readDetail } from './detail.ts';
import { type Index, type IndexOptions, withIndex } from './indexed.ts';
import { ActivityTracker } from './recent.ts';
import { offeredResume } from './resume.ts';
import { type Spending, spendingOf, type Total, totalOf } from './usage.ts';

export interface Inspection {
  row: Row;
  detail: Detail | null;
  usage: Total | null;
  /** What a working session's unfinished tool call is doing. */
  doing: Activity | null;
  bytes: number | null;
  /** Null outside git, and where the directory cannot be looked at. */
  checkout: Checkout | null;
  resume: Invocation | null;
  /** Each parent is followed by what runs under it. */
  processes: { process: Process; depth: number; rssBytes: number; cpu: number | null }[];
}

const orNothing = <T>(work: Promise<T>): Promise<T | null> => work.catch(() => null);

export interface InspectOptions extends IndexOptions {
  /** Given all but the usage, which may have to wait for the index. */
  beforeUsage?(inspection: Inspection): void | Promise<void>;
  /** For a caller that shares one index among many questions. */
  askIndex?<T>(question: (index: Index) => T): Promise<T>;
}

/** Needs an inventory of everything, since a request that was copied counts for the oldest session that holds it. */
export async function inspect(
  workspace: Workspace,
  inventory: Inventory,
  row: Row,
  options: InspectOptions = {},
): Promise<Inspection> {
  const detail = await readDetail(row);
  const outsideTitle =
    row.title === row.session?.title && detail?.facts.title ? toTitle(detail.facts.title) : undefined;
  // Side by side, since each has to wait for a drive that does not answer.
  const [cwd, resume] = await Promise.all([reachableDirectory(row.cwd), offeredResume(workspace, row, inventory)]);
  const inspection = {
    row: outsideTitle ? { ...row, title: outsideTitle } : row,
    detail,
    usage: null,
    doing: row.live?.status === 'working' ? new ActivityTracker().take(row, Date.now()).doing : null,
    bytes: (await orNothing(ownedDataOf(row)))?.bytes ?? null,
    checkout: cwd ? checkoutAt(cwd) : null,
    resume,
    processes: await processTree(row),
  };
  if (!detail) return inspection;
  await options.beforeUsage?.(inspection);
  return { ...inspection, usage: await usageOf(workspace, inventory, row, detail, options) };
}

async function usageOf(
  workspace: Workspace,
  inventory: Inventory,
  row: Row,
  detail: Detail,
  options: InspectOptions,
): Promise<Total | null> {
  try {
    const needs: IndexOptions['needs'] = ({ handler }) => handler === row.instance.handler;
    // A shared index may be of a later inventory, with rows of its own.
    const isThis = (other: Row): boolean => other.id === row.id && keyOf(other) === keyOf(row);
    const question = (index: Index): Spending[] => spendingOf(index, isThis, {}, workspace.config.prices);
    const spending = await (options.askIndex?.(question) ??
      withIndex(workspace, inventory, { ...options, needs }, question));
    return spending.length > 0 || detail.isMetered ? totalOf(spending) : null;
  } catch (error) {
    inventory.problems.push({ agent: null, message: `cannot count tokens: ${errorMessage(error)}`, incomplete: true });
    return null;
  }
}

async function processTree({ live }: Row): Promise<Inspection['processes']> {
  if (!live || live.tree.length === 0) return [];
  const overview = await orNothing(platform.overview());
  const branch = (process: Process, depth: number): Inspection['processes'] => [
    { process, depth, rssBytes: process.rssBytes(), cpu: overview?.get(process.pid)?.cpu ?? null },
    ...live.tree.filter(({ parentPid }) => parentPid === process.pid).flatMap((child) => branch(child, depth + 1)),
  ];
  return live.tree
    .filter(({ parentPid }) => !live.tree.some(({ pid }) => pid === parentPid))
    .flatMap((root) => branch(root, 0));
}
