// Explains what agentps sees of each store, and what is wrong. It never quotes a conversation.

import { installedVersion } from '../../config/commands.ts';
import { storeOf } from '../../config/instances.ts';
import type { Workspace } from '../../config/workspace.ts';
import { type Inventory, takeInventory } from '../../inventory/inventory.ts';
import { isListed, type Row, viewOf } from '../../inventory/row.ts';
import { errorMessage, type Problem } from '../../model/errors.ts';
import { plural } from '../../model/text.ts';
import { DAY } from '../../model/time.ts';
import type { SessionView } from '../../model/view.ts';
import { platform } from '../../platform/index.ts';
import { type StoreSummary, summariseStores } from '../list.ts';
import { errorFinding, type Finding, findingOf, warningFinding } from './finding.ts';
import { examineOwnFiles } from './own-files.ts';

export interface StoreReport extends StoreSummary {
  /** Where its command is on PATH. */
  program: string | null;
  version: string | null;
  /** How many sessions the agent's own sweep will remove within a week. */
  expiring: number;
  running: { session: SessionView; why: string | null }[];
  findings: Finding[];
}

const NOTICE_DAYS = 7;

export interface Diagnosis {
  stores: readonly StoreReport[];
  own: Readonly<Record<string, readonly Finding[]>>;
}

export async function diagnose(workspace: Workspace): Promise<Diagnosis> {
  const inventory = await takeInventory(workspace);
  const stores = await Promise.all(summariseStores(inventory).map((store) => examineStore(store, inventory)));
  return { stores, own: examineOwnFiles(workspace) };
}

async function examineStore(summary: StoreSummary, inventory: Inventory): Promise<StoreReport> {
  const { instance } = summary;
  const rows = inventory.rows.filter((row) => row.instance === instance);
  const program = platform.findProgram(instance.handler.command, instance.env('PATH'));
  const version = await installedVersion(instance).catch(() => null);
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
    version: version?.join('.') ?? null,
    expiring: sweep.count,
    running: rows
      .filter(({ live }) => live)
      .map((row) => ({ session: viewOf(row), why: row.id ? null : whyUnmatched(row, rows) })),
    findings: [...findings, ...sweep.findings],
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
