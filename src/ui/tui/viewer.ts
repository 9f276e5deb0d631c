// The transcript viewer: a few pages of a conversation, and the place in them.

import { memo, memoEach } from '../../model/collections.ts';
import type { SessionView } from '../../model/view.ts';
import type { Direction } from '../../queries/pages.ts';
import { fold, type Snippet } from '../../queries/terms.ts';
import type { StyledLine } from '../../view/transcript.ts';
import { wrap } from '../../view/width.ts';
import { bodyOf, clamp } from './geometry.ts';
import { type Page, type PageRequest, type Size, type StateChange, type Viewer, warning } from './state.ts';

export interface WrappedLine extends StyledLine {
  /** The line that it is a part of, and all the parts of that. */
  whole: string;
  parts: readonly string[];
  isFirst: boolean;
}

/** How many screens are kept ready on either side of the one that is shown. */
const SCREENS_AHEAD = 2;

const wrapperOf = memoEach((page: Page) =>
  memo((width: number): WrappedLine[] =>
    page.lines.flatMap(({ text: whole, style }) =>
      wrap(whole, width).map((text, at, parts) => ({ text, style, whole, parts, isFirst: at === 0 })),
    ),
  ),
);
const lengthOf = (page: Page | undefined, size: Size): number => (page ? wrapperOf(page)(size.columns).length : 0);
const joined = memo((pages: readonly Page[], width: number) => pages.flatMap((page) => wrapperOf(page)(width)));

export const linesOf = ({ pages }: Viewer, { columns }: Size): WrappedLine[] => joined(pages, columns);
export const mentions = (text: string, sought: string): boolean => fold(text).includes(fold(sought));

/** Text that wrapping has split is found at the start of its line. */
function isMatch({ text, whole, parts, isFirst }: WrappedLine, sought: string): boolean {
  if (mentions(text, sought)) return true;
  return isFirst && parts.length > 1 && mentions(whole, sought) && !parts.some((part) => mentions(part, sought));
}

function ask(viewer: Viewer, wanted: Omit<PageRequest, 'row'>): StateChange {
  const request = { ...wanted, row: viewer.row };
  return { viewer: { ...viewer, awaited: request }, effects: [{ kind: 'read', request }] };
}

export function jump(viewer: Viewer, to: 'start' | 'end'): StateChange {
  return ask(viewer, {
    edge: to === 'end' ? Infinity : 0,
    direction: to === 'end' ? 'earlier' : 'later',
    joins: false,
  });
}

/** It opens at its end, or at a search's hit. */
export function openViewer(row: SessionView, hit?: Snippet): StateChange {
  const sought = hit && hit.source !== 'title' ? (hit.parts[1] ?? '') : '';
  const viewer = { row, pages: [], top: 0, match: null, sought, awaited: null };
  return sought ? ask(viewer, { edge: 0, direction: 'later', joins: false, sought }) : jump(viewer, 'end');
}

function edgeOf({ pages }: Viewer, direction: Direction): number {
  return (direction === 'later' ? pages.at(-1)?.to : pages[0]?.from) ?? 0;
}

function showMatch(viewer: Viewer, size: Size, direction: Direction, from: number): Viewer | null {
  const lines = linesOf(viewer, size);
  const match =
    direction === 'later'
      ? lines.findIndex((line, at) => at > from && isMatch(line, viewer.sought))
      : lines.findLastIndex((line, at) => at < from && isMatch(line, viewer.sought));
  return match < 0 ? null : { ...viewer, match, top: match - Math.floor(bodyOf(size).rows / 3), awaited: null };
}

export function findNext(viewer: Viewer, size: Size, direction: Direction): StateChange {
  const { top, match, sought } = viewer;
  const bottom = top + bodyOf(size).rows;
  const isInSight = match !== null && top <= match && match < bottom;
  const found = showMatch(viewer, size, direction, isInSight ? match : direction === 'later' ? top - 1 : bottom);
  return found ? { viewer: found } : ask(viewer, { edge: edgeOf(viewer, direction), direction, joins: false, sought });
}

function shifted(viewer: Viewer, pages: readonly Page[], by: number): Viewer {
  return { ...viewer, pages, top: viewer.top + by, match: viewer.match === null ? null : viewer.match + by };
}

export function receivePage(waiting: Viewer, size: Size, request: PageRequest, page: Page | null): StateChange {
  const viewer = { ...waiting, awaited: null };
  const { direction, joins, sought } = request;
  const isLater = direction === 'later';
  // A hit may be in a sub-agent's work, which the viewer does not show.
  const fallback = viewer.pages.length === 0 ? jump({ ...viewer, sought: '' }, 'end') : { viewer };
  if (!page && sought) return { ...fallback, notice: warning(`"${sought}" is not in this conversation`) };
  if (!page) return { viewer: null, notice: warning('this conversation has nothing to show') };
  if (joins && isLater) return { viewer: { ...viewer, pages: [...viewer.pages, page] } };
  if (joins) return { viewer: shifted(viewer, [page, ...viewer.pages], lengthOf(page, size)) };
  const alone = { ...viewer, pages: [page], top: isLater ? 0 : Infinity, match: null };
  return { viewer: (sought && showMatch(alone, size, direction, isLater ? -1 : Infinity)) || alone };
}

export function isAtEnd(viewer: Viewer, size: Size): boolean {
  const last = viewer.pages.at(-1);
  return last !== undefined && last.to >= last.total && viewer.top + bodyOf(size).rows >= linesOf(viewer, size).length;
}

/** Keeps the place within the lines, lets go of pages that are far from it, and asks for those that are near. */
export function settleViewer(unsettled: Viewer, size: Size): StateChange {
  const { rows } = bodyOf(size);
  const { length } = linesOf(unsettled, size);
  const viewer = { ...unsettled, top: clamp(unsettled.top, 0, length - rows) };
  const { pages, top, awaited } = viewer;
  const [first, last] = [pages[0], pages.at(-1)];
  if (awaited || !first || !last) return { viewer };

  const [above, below, margin] = [top, length - top - rows, SCREENS_AHEAD * rows];
  if (above - lengthOf(first, size) > margin)
    return settleViewer(shifted(viewer, pages.slice(1), -lengthOf(first, size)), size);
  if (below - lengthOf(last, size) > margin) return settleViewer({ ...viewer, pages: pages.slice(0, -1) }, size);
  if (below < margin && last.to < last.total) return ask(viewer, { edge: last.to, direction: 'later', joins: true });
  if (above < margin && first.from > 0) return ask(viewer, { edge: first.from, direction: 'earlier', joins: true });
  return { viewer };
}

/** How far through the conversation the bottom of the screen is, from 0 to 1. */
export function progressOf(viewer: Viewer, size: Size): number {
  const [from, to] = [edgeOf(viewer, 'earlier'), edgeOf(viewer, 'later')];
  const within = Math.min(1, (viewer.top + bodyOf(size).rows) / Math.max(1, linesOf(viewer, size).length));
  return (from + within * (to - from)) / (viewer.pages.at(-1)?.total || 1);
}
