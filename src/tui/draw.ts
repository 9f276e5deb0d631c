// From a state to the lines of the screen.
import { fold } from '../history/query.ts';
import { labelOf } from '../inventory/row.ts';
import { printable } from '../model/text.ts';
import type { Theme } from '../view/theme.ts';
import { paintLine, type StyledLine } from '../view/transcript.ts';
import { fitPainted } from '../view/width.ts';
import { footerLine, headerLines, statusLines } from './bars.ts';
import { bodyOf, splitOf } from './geometry.ts';
import { type Sheet, sheetOf } from './sheets.ts';
import type { State, Viewer } from './state.ts';
import { tableLines } from './table.ts';
import { linesOf, progressOf } from './viewer.ts';

/** All but the footer and the status line, and what that line is to say if nothing else needs it. */
interface Screen {
  lines: string[];
  status?: string;
}

const filled = (lines: readonly string[], count: number): string[] =>
  Array.from({ length: count }, (_, at) => lines[at] ?? '');

function tableScreen(state: State): Screen {
  const { pane, settings } = state;
  const { paint, rule, ellipsis, unicode } = settings.theme;
  const split = splitOf(state);
  const table = filled(tableLines(state, split.table), split.table.rows + 1);
  if (!pane) return { lines: [...headerLines(state), ...table] };

  const detail = pane.lines?.slice(pane.top, pane.top + split.pane.rows) ?? [paint.dim(`Loading${ellipsis}`)];
  const divider = paint.dim(unicode ? ' │ ' : ' | ');
  const body = split.isBeside
    ? table.map((line, at) => fitPainted(line, split.table.columns, ellipsis) + divider + (detail[at] ?? ''))
    : [...table, paint.dim(rule.repeat(split.pane.columns)), ...detail];
  return { lines: [...headerLines(state), ...body] };
}

function sheetScreen({ title, lines }: Sheet, { size, dialog, dialogTop, settings }: State): Screen {
  const { paint } = settings.theme;
  const end = dialogTop + bodyOf(size).rows;
  const heading = paint.bold(printable(title));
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

function viewerScreen(viewer: Viewer, { size, settings: { theme } }: State): Screen {
  const { row, top, sought, awaited } = viewer;
  const { paint, ellipsis } = theme;
  const lines = linesOf(viewer, size).slice(top, top + bodyOf(size).rows);
  const heading = ` ${labelOf(row)}  ${row.instance.name}  ${row.title ?? ''}`;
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
export function draw(state: State): string[] {
  const { size, viewer, settings } = state;
  const sheet = sheetOf(state);
  const screen = sheet ? sheetScreen(sheet, state) : viewer ? viewerScreen(viewer, state) : tableScreen(state);
  const bottom = [...statusLines(state, screen.status), footerLine(state)];
  return [...filled(screen.lines, Math.max(1, size.rows - bottom.length)), ...bottom]
    .slice(0, size.rows)
    .map((line) => fitPainted(line, size.columns, settings.theme.ellipsis));
}
