// `send`: gives a running session a prompt.

import { isUtf8 } from 'node:buffer';
import { markSeen } from '../../../actions/seen.ts';
import { LONGEST_PROMPT, send } from '../../../actions/send.ts';
import { UsageError } from '../../../model/errors.ts';
import { emptyPlan, NOBODY, outcomeOf, Refusal, refused, succeeded } from '../../../model/plan.ts';
import { idMatches } from '../../../model/session.ts';
import { oneLine, printable } from '../../../model/text.ts';
import { nameOf } from '../../../model/view.ts';
import { ownSessionIds } from '../../../queries/own.ts';
import { waitForReply } from '../../../queries/reply.ts';
import { targetName } from '../../../view/plans.ts';
import { duration, flag } from '../../options.ts';
import { namedSession } from '../../selection.ts';
import { defineCommand, ONE_HOST } from '../command.ts';
import { print, warn } from '../output.ts';
import { DRY_RUN, report } from '../typing.ts';

/** Stops reading just past the limit, which `send` then refuses. */
async function readInput(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > LONGEST_PROMPT) return Buffer.concat(chunks).toString();
  }
  const bytes = Buffer.concat(chunks);
  if (!isUtf8(bytes)) throw new UsageError('the prompt is not UTF-8 text: save it as that');
  return bytes.toString();
}

export default defineCommand({
  words: '<id> [text..]',
  completes: 'running',
  describe: 'Give a running session a prompt',
  options: {
    wait: flag('Wait for the turn to end, and print the reply'),
    timeout: duration('With --wait, give up after this long: 30s, 10m'),
    interrupt: flag('Stop the running turn first'),
    raw: flag("Allow the agent's own commands, such as /compact"),
    ...DRY_RUN,
    ...ONE_HOST,
  },
  examples: [
    ["agentps send 3f9c 'Now add a test'", 'It is queued if a turn is running'],
    ['agentps send 3f9c - --wait < task.md', 'From standard input, and print the reply'],
    ['agentps send 3f9c --interrupt', 'Only stop what it is doing'],
  ],

  async beforeHost({ words: [word = ''], workspace, options }) {
    const session = ownSessionIds(workspace).find((id) => idMatches(id, word.replace(/^.*:/, '')));
    if (!word || session === undefined) return null;
    const refusal = new Refusal('own_session', `${word} is the session that agentps runs under`);
    return report({ ...outcomeOf(emptyPlan([])), skipped: [refused({ ...NOBODY, session }, refusal)] }, options);
  },

  async run({ words: [word, ...said], workspace, options }) {
    const { json, wait, timeout, interrupt, raw, 'dry-run': dryRun } = options;
    if (word === undefined || (said.length === 0 && !interrupt))
      throw new UsageError('give a session and a prompt, or "-" to read the prompt from standard input');
    if (timeout !== undefined && !wait) throw new UsageError('--timeout goes with --wait');
    if (wait && said.length === 0) throw new UsageError('--wait needs a prompt to wait for');
    const session = namedSession(word, workspace);
    const text = said.length === 0 ? null : said.join(' ') === '-' ? await readInput() : said.join(' ');
    const { outcome, sent } = await send(workspace, session, { text, raw, interrupt, dryRun });
    const [target] = outcome.planned;
    if (!wait || !sent || !target) {
      const deed = text === null ? (target?.extra?.interrupted ? 'Interrupted' : 'No turn was running in') : 'Sent to';
      if (!json && target && succeeded(outcome))
        print([
          printable(`${dryRun ? 'Dry run: nothing was typed into' : deed} ${target.agent} ${targetName(target)}.`),
        ]);
      return report(outcome, options);
    }

    const { session: ended, reply, failure } = await waitForReply(workspace, sent, timeout ?? Infinity);
    markSeen(workspace, ended);
    const { lastTurn, live } = ended;
    const state = { status: live?.status ?? null, last_turn: lastTurn, question: live?.question ?? null };
    Object.assign(target, { session: ended.id, extra: { ...target.extra, reply, ...state } });
    if (!json && reply !== null) print([reply]);
    if (failure) warn(`${nameOf(ended)} ${oneLine(failure)}`);
    return Math.max(report(outcome, options), Number(failure !== null));
  },
});
