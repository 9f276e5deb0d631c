// Which sessions a command is about.

import { Failure, type Problem } from './errors.ts';
import type { Origin } from './event.ts';
import type { Status } from './session.ts';
import { oneLine, printable } from './text.ts';

/**
 * An `id` that no session has may be a name or a tmux target. With `isWhole`, it is too short to be the start of an id.
 * `wayOut` says what to do if it matches nothing.
 */
export type Selector = { typed: string } & (
  | { kind: 'id'; id: string; instance?: string; isWhole?: boolean; wayOut?: string }
  | { kind: 'pid'; pid: number }
  /** The same directory as typed and with its symlinks resolved. */
  | { kind: 'path'; paths: string[] }
);

export interface Filters {
  agents?: string[];
  /** A session must be in each of these: within one of its paths, or part of its repository. */
  places: { paths: string[]; repo?: string }[];
  branch?: string;
  /** Null stands for an unknown one. */
  origins?: (Origin | null)[];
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

export interface Candidate {
  agent: string;
  id: string;
  title: string | null;
}

export class Ambiguous extends Failure {
  constructor(
    typed: string,
    readonly candidates: readonly Candidate[],
  ) {
    const wayOut =
      new Set(candidates.map(({ id }) => id)).size > 1 ? 'give one of these' : 'pick a copy with INSTANCE:ID';
    super(`"${typed}" is ambiguous: ${wayOut}`);
  }
}

export function notFound(selector: Selector): string {
  const { kind, typed } = selector;
  const wayOut = (kind === 'id' && selector.wayOut) || '"agentps list" shows what there is';
  return `${kind === 'pid' ? 'no agent runs as' : 'no session matches'} "${typed}": ${wayOut}`;
}

/** The form in which names are compared. */
export const nameKey = (name: string): string => oneLine(name).normalize().toLowerCase();

/** No session matches a selector that had to name one. What could not be read may be why. */
export class NotFound extends Failure {
  constructor(
    selector: Selector,
    readonly problems: readonly Problem[],
  ) {
    super(notFound(selector));
  }
}

export const EVERYTHING: Selection = { selectors: [], filters: NO_FILTERS };

export function liveOnly({ selectors, filters }: Selection): Selection {
  return { selectors, filters: { ...filters, live: true } };
}

/** For a question in which times select what sessions did, and not the sessions. */
export function withoutTimes({ selectors, filters }: Selection): Selection {
  return { selectors, filters: { ...filters, since: undefined, olderThan: undefined } };
}

/** Ends the line about a selector that matches nothing, for the agentps that asked through --host. */
export const unmatchedTag = (typed: string): string => printable(`[not_found ${typed}]`);
