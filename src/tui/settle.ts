// What follows from any change: the table's items, places kept in range, and the reading that the screen now needs.
import { printable } from '../model/text.ts';
import { bodyOf, clamp, splitOf } from './geometry.ts';
import { focusOf, itemsOf, placeOf } from './items.ts';
import { sheetOf } from './sheets.ts';
import type { Change, State } from './state.ts';
import { settleViewer } from './viewer.ts';

/** A busy session's detail is read again no more often than this. */
const DETAIL_LIFE = 10_000;

/** The first line to show, so that the line `at` is in sight. */
const keepInSight = (at: number, top: number, rows: number, length: number): number =>
  clamp(clamp(top, at - rows + 1, at), 0, length - rows);

function table(state: State): Change {
  const [items, focus] = [itemsOf(state), focusOf(state)];
  const followed = items === state.items || !focus ? state.cursor : placeOf(focus, items);
  // When its row has gone the cursor stays put, unless a filter took the row.
  const cursor = clamp(followed ?? (state.dialog?.kind === 'prompt' ? 0 : state.cursor), 0, items.length - 1);
  return { items, cursor, top: keepInSight(cursor, state.top, splitOf(state).table.rows, items.length) };
}

function pane(state: State): Change {
  const { pane } = state;
  if (!pane) return {};
  const focus = focusOf(state);
  if (focus?.kind !== 'row') return { pane: { key: null, version: '', lines: [], top: 0 } };
  const { key, row } = focus;
  if (row.remote) {
    const lines = [printable(`This session is on ${row.remote.host.name}. v reads it there.`)];
    return { pane: { key: null, version: '', lines, top: 0 } };
  }
  const { columns: width, rows } = splitOf(state).pane;
  const version = [width, row.title, row.live?.status, Math.floor((row.session?.lastUsed ?? 0) / DETAIL_LIFE)].join();
  if (key === pane.key && version === pane.version)
    return { pane: { ...pane, top: clamp(pane.top, 0, (pane.lines?.length ?? 0) - rows) } };
  return {
    pane: key === pane.key ? { ...pane, version } : { key, version, lines: null, top: 0 },
    effects: [{ kind: 'start', job: { kind: 'detail', key, width } }],
  };
}

function sheet(state: State): Change {
  const { dialog, dialogTop, size } = state;
  const [length, { rows }] = [sheetOf(state)?.lines.length ?? 0, bodyOf(size)];
  if (dialog?.kind !== 'choice') return { dialogTop: clamp(dialogTop, 0, length - rows) };
  const at = clamp(dialog.at, 0, length - 1);
  return { dialog: { ...dialog, at }, dialogTop: keepInSight(at, dialogTop, rows, length) };
}

export const SETTLING: readonly ((state: State) => Change)[] = [
  table,
  pane,
  sheet,
  ({ viewer, size }) => (viewer ? settleViewer(viewer, size) : {}),
];
