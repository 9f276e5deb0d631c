// Shows `log` and `blame`. The log is Markdown, so that it can be pasted into a note.

import strftime from 'strftime';
import { abbreviateHome } from '../model/paths.ts';
import { shortId } from '../model/session.ts';
import { firstCharacters, oneLine, plural, printable } from '../model/text.ts';
import { epochSeconds } from '../model/time.ts';
import { type JsonObject, nameOf } from '../model/view.ts';
import type { Blamed } from '../queries/blame.ts';
import type { LogEntry, SessionLog } from '../queries/log.ts';
import type { Overlap } from '../queries/overlaps.ts';
import { costText } from './format.ts';
import { sessionJson } from './json.ts';
import { type Heading, type TableOptions, tableLines } from './table.ts';
import type { Theme } from './theme.ts';
import { totalJson } from './usage.ts';

const PROMPTS_SHOWN = 8;
const FILES_SHOWN = 8;
const LONGEST_LINE = 160;

function shortened(text: string): string {
  const line = oneLine(text.slice(0, 8 * LONGEST_LINE));
  return line.length > LONGEST_LINE ? `${firstCharacters(line, LONGEST_LINE).trimEnd()}...` : line;
}

function someOf(names: readonly string[], most: number): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}

export const overlapsJson = (overlaps: readonly Overlap[]): JsonObject[] =>
  overlaps.map(({ agent, id, title, files }) => ({ agent, session: id, short_id: shortId(id), title, files }));

export const overlapText = ({ agent, id, files }: Overlap): string =>
  `${agent} ${shortId(id)} also wrote ${someOf(files, FILES_SHOWN / 2)}`;

function sessionLogJson({ session, prompts, files, commits, spent, overlaps }: SessionLog): JsonObject {
  return {
    ...sessionJson(session),
    prompts: prompts.map(({ time, text }) => ({ time: epochSeconds(time), text })),
    files,
    commits: commits.map((commit) => ({ ...commit, time: epochSeconds(commit.time) })),
    ...totalJson(spent),
    overlaps: overlapsJson(overlaps),
  };
}

export function logJson({ day, repo, directory, sessions, spent }: LogEntry): JsonObject {
  return { day, repo, directory, ...totalJson(spent), sessions: sessions.map(sessionLogJson) };
}

const spentText = ({ spent }: Pick<LogEntry, 'spent'>): string | null => (spent.requests > 0 ? costText(spent) : null);

function sessionLines(log: SessionLog, { paint }: Theme): string[] {
  const { session, prompts, files, commits, overlaps } = log;
  const about = [`${session.agent} ${nameOf(session)}`, session.branch, spentText(log)].filter(Boolean).join(', ');
  const more = prompts.length - PROMPTS_SHOWN;
  const details = [
    ...prompts.slice(0, PROMPTS_SHOWN).map(({ text }) => `Asked: ${shortened(text)}`),
    ...(more > 0 ? [`And ${plural(more, 'more prompt')}`] : []),
    ...(files.length > 0 ? [`Wrote: ${someOf(files, FILES_SHOWN)}`] : []),
    ...commits.map(({ hash, subject }) => `Committed: ${hash ? `${hash} ` : ''}${shortened(subject)}`),
    ...overlaps.map((overlap) => `Overlap: ${overlapText(overlap)}`),
  ];
  return [
    `- ${printable(session.title ?? '(no title)')} ${paint.dim(printable(`(${about})`))}`,
    ...details.map((detail) => `  - ${printable(detail)}`),
  ];
}

export function logLines(entries: readonly LogEntry[], home: string, theme: Theme): string[] {
  return entries
    .flatMap((entry, at) => {
      const { day, directory, sessions } = entry;
      const name = printable(directory ? abbreviateHome(directory, home) : '(no directory)');
      const cost = spentText(entry);
      return [
        ...(entries[at - 1]?.day === day
          ? []
          : ['', theme.paint.bold(`## ${strftime('%A', new Date(`${day}T12:00`))} ${day}`)]),
        '',
        theme.paint.cyan(`### ${name}${cost ? ` (${cost})` : ''}`),
        '',
        ...sessions.flatMap((session) => sessionLines(session, theme)),
      ];
    })
    .slice(1);
}

export function blameJson({ session, time, prompt, paths, commit }: Blamed): JsonObject {
  return { ...sessionJson(session), time: epochSeconds(time), prompt, paths, commit };
}

export function blameLines(blamed: readonly Blamed[], dateFormat: string, options: TableOptions): string[] {
  const headings: Heading[] = [
    { name: 'WHEN' },
    { name: 'AGENT' },
    { name: 'SESSION' },
    { name: 'BRANCH', keep: 'start' },
    { name: 'PROMPT', keep: 'start' },
  ];
  const cells = blamed.map(({ session, time, prompt }) => [
    strftime(dateFormat, new Date(time)),
    session.agent,
    nameOf(session),
    session.branch,
    prompt && shortened(prompt),
  ]);
  return tableLines(headings, cells, options);
}
