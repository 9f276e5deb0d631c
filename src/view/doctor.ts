import { labelOf, pidsOf } from '../inventory/row.ts';
import { redact } from '../model/redact.ts';
import { plural, printable } from '../model/text.ts';
import type { Verdict } from '../queries/doctor/conformance.ts';
import type { Finding } from '../queries/doctor/finding.ts';
import type { StoreReport } from '../queries/doctor/index.ts';
import type { JsonObject } from './json.ts';
import type { Theme } from './theme.ts';

export interface Diagnosis {
  versions: Readonly<Record<string, string>>;
  stores: readonly StoreReport[];
  own: Readonly<Record<string, readonly Finding[]>>;
}

/** A store can have thousands of files of one wrong kind. */
const FINDINGS_SHOWN = 10;

const findingsJson = (findings: readonly Finding[]): JsonObject[] =>
  findings.map(({ level, message }) => ({ level, message: redact(message) }));

export function diagnosisJson({ versions, stores, own }: Diagnosis): JsonObject {
  return {
    versions,
    agents: stores.map(({ instance, state, sessions, unlisted, program, version, expiring, running, findings }) => ({
      agent: instance.name,
      handler: instance.handler.name,
      store: instance.dir,
      state,
      sessions,
      unlisted,
      expiring,
      program,
      version,
      checked_version: instance.handler.checked?.version ?? null,
      running: running.map(({ row, why }) => ({
        pids: pidsOf(row),
        session: row.id,
        status: row.live?.status ?? null,
        match: row.live?.match ?? null,
        evidence: row.live?.evidence ?? null,
        unmatched_because: why,
      })),
      findings: findingsJson(findings),
    })),
    ...Object.fromEntries(Object.entries(own).map(([part, findings]) => [part, findingsJson(findings)])),
  };
}

function findingLines(findings: readonly Finding[], { paint }: Theme): string[] {
  const labels = { ok: '', warning: `${paint.yellow('warning:')} `, error: `${paint.red.bold('error:')} ` };
  const lines = findings.map(({ level, message }) => `  ${labels[level]}${printable(redact(message))}`);
  if (lines.length <= FINDINGS_SHOWN) return lines;
  const hidden = lines.length - FINDINGS_SHOWN;
  return lines.toSpliced(FINDINGS_SHOWN - 1, hidden, `  and ${hidden} more, which --json has`);
}

function storeLines(report: StoreReport, theme: Theme): string[] {
  const { instance, state, sessions, unlisted, program, version, running } = report;
  const { command, checked } = instance.handler;
  const contents = plural(sessions, 'session') + (unlisted > 0 ? `, and ${unlisted} archived or empty` : '');
  const basis = checked?.how === 'format' ? 'written from the format of' : 'checked with';
  const facts = [
    `store: ${instance.dir} (${state === 'present' ? contents : state})`,
    `command: ${program ? `${program}, version ${version ?? 'unknown'}` : `${command} is not on PATH`}${checked ? `; the handler was ${basis} ${checked.version}` : ''}`,
    ...running.map(({ row, why }) => {
      const holder = pidsOf(row).length > 0 ? `PID ${pidsOf(row).join(', ')}` : `service ${row.live?.daemonPid}`;
      return why
        ? `${holder}: not matched (${row.live?.evidence}): ${why}`
        : `${holder}: ${labelOf(row)}, ${row.live?.status}, ${row.live?.match} (${row.live?.evidence})`;
    }),
  ];
  return [
    theme.paint.bold(printable(instance.name)),
    ...facts.map((fact) => `  ${printable(fact)}`),
    ...findingLines(report.findings, theme),
  ];
}

export function diagnosisLines({ versions, stores, own }: Diagnosis, theme: Theme): string[] {
  const isUnused = ({ state, program, running, findings }: StoreReport): boolean =>
    state === 'absent' && !program && running.length + findings.length === 0;
  const unused = stores
    .filter(isUnused)
    .map(({ instance }) => printable(`  ${instance.name}: ${instance.dir} (absent)`));
  const sections = [
    ...stores.filter((store) => !isUnused(store)).map((store) => storeLines(store, theme)),
    ...(unused.length > 0 ? [[theme.paint.bold('no store, and not on PATH'), ...unused]] : []),
    ...Object.entries(own).map(([part, findings]) => [theme.paint.bold(part), ...findingLines(findings, theme)]),
  ];
  const heading = Object.entries(versions).map((version) => version.join(' '));
  return [heading.join(', '), ...sections.flatMap((lines) => ['', ...lines])];
}

export function verdictLines(verdicts: readonly Verdict[], theme: Theme): string[] {
  return verdicts.flatMap(({ rule, tried, failures }) => [
    `${failures.length > 0 ? theme.paint.red.bold('FAIL') : theme.paint.green('pass')}  ${rule} (${plural(tried, 'session')})`,
    ...findingLines(
      failures.map((message) => ({ level: 'ok', message: `    ${message}` })),
      theme,
    ),
  ]);
}
