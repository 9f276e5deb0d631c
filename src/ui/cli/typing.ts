// What `answer` and `send` share on the command line: the one session that they take, and their report.

import type { Workspace } from '../../config/workspace.ts';
import { UsageError } from '../../model/errors.ts';
import { type Outcome, succeeded } from '../../model/plan.ts';
import type { Selector } from '../../model/selection.ts';
import { outcomeJson, refusalText } from '../../view/plans.ts';
import { flag } from '../options.ts';
import { parseSelector } from '../selection.ts';
import { printJson, warn } from './output.ts';

export const DRY_RUN = { 'dry-run': flag('Make every check, and type nothing') };

/** A path could mean another session by the time that it is read. */
export function namedSession(word: string, workspace: Workspace): Selector {
  const selector = parseSelector(word, workspace);
  if (selector.kind === 'path')
    throw new UsageError('name one session, by its id, name, pane or PID, and not by a path');
  return selector;
}

/** Returns the exit status. */
export function report(outcome: Outcome, { json, 'dry-run': dryRun }: { json: boolean; 'dry-run': boolean }): number {
  for (const refusal of outcome.skipped) warn(`${refusalText(refusal, 'skipped')} (${refusal.code})`);
  for (const refusal of outcome.failed) warn(refusalText(refusal, 'failed'));
  if (json) printJson(outcomeJson(outcome, dryRun));
  return succeeded(outcome) ? 0 : 1;
}
