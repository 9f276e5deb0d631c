// Shows the hits of `search`.

import { abbreviateHome } from '../model/paths.ts';
import { printable } from '../model/text.ts';
import { type JsonObject, lastActive, nameOf } from '../model/view.ts';
import type { Hit } from '../queries/search.ts';
import type { Snippet } from '../queries/terms.ts';
import { formatDuration } from './format.ts';
import { sessionJson } from './json.ts';
import type { TableOptions } from './table.ts';
import { cut, widthOf } from './width.ts';

const SOURCE_WIDTH = 9;

export function hitJson({ session, snippets }: Hit): JsonObject {
  return { ...sessionJson(session), snippets: snippets.map(({ parts }) => parts.join('')) };
}

/** `hostWidth` is the room for a host's name before each hit. */
export function hitLines({ session, snippets }: Hit, home: string, options: TableOptions, hostWidth = 0): string[] {
  const { paint, ellipsis } = options.theme;
  const width = options.width - hostWidth;
  const name = printable(nameOf(session));
  const cwd = printable(session.cwd && width !== Infinity ? abbreviateHome(session.cwd, home) : (session.cwd ?? '-'));
  const when = session.live ? session.live.status : `${formatDuration(Date.now() - lastActive(session))} ago`;
  const about = printable(`${session.agent}  ${when}  ${cut(cwd, Math.floor(width / 4), 'end', ellipsis)}`);
  const title = cut(printable(session.title ?? '-'), width - widthOf(name + about) - 4, 'start', ellipsis);
  return [
    `${(session.remote?.host ?? '').padEnd(hostWidth)}${paint.cyan(name)}  ${paint.bold(title)}  ${paint.dim(about)}`,
    ...snippets.map((snippet) => snippetLine(snippet, { ...options, width })),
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
