// The lines around the body: the header, the status line and the footer.
import { sum, unique } from '../model/collections.ts';
import { plural, printable } from '../model/text.ts';
import { formatBytes, formatCount } from '../view/format.ts';
import { snippetLine } from '../view/hits.ts';
import { cut, widthOf, wrap } from '../view/width.ts';
import { focusOf, shownRows } from './items.ts';
import { bindingsFor, keyName } from './keys.ts';
import type { Purpose, State } from './state.ts';
import { statusCounts } from './table.ts';

const GAP = '  ';
const MOST_NOTICE_LINES = 4;
const PROMPTS: Readonly<Record<Purpose, string>> = {
  filter: 'Filter: ',
  search: 'Search the conversations: ',
  find: 'Find: ',
  rename: 'New name (none resets it): ',
};

export function headerLines(state: State): string[] {
  const { snapshot, settings, marks } = state;
  const { live: running, past, problems, awaited = [] } = snapshot;
  const { paint } = settings.theme;
  const count = running.length + past.length;
  const memory = sum(running, ({ live }) => live?.rssBytes ?? 0);
  const shown = shownRows(state).length;
  const total = `${formatCount(count)} ${count === 1 ? 'session' : 'sessions'}`;
  const header = [
    ...statusCounts(running, settings.theme, ['blocked', 'working', 'idle']),
    ...(memory > 0 ? [`${formatBytes(memory)} memory`] : []),
    paint.dim(shown < count ? `${formatCount(shown)} of ${total}` : total),
    ...(marks.size > 0 ? [paint.bold(`${marks.size} marked`)] : []),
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
function tableStatus(state: State): string {
  const { filter, search, isLiveOnly, order, settings, size } = state;
  const { theme } = settings;
  const focus = focusOf(state);
  const waitingFor = focus?.kind === 'row' && focus.row.live?.waitingFor;
  const indexing = search?.progress === undefined ? '' : ` (indexing, ${Math.floor(search.progress * 100)}%)`;
  const parts = [
    filter && `filter: ${filter}`,
    search && (search.hits ? `search: ${search.query}` : `searching for ${search.query}${theme.ellipsis}${indexing}`),
    isLiveOnly && 'live only',
    order === 'path' && 'by path',
    waitingFor && `waiting for ${waitingFor}`,
  ];
  const text = printable(parts.filter(Boolean).join(GAP));
  const [snippet] = (focus && search?.hits?.get(focus.key)) ?? [];
  return theme.paint.cyan(text) + (snippet ? snippetLine(snippet, { width: size.columns - widthOf(text), theme }) : '');
}

/** One line, unless a notice needs more. `otherwise` is what a sheet or the viewer has to say. */
export function statusLines(state: State, otherwise?: string): string[] {
  const { dialog, notice, settings, size } = state;
  const { paint, ellipsis } = settings.theme;
  if (dialog?.kind === 'prompt') {
    const label = PROMPTS[dialog.purpose];
    const typed = cut(printable(dialog.text), size.columns - label.length - 1, 'end', ellipsis);
    return [paint.bold(label) + typed + (paint.level > 0 ? paint.inverse(' ') : '_')];
  }
  if (dialog?.kind === 'busy') return [dialog.text + ellipsis];
  if (!notice) return [otherwise ?? tableStatus(state)];
  const lines = wrap(printable(notice.text), size.columns).slice(0, MOST_NOTICE_LINES);
  return lines.map((line) => (notice.isWarning ? paint.red(line) : line));
}

/** The keys that can act now, as many as fit. The last two, which are help and the way out, always show. */
export function footerLine(state: State): string {
  const hints = bindingsFor(state).flatMap(({ keys: [key = ''], hint, run }) =>
    hint && typeof run(state) !== 'string'
      ? { key: keyName(key), word: typeof hint === 'string' ? hint : hint(state) }
      : [],
  );
  const width = (): number => sum(hints, ({ key, word }) => key.length + 1 + word.length + GAP.length) - GAP.length;
  while (hints.length > 2 && width() > state.size.columns) hints.splice(-3, 1);
  const { paint } = state.settings.theme;
  return hints.map(({ key, word }) => `${paint.bold(key)} ${paint.dim(word)}`).join(GAP);
}
