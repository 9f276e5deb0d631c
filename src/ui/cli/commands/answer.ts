// `answer`: answers the question that a session asks, or walks through every question.

import { answer, refusalUnderAgent } from '../../../actions/answer.ts';
import { UsageError } from '../../../model/errors.ts';
import { parseReply } from '../../../model/question.ts';
import { answerText } from '../../../view/questions.ts';
import { text } from '../../options.ts';
import { namedSession } from '../../selection.ts';
import { defineCommand, ONE_HOST } from '../command.ts';
import { print } from '../output.ts';
import { DRY_RUN, report } from '../typing.ts';

export default defineCommand({
  words: '[id] [yes|no|N]',
  completes: 'running',
  describe: 'Answer what a session asks, or go through every question',
  options: { expect: text('QUESTION', 'Answer only the question with this id'), ...DRY_RUN, ...ONE_HOST },
  examples: [
    ['agentps answer', 'One key for each question, longest waiting first'],
    ['agentps answer 3f9c yes', 'Allow it, this once'],
    ['agentps answer 3f9c 2 --expect 5d41402abc4b', 'Pick option 2, if that is still the question'],
  ],

  async beforeHost({ workspace, options }) {
    const refusal = await refusalUnderAgent(workspace);
    return refusal ? report(refusal, options) : null;
  },

  async run(call) {
    const { words, workspace, options } = call;
    const { json, expect, 'dry-run': dryRun } = options;
    const canWalk = process.stdin.isTTY && process.stdout.isTTY && !json && expect === undefined;
    if (words.length === 0 && canWalk) return (await import('../walk.ts')).walk(call);
    const [word, typed, ...others] = words;
    if (word === undefined || typed === undefined || others.length > 0)
      throw new UsageError('give a session and its answer, as in "agentps answer 3f9c yes"');
    const outcome = await answer(workspace, namedSession(word, workspace), {
      reply: parseReply(typed),
      expect,
      dryRun,
    });
    if (!json && outcome.answered) print(answerText(outcome.answered, dryRun));
    return report(outcome, options);
  },
});
