// Gathers a session for a document that can be shared. All of it is redacted.

import { eventsOf, requireLineage } from '../inventory/conversation.ts';
import { labelOf } from '../inventory/row.ts';
import { Failure } from '../model/errors.ts';
import type { Total } from '../model/event.ts';
import { cleanStep, isStep, type Step } from '../model/steps.ts';
import type { SessionView } from '../model/view.ts';
import type { Answer, Found, Reader } from './reader.ts';
import { inspect } from './show.ts';

export interface Export {
  session: SessionView;
  usage: Total | null;
  /** Read as they are asked for, once. The turns that were taken back are left out. */
  steps: Iterable<Step>;
}

/** Found in a pass of its own, since holding the steps until the end is known would take memory without bound. */
function withdrawnTurns(steps: Iterable<Step>): Set<number> {
  const [standing, withdrawn] = [[] as number[], new Set<number>()];
  let turn = 0;
  for (const step of steps) {
    if (step.type === 'prompt') standing.push(++turn);
    if (step.type !== 'rewind') continue;
    for (const gone of standing.splice(Math.max(0, standing.length - step.prompts))) withdrawn.add(gone);
  }
  return withdrawn;
}

export async function readExport(reader: Reader, found: Found): Promise<Answer<Export>> {
  const { row } = found;
  const lineage = requireLineage(row);
  const lack = lineage.find(({ lacks }) => lacks)?.lacks;
  if (lack) throw new Failure(`${labelOf(row)} ${lack}`);
  function* allSteps(outputs: boolean): Generator<Step> {
    for (const event of eventsOf(row, lineage, outputs)) if (isStep(event)) yield event;
  }
  function* standingSteps(): Generator<Step> {
    const withdrawn = withdrawnTurns(allSteps(false));
    let turn = 0;
    for (const step of allSteps(true)) {
      if (step.type === 'prompt') turn++;
      // What follows a rewind belongs to no withdrawn turn.
      if (step.type === 'rewind') withdrawn.delete(turn);
      if (!withdrawn.has(turn)) yield cleanStep(step);
    }
  }
  const { value, ...rest } = await inspect(reader, found);
  return { ...rest, value: { session: value.session, usage: value.usage, steps: standingSteps() } };
}
