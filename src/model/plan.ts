// What an action would do, as data. The confirmation, --dry-run and --json all show the same plan.
import { sum } from './collections.ts';
import { errorMessage, Failure, type Problem } from './errors.ts';
import type { JsonObject } from './view.ts';

export interface Target {
  agent: string | null;
  session: string | null;
  pids: number[];
  title: string | null;
  cwd: string | null;
  bytes: number | null;
  /** How many of those bytes a compaction or a purge gives back. */
  freed?: number;
  /** Epoch milliseconds. */
  lastUsed?: number;
  /** Why an orphan's directory may not have been removed. */
  doubt?: string;
  trashId: string | null;
  /** True when an id or a PID asked for it, and not a path or a filter. */
  named: boolean;
  /** The keys that one action adds to its entries in JSON. */
  extra?: JsonObject;
}

/** The codes are part of the JSON contract. docs/scripting.md says what each means. */
export type Code =
  | 'not_found'
  | 'not_running'
  | 'live'
  | 'may_be_open'
  | 'other_namespace'
  | 'needed'
  | 'pinned'
  | 'doubtful'
  | 'outside_store'
  | 'unsupported'
  | 'diverged'
  | 'changed'
  | 'shared_process'
  | 'own_session'
  | 'no_process'
  | 'survived'
  | 'stop_failed'
  | 'conflict'
  | 'already_there'
  | 'no_terminal'
  | 'not_foreground'
  | 'not_blocked'
  | 'blocked'
  | 'draft'
  | 'not_confirmed'
  | 'error';

/** Why a target is passed over or failed. The reason completes "The session …", or stands alone. */
export class Refusal extends Error {
  constructor(
    readonly code: Code,
    reason: string,
  ) {
    super(reason);
  }
}

export interface Refused extends Target {
  code: Code;
  reason: string;
}

export interface Plan<Step extends Target = Target> {
  planned: Step[];
  skipped: Refused[];
  failed: Refused[];
  problems: Problem[];
}

export interface Outcome extends Plan {
  done: Target[];
}

/** Tells how far a long action has come. */
export type Progress = (done: number, total: number) => void;

/** For what was asked for, where no session was found or looked for. */
export const NOBODY: Target = {
  agent: null,
  session: null,
  pids: [],
  title: null,
  cwd: null,
  bytes: null,
  trashId: null,
  named: true,
};

export const notFoundTarget = (reason: string): Refused => ({ ...NOBODY, code: 'not_found', reason });

export function emptyPlan<Step extends Target>(problems: readonly Problem[]): Plan<Step> {
  return {
    planned: [],
    skipped: [],
    failed: [],
    // A file that is no session is the listing's business, and would have cron send mail every night.
    problems: problems.filter(({ incomplete }) => incomplete),
  };
}

export function outcomeOf({ planned, skipped, failed, problems }: Plan): Outcome {
  return { planned, done: [], skipped: [...skipped], failed: [...failed], problems: [...problems] };
}

export function refused(target: Target, error: unknown): Refused {
  return {
    ...target,
    code: error instanceof Refusal ? error.code : error instanceof Failure ? 'unsupported' : 'error',
    reason: errorMessage(error),
  };
}

const FAILURES: readonly Code[] = ['error', 'survived', 'stop_failed', 'conflict', 'not_confirmed'];

/** Files a target under `skipped` if it was left alone on purpose, and under `failed` otherwise. */
export function setAside(plan: Plan, target: Target, error: unknown): void {
  const entry = refused(target, error);
  (FAILURES.includes(entry.code) ? plan.failed : plan.skipped).push(entry);
}

/** Whether all that was asked for happened. A sweep may skip a protected session; naming one is asking for it. */
export function succeeded({ skipped, failed, problems }: Plan): boolean {
  const denied = skipped.some(({ named, code }) => named && code !== 'already_there');
  return !denied && failed.length === 0 && !problems.some(({ incomplete }) => incomplete);
}

export const changedSincePlan = (): Refusal => new Refusal('changed', 'has changed since the plan: try again');

export const freedBy = (done: readonly Target[]): number => sum(done, ({ freed = 0 }) => freed);
