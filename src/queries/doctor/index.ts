// Explains what agentps sees of each store, and what is wrong. It never quotes a conversation.

import { installedVersion } from '../../config/commands.ts';
import { storeOf } from '../../config/instances.ts';
import type { Workspace } from '../../config/workspace.ts';
import { type Inventory, takeInventory } from '../../inventory/inventory.ts';
import { isListed, type Row, viewOf } from '../../inventory/row.ts';
import { errorMessage, type Problem } from '../../model/errors.ts';
import type { Progress } from '../../model/plan.ts';
import { plural } from '../../model/text.ts';
import { DAY, SECOND } from '../../model/time.ts';
import type { SessionView } from '../../model/view.ts';
import { platform } from '../../platform/index.ts';
import { withIndex } from '../indexed.ts';
import { type StoreSummary, summariseStores } from '../list.ts';
import { errorFinding, type Finding, findingOf, okFinding, warningFinding } from './finding.ts';
import { type Formats, formatFindings, oddSessions, unknownKinds, unreadFiles } from './formats.ts';
import { examineOwnFiles } from './own-files.ts';

export interface StoreReport extends StoreSummary {
  /** Where its command is on PATH. */
  program: string | null;
  /** Null also until `askVersions` has filled it in. */
  version: string | null;
  /** How many sessions the agent's own sweep will remove within a week. */
  expiring: number;
  running: { session: SessionView; why: string | null }[];
  formats: Formats;
  findings: Finding[];
}

const NOTICE_DAYS = 7;
/** Reading a whole history takes many seconds, and is left to `index`. */
const PATIENCE = SECOND / 2;

export interface Diagnosis {
  stores: readonly StoreReport[];
  own: Readonly<Record<string, readonly Finding[]>>;
}

/** With `whole`, it waits until every transcript has been read. */
export async function diagnose(
  workspace: Workspace,
  { whole, progress }: { whole: boolean; progress: Progress },
): Promise<Diagnosis> {
  // First, since using the index replaces a damaged one.
  const own = examineOwnFiles(workspace);
  const inventory = await takeInventory(workspace);
  const summaries = summariseStores(inventory);
  const patience = whole ? undefined : PATIENCE;
  const { unread, transcripts, read } = await withIndex(workspace, inventory, { progress, patience }, (index) => ({
    unread: index.unread,
    transcripts: new Set(Array.from(index.wanted.values(), ({ transcript }) => transcript.path)),
    read: summaries.map(({ instance }) => ({
      unknown: unknownKinds(index, instance),
      odd: oddSessions(index, instance, workspace.handlers.files.has(instance.handler)),
    })),
  }));
  if (unread > 0)
    own.cache.push(
      okFinding(`${plural(unread, 'transcript')} not examined yet: "agentps doctor --report" reads them all`),
    );
  const stores = summaries.map(async (summary, at) => {
    const { instance } = summary;
    const rows = inventory.rows.filter((row) => row.instance === instance);
    const files = await unreadFiles(instance, rows, transcripts, inventory.problems).catch((cause: unknown) => {
      inventory.problems.push({ agent: instance.name, message: errorMessage(cause), incomplete: false });
      return [];
    });
    const formats = { unknown: [], odd: [], ...read[at], unread: files };
    return examineStore({ ...summary, formats, version: null }, rows, inventory);
  });
  const limits = platform.limits().map(warningFinding);
  const gaps = inventory.problems.filter(({ message }) => inventory.scan.table.gaps.has(message)).map(findingOf);
  const about = [okFinding(`the ${platform.name} platform is in use`), ...limits, ...gaps];
  return { stores: await Promise.all(stores), own: { ...own, platform: about } };
}

/** An agent can take seconds to tell its version. So all are asked side by side, and `tell` gets each as it comes. */
export function askVersions(
  stores: readonly StoreReport[],
  tell?: (store: StoreReport) => void,
): Promise<StoreReport[]> {
  const ask = async (store: StoreReport): Promise<StoreReport> => {
    if (!store.program) return store;
    const version = (await installedVersion(store.instance).catch(() => null))?.join('.') ?? null;
    tell?.({ ...store, version });
    return { ...store, version };
  };
  return Promise.all(stores.map(ask));
}

function examineStore(
  summary: StoreSummary & Pick<StoreReport, 'formats' | 'version'>,
  rows: readonly Row[],
  inventory: Inventory,
): StoreReport {
  const { instance } = summary;
  const program = platform.findProgram(instance.handler.command, instance.env('PATH'));
  const sweep = comingSweep(summary, rows);
  const findings = inventory.problems.filter(({ agent }) => agent === instance.name).map(findingOf);
  if (!program && summary.sessions > 0 && instance.handler.resume) {
    findings.push(
      warningFinding(`${instance.handler.command} is not on PATH, so its sessions cannot be resumed from here`),
    );
  }
  return {
    ...summary,
    program,
    expiring: sweep.count,
    running: rows
      .filter(({ live }) => live)
      .map((row) => ({ session: viewOf(row), why: row.id ? null : whyUnmatched(row, rows) })),
    findings: [...findings, ...sweep.findings, ...formatFindings(summary.formats)],
  };
}

function comingSweep(
  { instance, sessions }: StoreSummary,
  rows: readonly Row[],
): { count: number; findings: Finding[] } {
  const problems: Problem[] = [];
  try {
    const retention = sessions > 0 && instance.handler.retention?.(storeOf(instance, problems));
    if (!retention) return { count: 0, findings: problems.map(findingOf) };
    const horizon = Date.now() - (retention.days - NOTICE_DAYS) * DAY;
    const count = rows.filter(
      (row) => isListed(row) && !row.live && (row.session?.source.modified ?? horizon) < horizon,
    ).length;
    const message = `${instance.handler.command} removes sessions after ${plural(retention.days, 'day')}, and will take ${count} within a week: ${retention.remedy}`;
    return { count, findings: count > 0 ? [warningFinding(message)] : [] };
  } catch (cause) {
    return { count: 0, findings: [errorFinding(`cannot tell when it removes old sessions: ${errorMessage(cause)}`)] };
  }
}

function whyUnmatched({ instance, live, cwd }: Row, rows: readonly Row[]): string {
  if (!instance.handler.claims) return 'its handler does not pair processes with sessions';
  if (cwd === null) return 'its directory cannot be read';
  const started = live?.processes[0]?.started ?? 0;
  const neighbours = rows.filter((row) => row.cwd === cwd);
  const candidates = neighbours.filter((row) => !row.live && (row.session?.source.modified ?? 0) >= started).length;
  if (candidates === 0) return 'no free session in its directory has been written since it started';
  const rivals = neighbours.filter((row) => row.id === null).length;
  return `its directory has ${plural(candidates, 'session')} written since it started and ${plural(rivals, 'unmatched agent')}, and nothing shows for certain which belong together`;
}
