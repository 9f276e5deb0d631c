// Gathers all that is known about one session.

import type { Invocation } from '../config/commands.ts';
import { ownedDataOf } from '../inventory/owned.ts';
import { keyOf } from '../inventory/row.ts';
import type { Awaitable } from '../kit/handler.ts';
import { errorMessage, type Problem } from '../model/errors.ts';
import type { Activity, Total } from '../model/event.ts';
import type { Process } from '../model/process.ts';
import { EVERYTHING, liveOnly, NO_FILTERS } from '../model/selection.ts';
import { cleanText, oneLine, toTitle } from '../model/text.ts';
import { SECOND } from '../model/time.ts';
import type { SessionView } from '../model/view.ts';
import { reachableDirectory } from '../platform/drives.ts';
import { type Checkout, checkoutAt } from '../platform/git.ts';
import { platform } from '../platform/index.ts';
import { type Detail, readDetail } from './detail.ts';
import type { Overlap } from './overlaps.ts';
import type { Answer, Found, Reader } from './reader.ts';
import { ActivityTracker } from './recent.ts';
import { offeredResume } from './resume.ts';
import { spendingOf, totalOf } from './spending.ts';

export interface Inspection {
  session: SessionView;
  detail: Detail | null;
  usage: Total | null;
  overlaps: readonly Overlap[];
  /** What a working session's unfinished tool call is doing. */
  doing: Activity | null;
  bytes: number | null;
  /** Null outside git, and where the directory cannot be looked at. */
  checkout: Checkout | null;
  resume: Invocation | null;
  /** Each parent is followed by what runs under it. */
  processes: (ProcessView & { depth: number })[];
}

export interface ProcessView {
  pid: number;
  parentPid: number;
  /** On one line, and redacted. */
  command: string;
  /** In whole seconds, as `ps` gives it. */
  started: number;
  rssBytes: number;
  cpu: number | null;
}

const orNothing = <T>(work: Promise<T>): Promise<T | null> => work.catch(() => null);

/** `beforeUsage` is given all but the usage, which may have to wait for the index. */
export async function inspect(
  reader: Reader,
  found: Found,
  beforeUsage?: (early: Inspection) => Awaitable<void>,
): Promise<Answer<Inspection>> {
  const { row, session } = found;
  const detail = await readDetail(row);
  const outsideTitle =
    row.title === row.session?.title && detail?.facts.title ? toTitle(detail.facts.title) : undefined;
  // Side by side, since each has to wait for a drive that does not answer.
  const [cwd, resume] = await Promise.all([reachableDirectory(row.cwd), offeredResume(reader.workspace, found)]);
  const early = {
    session: { ...session, title: outsideTitle ?? session.title },
    detail,
    usage: null,
    overlaps: [],
    doing: row.live?.status === 'working' ? new ActivityTracker().take(row, Date.now()).doing : null,
    bytes: (await orNothing(ownedDataOf(row)))?.bytes ?? null,
    checkout: cwd ? checkoutAt(cwd) : null,
    resume,
    processes: await processTree(row.live?.tree ?? []),
  };
  if (!detail) return { value: early, problems: found.problems, unmatched: [] };
  await beforeUsage?.(early);
  const overlaps = (row.live && (await orNothing(overlapsOf(reader, session)))) || [];
  const { value: usage, problems } = await usageOf(reader, session, detail);
  const isNew = ({ message }: Problem): boolean => !found.problems.some((known) => known.message === message);
  return {
    value: { ...early, usage, overlaps },
    problems: [...found.problems, ...problems.filter(isNew)],
    unmatched: [],
  };
}

async function overlapsOf(reader: Reader, { key }: SessionView): Promise<readonly Overlap[] | undefined> {
  const { rows } = await reader.choose(liveOnly(EVERYTHING), { least: true, listing: true, withoutQuestions: true });
  if (rows.filter(({ session }) => session).length < 2) return undefined;
  return (await (await import('./today.ts')).readToday(reader.workspace)).overlaps.get(key);
}

/** This reads its agent's whole store, since a request that was copied counts for the oldest session that holds it. */
async function usageOf(
  reader: Reader,
  { id, key, agent }: SessionView,
  detail: Detail,
): Promise<Omit<Answer<Total | null>, 'unmatched'>> {
  try {
    return await reader.withIndex({ selectors: [], filters: { ...NO_FILTERS, agents: [agent] } }, {}, (index) => {
      const spending = spendingOf(index, { isSelected: (row) => row.id === id && keyOf(row) === key });
      const value = spending.length > 0 || detail.isMetered ? totalOf(spending) : null;
      // Another session that cannot be listed takes nothing from this answer.
      return { value, problems: index.problems.filter((problem) => (problem.agent ?? agent) === agent) };
    });
  } catch (error) {
    return {
      value: null,
      problems: [{ agent: null, message: `cannot count tokens: ${errorMessage(error)}`, incomplete: true }],
    };
  }
}

/** Gives a function that describes a process. Without ps, only its CPU share is missing. */
export async function processDescriber(): Promise<(process: Process) => ProcessView> {
  const overview = await orNothing(platform.overview());
  return (process) => ({
    pid: process.pid,
    parentPid: process.parentPid,
    command: oneLine(cleanText(process.argv.join(' '))) || process.name,
    started: platform.startSecond(process) * SECOND,
    rssBytes: process.rssBytes(),
    cpu: overview?.get(process.pid)?.cpu ?? null,
  });
}

async function processTree(tree: readonly Process[]): Promise<Inspection['processes']> {
  if (tree.length === 0) return [];
  const describe = await processDescriber();
  const branch = (process: Process, depth: number): Inspection['processes'] => [
    { ...describe(process), depth },
    ...tree.filter(({ parentPid }) => parentPid === process.pid).flatMap((child) => branch(child, depth + 1)),
  ];
  return tree.filter(({ parentPid }) => !tree.some(({ pid }) => pid === parentPid)).flatMap((root) => branch(root, 0));
}
