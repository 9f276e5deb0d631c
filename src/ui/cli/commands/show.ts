// `show`: what one session did, or its conversation.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Step } from '../../../model/steps.ts';
import { SECOND } from '../../../model/time.ts';
import { Follower, lastMessages } from '../../../queries/follow.ts';
import { inspect } from '../../../queries/show.ts';
import { inspectionJson, inspectionLines } from '../../../view/inspection.ts';
import { jsonText } from '../../../view/json.ts';
import { themeFor } from '../../../view/theme.ts';
import { markdownLines, paintLine, stepJson, styledLines } from '../../../view/transcript.ts';
import { count, flag } from '../../options.ts';
import { type Call, defineCommand, ONE_HOST, theSession } from '../command.ts';
import { finish, print, printJson, tableOptionsFor } from '../output.ts';
import { page, stream } from '../pager.ts';

const OPTIONS = {
  transcript: flag('Print the whole conversation'),
  tail: count('Print its last N messages', 'n'),
  follow: flag('Keep printing as it goes on', 'f'),
  ...ONE_HOST,
};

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

async function showTranscript(call: Call<typeof OPTIONS>): Promise<number> {
  const { json, follow, tail = follow ? FOLLOWED_TAIL : Infinity } = call.options;
  const follower = new Follower(await theSession(call));
  const steps = tail === Infinity ? follower.newSteps() : lastMessages(follower.newSteps(), tail);
  const render = rendererFor(json, call.workspace.config.ui.date);

  if (!follow) {
    const lines = json ? asJsonArray(steps) : linesOf(steps, render);
    await (process.stdout.isTTY && !json && tail === Infinity ? page(lines) : stream(lines));
    return 0;
  }
  for (let next = steps; await stream(linesOf(next, render)); next = follower.newSteps()) {
    await sleep(POLL);
    await follower.refresh(call.workspace);
  }
  return 0;
}

export default defineCommand({
  words: '<id>',
  describe: 'Show what a session did and cost',
  options: OPTIONS,
  examples: [
    ['agentps show 3f9c --follow', 'Watch it work'],
    ['agentps show 3f9c --transcript > chat.md', 'Save it as Markdown'],
  ],
  async run(call) {
    const { json, transcript, follow, tail } = call.options;
    if (transcript || follow || tail !== undefined) return showTranscript(call);
    const answer = await inspect(call.reader, await theSession(call));
    if (json) printJson(inspectionJson(answer.value));
    else print(inspectionLines(answer.value, call.workspace.config.ui.date, tableOptionsFor(process.stdout)));
    return finish(answer, json);
  },
});
