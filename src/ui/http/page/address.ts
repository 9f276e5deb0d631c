// What the page shows is kept in its address, so that a reload or a bookmark shows the same.
import { state, update } from './state.ts';

const VIEWS = ['inbox', 'sessions', 'log', 'usage'] as const;
/** These stay as the user goes from view to view. */
const FILTERS = ['q', 'agent', 'repo', 'status'];

export type View = (typeof VIEWS)[number];
export type Params = Readonly<Record<string, string | undefined>>;

/** `#/sessions/claude:3f9c?agent=claude` */
export interface Address {
  /** `home` stands for the inbox or the sessions, until it is known whether anyone is running. */
  view: View | 'home';
  /** The session that is open, if any. */
  selector: string;
  params: Params;
}

/** Those that are empty are left out. */
export function queryOf(params: Readonly<Record<string, string | number | undefined>>): string {
  const given = Object.entries(params).flatMap(([name, value = '']) => (value === '' ? [] : [[name, String(value)]]));
  return given.length > 0 ? `?${new URLSearchParams(given)}` : '';
}

function readAddress(): void {
  const [, name, selector = '', query] = /^#\/(\w*)(?:\/([^?]*))?(?:\?(.*))?$/.exec(location.hash) ?? [];
  update({
    address: {
      view: VIEWS.find((view) => view === name) ?? 'home',
      // Unlike decodeURIComponent, this takes a broken escape.
      selector: new URLSearchParams(`s=${selector}`).get('s') ?? '',
      params: Object.fromEntries(new URLSearchParams(query)),
    },
  });
}

export function followAddress(): void {
  addEventListener('hashchange', readAddress);
  readAddress();
}

export function linkTo(view: Address['view'], selector = '', more: Params = {}): string {
  const filters = Object.fromEntries(FILTERS.map((name) => [name, state.address.params[name]]));
  return `#/${view}${selector && `/${encodeURIComponent(selector)}`}${queryOf({ ...filters, ...more })}`;
}

/** Leaves no step in the browser's history. */
export function replaceAddress({
  view = state.address.view,
  selector = state.address.selector,
  params,
}: Partial<Address>): void {
  history.replaceState(null, '', linkTo(view, selector, { ...state.address.params, ...params }));
  readAddress();
}
