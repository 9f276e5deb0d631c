// `show`: what one session did, or its conversation.

import { setTimeout as sleep } from 'node:timers/promises';
import { markSeen } from '../../../actions/seen.ts';
import { UsageError } from '../../../model/errors.ts';
import type { Step } from '../../../model/steps.ts';
import { SECOND } from '../../../model/time.ts';
import { Follower, lastMessages } from '../../../queries/follow.ts';
import type { Found } from '../../../queries/reader.ts';
import { screenOf } from '../../../queries/screen.ts';
import { inspect } from '../../../queries/show.ts';
import { inspectionJson, inspectionLines } from '../../../view/inspection.ts';
import { jsonText, sessionJson } from '../../../view/json.ts';
import { askerLine, questionLines } from '../../../view/questions.ts';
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
  screen: flag('Print the text of its tmux pane'),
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

async function showTranscript(call: Call<typeof OPTIONS>, found: Found): Promise<number> {
  const { json, follow, tail = follow ? FOLLOWED_TAIL : Infinity } = call.options;
  const follower = new Follower(found);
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
  words: '[id]',
  describe: 'Show what a session did and cost',
  options: OPTIONS,
  examples: [
    ['agentps show 3f9c --follow', 'Watch it work'],
    ['agentps show 3f9c --transcript > chat.md', 'Save it as Markdown'],
  ],
  async run(call) {
    const { json, transcript, follow, tail, screen } = call.options;
    const isTranscript = transcript || follow || tail !== undefined;
    if (screen && isTranscript)
      throw new UsageError('--screen shows the pane, and not the conversation: give it alone');
    const found = await theSession(call, { live: screen, picks: screen ? 'live' : 'all' });
    markSeen(call.workspace, found.session);
    if (isTranscript) return showTranscript(call, found);
    if (screen) {
      const lines = await screenOf(found.row);
      if (json) printJson({ ...sessionJson(found.session), screen: lines.join('\n') });
      else print(lines);
      return 0;
    }
    const answer = await inspect(call.reader, found);
    if (json) printJson(inspectionJson(answer.value));
    else {
      const { config, places } = call.workspace;
      const table = tableOptionsFor(process.stdout);
      const question = found.session.live?.question;
      if (question)
        print([askerLine(found.session, question, places.home, table), ...questionLines(question, table), '']);
      print(inspectionLines(answer.value, config.ui.date, table));
    }
    return finish(answer, json);
  },
});
