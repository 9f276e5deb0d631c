// The report and the JSON of `show`.

import strftime from 'strftime';
import type { Total } from '../model/event.ts';
import { subjectOf } from '../model/steps.ts';
import { abridge, cleanText, oneLine, plural, printable } from '../model/text.ts';
import { epochSeconds } from '../model/time.ts';
import { type JsonObject, type SessionView, standingOf } from '../model/view.ts';
import type { Detail } from '../queries/detail.ts';
import type { Inspection } from '../queries/show.ts';
import { contextText, statusStyle } from './columns.ts';
import { costText, formatBytes, formatCount, formatDuration } from './format.ts';
import { sessionJson } from './json.ts';
import { overlapsJson, overlapText } from './log.ts';
import { shellLine } from './shell.ts';
import type { TableOptions } from './table.ts';
import { sparkline } from './theme.ts';
import { stepJson } from './transcript.ts';
import { totalJson } from './usage.ts';
import { cut } from './width.ts';

interface InspectionOptions extends TableOptions {
  /** True while the usage is still to come. */
  isCounting?: boolean;
}

const ABSENT = 'not available';
const LABEL_WIDTH = 13;
/** In a pipe nothing is cut to fit, but a message can be megabytes long. */
const LONGEST_ITEM = 400;

const cleaned = (text: string | undefined): string | null => (text ? cleanText(text) : null);

export function inspectionJson(inspection: Inspection): JsonObject {
  const { session, detail, usage, doing, bytes, checkout, resume, processes } = inspection;
  const activity = detail?.activity;
  return {
    ...sessionJson(session),
    version: cleaned(detail?.facts.version),
    worktree: checkout && checkout.root !== checkout.repository,
    repository: checkout?.repository ?? null,
    permission_mode: cleaned(detail?.facts.permissionMode),
    origin: detail?.facts.origin ?? session.origin,
    user_messages: detail?.prompts ?? null,
    assistant_messages: detail?.replies ?? null,
    ...totalJson(usage),
    overlaps: overlapsJson(inspection.overlaps),
    bytes,
    activity: activity
      ? { from: epochSeconds(activity.from), to: epochSeconds(activity.to), counts: activity.counts }
      : null,
    current_activity: doing,
    last_file_written: detail?.lastFileWritten ?? null,
    last_messages: detail?.lastMessages.map(stepJson) ?? null,
    last_tools: detail?.lastTools.map(stepJson) ?? null,
    subagents: detail?.subagents.map(({ id, title }) => ({ id, title })) ?? null,
    remote_control_url: cleaned(detail?.facts.remoteUrl),
    resume_command: resume && shellLine(resume),
    waiting_for: session.live?.waitingFor ?? null,
    processes: processes.map(({ pid, parentPid, command, rssBytes, cpu }) => ({
      pid,
      parent_pid: parentPid,
      command,
      rss_bytes: rssBytes,
      cpu_percent: cpu,
    })),
  };
}

function messagesText({ prompts, replies }: Detail): string | null {
  return prompts === null || replies === null
    ? null
    : `${plural(prompts, 'prompt')}, ${plural(replies, 'reply', 'replies')}`;
}

function tokensText({ tokens }: Total): string | null {
  if (!tokens) return null;
  const [input, output, read, written] = [tokens.input, tokens.output, tokens.cacheRead, tokens.cacheWrite].map(
    formatCount,
  );
  return `${input} in, ${output} out, ${read} cache read, ${written} cache write`;
}

function contextLine(session: SessionView): string | null {
  const { contextTokens: tokens, contextWindow: window } = session;
  if (tokens === null) return null;
  return `${formatCount(tokens)}${window ? ` of ${formatCount(window)} tokens (${contextText(session)})` : ' tokens'}`;
}

function estimateText(usage: Total): string {
  const [cost, unpriced] = [costText(usage), usage.unpricedModels.join(', ')];
  const guessed =
    usage.estimatedModels.length > 0 ? `, by a price near that of ${usage.estimatedModels.join(', ')}` : '';
  return `${cost ? `${cost} (estimate${guessed})` : ABSENT}${unpriced && `: no price for ${unpriced}`}`;
}

function statusText({ session, doing }: Inspection): string {
  const { live } = session;
  if (!live) return 'not running';
  const holder = live.pids.length > 0 ? `PID ${live.pids.join(', ')}` : `in the service with PID ${live.daemonPid}`;
  return [
    doing ? `${live.status} (${doing})` : standingOf(session),
    live.waitingFor && `waiting for ${live.waitingFor}`,
    holder,
    live.where,
  ]
    .filter(Boolean)
    .join(', ');
}

function fieldsOf(
  inspection: Inspection,
  dateFormat: string,
  { theme, isCounting }: InspectionOptions,
): [string, string | null | undefined][] {
  const { session, detail, usage, bytes, checkout, resume } = inspection;
  const { lastUsed } = session;
  const activity = detail?.activity;
  const counting = isCounting ? `counting${theme.ellipsis}` : null;
  const worktree = checkout && (checkout.root === checkout.repository ? 'no' : `yes, of ${checkout.repository}`);
  return [
    ['Session', session.id],
    ...(session.startedFrom ? [['Parent', session.startedFrom] satisfies [string, string]] : []),
    ['Agent', `${session.agent}, version ${cleaned(detail?.facts.version) ?? ABSENT}`],
    ['Status', statusText(inspection)],
    ...inspection.overlaps.map((overlap): [string, string] => ['Overlap', overlapText(overlap)]),
    ['Directory', session.cwd && `${session.cwd}${session.cwdMissing ? ' (gone)' : ''}`],
    ['Branch', session.branch],
    ['Worktree', worktree],
    ['Model', session.model],
    ['Context', contextLine(session)],
    ['Permissions', cleaned(detail?.facts.permissionMode)],
    ['Origin', detail?.facts.origin ?? session.origin],
    [
      'Last used',
      lastUsed === null
        ? null
        : `${strftime(dateFormat, new Date(lastUsed))} (${formatDuration(Date.now() - lastUsed)} ago)`,
    ],
    ['Messages', detail && messagesText(detail)],
    ['Tokens', counting ?? (usage && tokensText(usage))],
    ['Cost', counting ?? (usage && estimateText(usage))],
    ['Size', bytes === null ? null : formatBytes(bytes)],
    [
      'Activity',
      activity && `${sparkline(activity.counts, theme)} over ${formatDuration(activity.to - activity.from)}`,
    ],
    ['Last wrote', detail && (detail.lastFileWritten ?? 'nothing')],
    ['Remote URL', cleaned(detail?.facts.remoteUrl)],
    ['Resume', resume && shellLine(resume)],
  ];
}

function listsOf({ detail, processes }: Inspection): [string, string[]][] {
  const item = (label: string, text = ''): string =>
    `${oneLine(label).padEnd(LABEL_WIDTH - 3)} ${abridge(oneLine(text), LONGEST_ITEM)}`;
  const processLines = processes.map(({ pid, command, depth, rssBytes, cpu }) => {
    const figures = `${String(pid).padStart(7)} ${formatBytes(rssBytes).padStart(5)} ${(cpu === null ? '-' : `${cpu.toFixed(1)}%`).padStart(6)}`;
    return `${figures}  ${'  '.repeat(depth)}${abridge(command, LONGEST_ITEM)}`;
  });
  return [
    ['Processes, with memory and CPU', processLines],
    ['Sub-agents', detail?.subagents.map(({ id, title }) => item(id, title ?? '')) ?? []],
    ['Last tools', detail?.lastTools.map((tool) => item(tool.name, subjectOf(tool))) ?? []],
    [
      'Last messages',
      detail?.lastMessages.map(({ type, text }) => item(type === 'prompt' ? 'user' : 'assistant', text)) ?? [],
    ],
  ];
}

/** Fields are never cut, so that a path or the resume command can be copied. */
export function inspectionLines(inspection: Inspection, dateFormat: string, options: InspectionOptions): string[] {
  const { paint, ellipsis } = options.theme;
  const fields = fieldsOf(inspection, dateFormat, options).map(([label, value]) => {
    const style = value
      ? (label === 'Status' && statusStyle(standingOf(inspection.session), paint)) || paint
      : paint.dim;
    return label.padEnd(LABEL_WIDTH) + style(printable(value || ABSENT));
  });
  const lists = listsOf(inspection).flatMap(([title, items]) =>
    items.length > 0
      ? ['', paint.bold(title), ...items.map((item) => cut(`  ${printable(item)}`, options.width, 'start', ellipsis))]
      : [],
  );
  return [paint.bold(printable(inspection.session.title ?? '(no title)')), '', ...fields, ...lists];
}
