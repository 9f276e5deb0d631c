import { labelOf } from '../inventory/row.ts';
import { activityTime } from '../inventory/select.ts';
import { abbreviateHome } from '../model/paths.ts';
import { printable } from '../model/text.ts';
import type { Hit } from '../queries/search.ts';
import type { Snippet } from '../queries/terms.ts';
import { formatDuration } from './format.ts';
import { type JsonObject, rowJson } from './json.ts';
import type { TableOptions } from './table.ts';
import { cut, widthOf } from './width.ts';

const SOURCE_WIDTH = 9;

export function hitJson({ row, snippets }: Hit): JsonObject {
  return { ...rowJson(row), snippets: snippets.map(({ parts }) => parts.join('')) };
}

export function hitLines({ row, snippets }: Hit, home: string, options: TableOptions): string[] {
  const { width, theme } = options;
  const { paint, ellipsis } = theme;
  const label = printable(labelOf(row));
  const cwd = printable(row.cwd && width !== Infinity ? abbreviateHome(row.cwd, home) : (row.cwd ?? '-'));
  const when = row.live ? row.live.status : `${formatDuration(Date.now() - activityTime(row))} ago`;
  const about = `${row.instance.name}  ${when}  ${cut(cwd, Math.floor(width / 4), 'end', ellipsis)}`;
  const title = cut(printable(row.title ?? '-'), width - widthOf(label + about) - 4, 'start', ellipsis);
  return [
    `${paint.cyan(label)}  ${paint.bold(title)}  ${paint.dim(about)}`,
    ...snippets.map((snippet) => snippetLine(snippet, options)),
  ];
}

export function snippetLine({ source, parts }: Snippet, { width, theme }: TableOptions): string {
  let room = width - SOURCE_WIDTH - 2;
  const painted = parts.map((part, at) => {
    const text = cut(printable(part).replaceAll('…', theme.ellipsis), room, 'start', theme.ellipsis);
    room = text.endsWith(theme.ellipsis) && at > 0 ? 0 : room - widthOf(text);
    return at % 2 === 1 ? theme.paint.bold.red(text) : text;
  });
  return `  ${theme.paint.dim(source.padEnd(SOURCE_WIDTH))}${painted.join('')}`;
}
