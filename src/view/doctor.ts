// The report of `doctor`.

import { relative } from 'node:path';
import { ABILITY_NAMES, abilitiesOf } from '../config/abilities.ts';
import { unique } from '../model/collections.ts';
import { redact } from '../model/redact.ts';
import { plural, printable } from '../model/text.ts';
import { type JsonObject, nameOf } from '../model/view.ts';
import type { Verdict } from '../queries/doctor/conformance.ts';
import type { Finding } from '../queries/doctor/finding.ts';
import { type Formats, formatFindings } from '../queries/doctor/formats.ts';
import type { Diagnosis, StoreReport } from '../queries/doctor/index.ts';
import type { Theme } from './theme.ts';

type Versioned = Diagnosis & { versions: Readonly<Record<string, string>> };

/** A store can have thousands of files of one wrong kind. */
const FINDINGS_SHOWN = 10;

const findingsJson = (findings: readonly Finding[]): JsonObject[] =>
  findings.map(({ level, message }) => ({ level, message: redact(message) }));

function formatsJson({ unknown, unread, odd }: Formats): JsonObject {
  return {
    unknown_records: unknown.map((kind) => ({ ...kind })),
    unread_files: unread.map(({ path, why = null }) => ({ path: redact(path), why })),
    odd_sessions: odd.map(({ id, version, lacks }) => ({ session: id, version, lacks })),
  };
}

/** A folder's name may be a project's, so a report has only the shape of a path within its store. */
function shapeOf(path: string, store: string): string {
  const [name = '', ...folders] = relative(store, path).split('/').reverse();
  const [top, ...inner] = folders.reverse();
  const shown = /^[a-z_]+(-[a-z]+)?$/.test(top ?? '') ? top : top && '*';
  return redact([shown ?? [], inner.map(() => '*'), name].flat().join('/'));
}

const forReport = ({ formats, instance }: StoreReport): Formats => ({
  ...formats,
  unread: formats.unread.map((file) => ({ ...file, path: shapeOf(file.path, instance.dir) })),
});

const isInUse = ({ state }: StoreReport): boolean => state !== 'absent';

export function bugReportJson({ versions, stores }: Versioned): JsonObject {
  const agents = stores.filter(isInUse).map((store) => {
    const { instance, version, sessions } = store;
    return {
      agent: instance.name,
      handler: instance.handler.name,
      version,
      sessions,
      ...formatsJson(forReport(store)),
    };
  });
  return { versions, agents };
}

export function bugReportLines({ versions, stores }: Versioned): string[] {
  const sections = stores.filter(isInUse).flatMap((store) => {
    const formats = forReport(store);
    const fields = formats.unknown.map((kind) => `fields of "${kind.kind}": ${kind.fields.join(', ')}`);
    const lines = [...formatFindings(formats).map(({ message }) => message), ...unique(fields)];
    const heading = `${store.instance.handler.name}, version ${store.version ?? 'unknown'}, ${plural(store.sessions, 'session')}`;
    return ['', heading, ...(lines.length > 0 ? lines : ['all is understood']).map((line) => `  ${line}`)];
  });
  return [versionsLine(versions), ...sections].map(printable);
}

const versionsLine = (versions: Versioned['versions']): string =>
  Object.entries(versions)
    .map((version) => version.join(' '))
    .join(', ');

export function diagnosisJson({ versions, stores, own }: Versioned): JsonObject {
  return {
    versions,
    agents: stores.map(
      ({ instance, state, sessions, unlisted, program, version, expiring, running, formats, findings }) => ({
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
        abilities: abilitiesOf(instance.handler),
        running: running.map(({ session, why }) => ({
          pids: session.live?.pids ?? [],
          session: session.id,
          status: session.live?.status ?? null,
          match: session.live?.match ?? null,
          evidence: session.live?.evidence ?? null,
          unmatched_because: why,
        })),
        ...formatsJson(formats),
        findings: findingsJson(findings),
      }),
    ),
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

function reportLines(report: StoreReport, theme: Theme): string[] {
  const { instance, state, sessions, unlisted, program, running } = report;
  const contents = plural(sessions, 'session') + (unlisted > 0 ? `, and ${unlisted} archived or empty` : '');
  const abilities = abilitiesOf(instance.handler);
  const lacking = ABILITY_NAMES.filter((name) => !abilities.includes(name));
  const facts = [
    `store: ${instance.dir} (${state === 'present' ? contents : state})`,
    `command: ${program ?? `${instance.handler.command} is not on PATH`}`,
    `works with: ${abilities.join(', ') || 'list alone'}${lacking.length > 0 ? `; not with: ${lacking.join(', ')}` : ''}`,
    ...running.map(({ session, why }) => {
      const holder =
        (session.live?.pids ?? []).length > 0
          ? `PID ${(session.live?.pids ?? []).join(', ')}`
          : `service ${session.live?.daemonPid}`;
      return why
        ? `${holder}: not matched (${session.live?.evidence}): ${why}`
        : `${holder}: ${nameOf(session)}, ${session.live?.status}, ${session.live?.match} (${session.live?.evidence})`;
    }),
  ];
  return [
    theme.paint.bold(printable(instance.name)),
    ...facts.map((fact) => `  ${printable(fact)}`),
    ...findingLines(report.findings, theme),
  ];
}

export function diagnosisLines({ versions, stores, own }: Versioned, theme: Theme): string[] {
  const isUnused = ({ state, program, running, findings }: StoreReport): boolean =>
    state === 'absent' && !program && running.length + findings.length === 0;
  const unused = stores
    .filter(isUnused)
    .map(({ instance }) => printable(`  ${instance.name}: ${instance.dir} (absent)`));
  const sections = [
    ...stores.filter((store) => !isUnused(store)).map((store) => reportLines(store, theme)),
    ...(unused.length > 0 ? [[theme.paint.bold('no store, and not on PATH'), ...unused]] : []),
    ...Object.entries(own).map(([part, findings]) => [theme.paint.bold(part), ...findingLines(findings, theme)]),
  ];
  return [versionsLine(versions), ...sections.flatMap((lines) => ['', ...lines])];
}

export function versionLine({ instance: { name, handler }, version }: StoreReport): string {
  const basis = handler.checked?.how === 'format' ? 'written from the format of' : 'checked with';
  const checked = handler.checked ? `; the handler was ${basis} ${handler.checked.version}` : '';
  return printable(`  ${name}: version ${version ?? 'unknown'}${checked}`);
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
