// What `answer` and `send` share on the command line: an option, and their report.

import { type Outcome, succeeded } from '../../model/plan.ts';
import { outcomeJson, refusalText } from '../../view/plans.ts';
import { flag } from '../options.ts';
import { printJson, warn } from './output.ts';

export const DRY_RUN = { 'dry-run': flag('Make every check, and type nothing') };

/** Returns the exit status. */
export function report(outcome: Outcome, { json, 'dry-run': dryRun }: { json: boolean; 'dry-run': boolean }): number {
  for (const refusal of outcome.skipped) warn(`${refusalText(refusal, 'skipped')} (${refusal.code})`);
  for (const refusal of outcome.failed) warn(refusalText(refusal, 'failed'));
  if (json) printJson(outcomeJson(outcome, dryRun));
  return succeeded(outcome) ? 0 : 1;
}
