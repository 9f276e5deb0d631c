import { setTimeout as sleep } from 'node:timers/promises';
import type { Workspace } from '../../config/workspace.ts';
import type { Step } from '../../inventory/conversation.ts';
import { SECOND } from '../../model/time.ts';
import { Follower, lastMessages } from '../../queries/follow.ts';
import { jsonText } from '../../view/json.ts';
import { themeFor } from '../../view/theme.ts';
import { markdownLines, paintLine, stepJson, styledLines } from '../../view/transcript.ts';
import type { Arguments } from './arguments.ts';
import { findOne } from './one-session.ts';
import { page, stream } from './pager.ts';

/** As tail does. */
const FOLLOWED_TAIL = 10;
const POLL = SECOND / 2;

function* linesOf(steps: Iterable<Step>, render: (step: Step) => string[]): Generator<string> {
  for (const step of steps) yield* render(step);
}

function* asJsonArray(steps: Iterable<Step>): Generator<string> {
  let opening = '[';
  for (const step of steps) {
    yield opening + jsonText(stepJson(step));
    opening = ',';
  }
  yield opening === '[' ? '[]' : ']';
}

function rendererFor(json: boolean, dateFormat: string): (step: Step) => string[] {
  if (json) return (step) => [jsonText(stepJson(step))];
  if (!process.stdout.isTTY) return (step) => markdownLines(step, dateFormat);
  const theme = themeFor(true);
  return (step) => styledLines(step, dateFormat).map((line) => paintLine(line, theme));
}

export async function showTranscript(args: Arguments, workspace: Workspace): Promise<number> {
  const [json, follow] = [args.flag('json'), args.flag('follow')];
  const tail = args.count('tail') ?? (follow ? FOLLOWED_TAIL : Infinity);
  const { row } = await findOne(args.words, workspace);
  const follower = new Follower(row);
  const steps = tail === Infinity ? follower.newSteps() : lastMessages(follower.newSteps(), tail);
  const render = rendererFor(json, workspace.config.ui.date);

  if (!follow) {
    const lines = json ? asJsonArray(steps) : linesOf(steps, render);
    await (process.stdout.isTTY && !json && tail === Infinity ? page(lines) : stream(lines));
    return 0;
  }
  for (let next = steps; await stream(linesOf(next, render)); next = follower.newSteps()) {
    await sleep(POLL);
    await follower.refresh(workspace);
  }
  return 0;
}
