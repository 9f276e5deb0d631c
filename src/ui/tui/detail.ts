// The lines about the focused session: its question or its last reply, then the end of its pane, then the rest.

import { memo } from '../../model/collections.ts';
import { printable } from '../../model/text.ts';
import type { SessionView } from '../../model/view.ts';
import { askerLine, questionLines } from '../../view/questions.ts';
import { wrap } from '../../view/width.ts';
import { focusOf } from './items.ts';
import type { DetailPane, Size, ViewSettings, ViewState } from './state.ts';

/** The row under the cursor, if it asks something. */
export function askerOf(state: ViewState): SessionView | undefined {
  const focus = focusOf(state);
  return focus?.kind === 'row' && focus.row.live?.question ? focus.row : undefined;
}

export const askedLines = memo((row: SessionView | undefined, width: number, { theme, home }: ViewSettings) => {
  const question = row?.live?.question;
  return question
    ? [askerLine(row, question, home, { width, theme }), ...questionLines(question, { width, theme })]
    : [];
});

const LEAST_PART = 3;

export function detailLines(state: ViewState, { glimpse, lines }: DetailPane, { columns, rows }: Size): string[] {
  const { paint, ellipsis } = state.settings.theme;
  const part = Math.max(LEAST_PART, Math.floor(rows / 2) - 2);
  const section = (title: string, own: readonly string[]): string[] =>
    own.length > 0 ? [paint.bold(title), ...own, ''] : [];
  const said = (glimpse?.reply ?? '')
    .slice(0, part * columns + 1)
    .split('\n')
    .flatMap((line) => (line.trim() ? wrap(printable(line.replaceAll('\t', '  ')), columns) : []));
  const reply = said.length > part ? [...said.slice(0, part - 1), paint.dim(`${ellipsis} v has the rest`)] : said;
  const asked = askedLines(askerOf(state), columns, state.settings);
  const tail = (glimpse?.screen ?? []).filter((line) => /[\p{L}\p{N}]/u.test(line)).slice(-part);
  return [
    ...(asked.length > 0 ? [...asked, ''] : section('Last reply', reply)),
    ...section(
      'Its pane',
      tail.map((line) => paint.dim(printable(line))),
    ),
    ...(lines ?? [paint.dim(`Loading${ellipsis}`)]),
  ];
}
