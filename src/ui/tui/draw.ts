// Draws a state as the lines of the screen.

import { sum, unique } from '../../model/collections.ts';
import { plural, printable } from '../../model/text.ts';
import { nameOf } from '../../model/view.ts';
import { fold } from '../../queries/terms.ts';
import { formatBytes, formatCount } from '../../view/format.ts';
import { snippetLine } from '../../view/hits.ts';
import { overlapText } from '../../view/log.ts';
import type { Theme } from '../../view/theme.ts';
import { paintLine, type StyledLine } from '../../view/transcript.ts';
import { cut, fitPainted, widthOf, wrap } from '../../view/width.ts';
import { askedLines, askerOf, detailLines } from './detail.ts';
import { bodyOf, hasDivider, splitOf } from './geometry.ts';
import { focusOf, shownRows } from './items.ts';
import { bindingsFor, keyNames } from './keys.ts';
import { type Sheet, sheetOf } from './sheets.ts';
import type { Dialog, Viewer, ViewState } from './state.ts';
import { rowTableLines, statusCounts } from './table.ts';
import { linesOf, progressOf } from './viewer.ts';

/** All but the footer and the status line, and what that line is to say if nothing else needs it. */
interface Screen {
  lines: string[];
  status?: string;
}

const filled = (lines: readonly string[], count: number): string[] =>
  Array.from({ length: count }, (_, at) => lines[at] ?? '');

function tableScreen(state: ViewState): Screen {
  const { pane, settings } = state;
  const { paint, rule, ellipsis, unicode } = settings.theme;
  const split = splitOf(state);
  const table = filled(rowTableLines(state, split.table), split.table.rows + 1 + Number(hasDivider(state)));
  const all = pane
    ? detailLines(state, pane, split.pane).slice(pane.top)
    : askedLines(askerOf(state), split.pane.columns, settings);
  if (!pane && all.length === 0) return { lines: [...headerLines(state), ...table] };

  const detail = all.slice(0, split.pane.rows);
  const divider = paint.dim(unicode ? ' │ ' : ' | ');
  const left = all.length - detail.length;
  const note = !pane && left > 0 ? `${rule.repeat(2)} ${plural(left, 'more line')}: y shows all ` : '';
  const body = split.isBeside
    ? table.map((line, at) => fitPainted(line, split.table.columns, ellipsis) + divider + (detail[at] ?? ''))
    : [...table, paint.dim(note.padEnd(split.pane.columns, rule)), ...detail];
  return { lines: [...headerLines(state), ...body] };
}

function sheetScreen({ title, lines }: Sheet, { size, dialog, dialogTop, settings }: ViewState): Screen {
  const { paint } = settings.theme;
  const end = dialogTop + bodyOf(size).rows;
  const heading = paint.bold(title);
  const more = end < lines.length ? paint.dim(`${lines.length - end} more below: j scrolls`) : '';
  return {
    lines: [heading, ...lines.slice(dialogTop, end)],
    status: dialog?.kind === 'plan' ? `${heading} [y/N]  ${more}` : more,
  };
}

function highlighted(line: StyledLine, sought: string, theme: Theme): string {
  const start = sought ? fold(line.text).indexOf(fold(sought)) : -1;
  if (start < 0) return paintLine(line, theme);
  const end = start + sought.length;
  const [before, match] = [line.text.slice(0, start), line.text.slice(start, end)];
  const rest = highlighted({ ...line, text: line.text.slice(end) }, sought, theme);
  return paintLine({ ...line, text: before }, theme) + theme.paint.inverse(match) + rest;
}

function viewerScreen(viewer: Viewer, { size, settings: { theme } }: ViewState): Screen {
  const { row, top, sought, awaited } = viewer;
  const { paint, ellipsis } = theme;
  const lines = linesOf(viewer, size).slice(top, top + bodyOf(size).rows);
  const heading = ` ${nameOf(row)}  ${row.agent}  ${row.title ?? ''}`;
  const finding = sought && (awaited?.sought ? `  looking for ${sought}${ellipsis}` : `  find: ${sought}`);
  return {
    lines: [
      paint.inverse(fitPainted(printable(heading), size.columns, ellipsis)),
      ...lines.map((line) => highlighted(line, sought, theme)),
    ],
    status: paint.cyan(`${Math.floor(progressOf(viewer, size) * 100)}%${printable(finding)}`),
  };
}

/** Exactly as many lines as the screen has, each exactly as wide as it. */
export function draw(state: ViewState): string[] {
  const { size, viewer, settings } = state;
  const sheet = sheetOf(state);
  const screen = sheet ? sheetScreen(sheet, state) : viewer ? viewerScreen(viewer, state) : tableScreen(state);
  const bottom = [...statusLines(state, screen.status), footerLine(state)];
  return [...filled(screen.lines, Math.max(1, size.rows - bottom.length)), ...bottom]
    .slice(0, size.rows)
    .map((line) => fitPainted(line, size.columns, settings.theme.ellipsis));
}

const GAP = '  ';
const MOST_NOTICE_LINES = 4;
const PROMPTS = {
  filter: 'Filter',
  search: 'Search the conversations',
  find: 'Find',
  pick: 'Pick a session',
  rename: 'New name (none resets it)',
};

function promptLine(dialog: Dialog & { kind: 'prompt' }, { settings, size }: ViewState): string {
  const { paint, ellipsis } = settings.theme;
  const about =
    dialog.purpose === 'send'
      ? `To ${dialog.row.agent} ${nameOf(dialog.row)}`
      : dialog.purpose === 'start'
        ? `First prompt for ${dialog.instance.name} (or none)`
        : PROMPTS[dialog.purpose];
  const label = printable(`${about}: `);
  const end = printable(
    dialog.text
      .slice(-2 * size.columns)
      .replaceAll('\n', '\\n')
      .replaceAll('\t', ' '),
  );
  const typed = cut(end, size.columns - widthOf(label) - 1, 'end', ellipsis);
  return paint.bold(label) + typed + (paint.level > 0 ? paint.inverse(' ') : '_');
}

function headerLines(state: ViewState): string[] {
  const { snapshot, settings, marks, today } = state;
  const { live: running, past, problems, awaited = [] } = snapshot;
  const { paint } = settings.theme;
  const count = running.length + past.length;
  const memory = sum(running, ({ live }) => live?.rssBytes ?? 0);
  const shown = shownRows(state).length;
  const overlapping = running.filter(({ key }) => today?.overlaps[key]).length;
  const total = `${formatCount(count)} ${count === 1 ? 'session' : 'sessions'}`;
  const header = [
    ...statusCounts(running, settings.theme, ['blocked', 'working', 'idle']),
    ...(marks.size > 0 ? [paint.bold(`${marks.size} marked`)] : []),
    ...(overlapping > 0 ? [paint.yellow(`${overlapping} overlap (&)`)] : []),
    ...(today ? [`${today.figures.cost_today} today`, today.figures.quota].filter(Boolean) : []),
    ...(memory > 0 ? [`${formatBytes(memory)} memory`] : []),
    paint.dim(shown < count ? `${formatCount(shown)} of ${total}` : total),
    ...(awaited.length > 0 ? [paint.dim(`waiting for ${awaited.join(', ')}`)] : []),
  ].join(GAP);
  if (problems.length === 0) return [header];

  const failures = problems.filter(({ incomplete }) => incomplete);
  const [first] = failures;
  const names = unique(failures.map(({ agent }) => agent ?? 'agentps')).join(', ');
  const text = first
    ? `${names} failed (press !): ${first.message}`
    : `${plural(problems.length, 'warning')} (press !)`;
  return [header, (first ? paint.red : paint.dim)(printable(text))];
}

/** What narrows or orders the table, and what there is to say of the focused row. */
function tableStatus(state: ViewState): string {
  const { filter, search, isLiveOnly, order, settings, size } = state;
  const { theme } = settings;
  const focus = focusOf(state);
  const indexing = search?.progress === undefined ? '' : ` (indexing, ${Math.floor(search.progress * 100)}%)`;
  const parts = [
    filter && `filter: ${filter}`,
    search &&
      (search.hits
        ? (search.loosened ?? `search: ${search.query}`)
        : `searching for ${search.query}${theme.ellipsis}${indexing}`),
    isLiveOnly && 'live only',
    order === 'path' && 'by path',
  ];
  const overlaps = (focus?.kind === 'row' && focus.row.live && state.today?.overlaps[focus.key]) || [];
  const text = printable([...parts, ...overlaps.map(overlapText)].filter(Boolean).join(GAP));
  const [snippet] = (focus && search?.hits?.get(focus.key)) ?? [];
  return theme.paint.cyan(text) + (snippet ? snippetLine(snippet, { width: size.columns - widthOf(text), theme }) : '');
}

/** One line, unless a notice needs more. `otherwise` is what a sheet or the viewer has to say. */
function statusLines(state: ViewState, otherwise?: string): string[] {
  const { dialog, notice, settings, size } = state;
  const { paint, ellipsis } = settings.theme;
  if (dialog?.kind === 'busy') return [dialog.text + ellipsis];
  const lines = notice ? wrap(printable(notice.text), size.columns).slice(0, MOST_NOTICE_LINES) : [];
  const said = lines.map((line) => (notice?.isWarning ? paint.red(line) : line));
  if (dialog?.kind === 'prompt') return [...said, promptLine(dialog, state)];
  return notice ? said : [otherwise ?? tableStatus(state)];
}

/** The keys that can act now, as many as fit. The last two, which are help and the way out, always show. */
function footerLine(state: ViewState): string {
  const hints = bindingsFor(state).flatMap(({ keys, hint, run }) => {
    const word = typeof hint === 'function' ? hint(state) : hint;
    return word && typeof run(state) !== 'string' ? { key: keyNames(keys)[0] ?? '', word } : [];
  });
  const width = (): number => sum(hints, ({ key, word }) => key.length + 1 + word.length + GAP.length) - GAP.length;
  while (hints.length > 2 && width() > state.size.columns) hints.splice(-3, 1);
  const { paint } = state.settings.theme;
  return hints.map(({ key, word }) => `${paint.bold(key)} ${paint.dim(word)}`).join(GAP);
}
