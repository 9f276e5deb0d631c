// Which sessions a command is about.
import type { Status } from './session.ts';

export type Selector = { typed: string } & (
  | { kind: 'id'; id: string; instance?: string }
  | { kind: 'pid'; pid: number }
  /** The same directory as typed and with its symlinks resolved. */
  | { kind: 'path'; paths: string[] }
);

export interface Filters {
  agents?: string[];
  /** A session must be in each of these: within one of its paths, or part of its repository. */
  places: { paths: string[]; repo?: string }[];
  live: boolean;
  statuses?: Status[];
  since?: number;
  olderThan?: number;
  orphans: boolean;
}

export interface Selection {
  /** These add up. With none, every session is a candidate. */
  selectors: Selector[];
  /** These only narrow. */
  filters: Filters;
}

export const NO_FILTERS: Filters = { places: [], live: false, orphans: false };
