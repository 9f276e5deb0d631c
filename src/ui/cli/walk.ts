// `answer` with no session: shows each question in turn, and takes one key for it.

import { setTimeout as sleep } from 'node:timers/promises';
import { answer } from '../../actions/answer.ts';
import { GLANCE_TIME, type Question } from '../../model/question.ts';
import { EVERYTHING, liveOnly } from '../../model/selection.ts';
import { inOrderOfNeed, type SessionView } from '../../model/view.ts';
import { listSessions } from '../../queries/list.ts';
import { findAgain } from '../../queries/reader.ts';
import { planAttach } from '../../queries/resume.ts';
import { answerText, askerLine, questionLines, whyUnanswerable } from '../../view/questions.ts';
import type { Call } from './command.ts';
import { launchOrPrint } from './launch.ts';
import { print, reportProblems, tableOptionsFor } from './output.ts';
import { type DRY_RUN, report } from './typing.ts';

const INTERRUPTED = 130;
/** An agent that has just been answered often asks again within this time. */
const NEXT_QUESTION_TIME = 2000;
const POLL = 100;

/** What each key does. Only those that can act are offered. */
function choicesFor({ options }: Question, { live }: SessionView): Map<string, string> {
  const meant = ['yes', 'no'].filter((reply) => options.some(({ means }) => means === reply));
  return new Map([
    ...meant.map((reply) => [reply.charAt(0), reply] as const),
    ...options.filter(({ key }) => key.length === 1).map(({ key }) => [key, key] as const),
    ...(live?.pane || live?.canJoin ? [['a', 'attach'] as const] : []),
    ['s', 'skip'],
    ['q', 'quit'],
  ]);
}

/** A key that comes before the question could be read was meant for something else, and so was a burst of them. */
function readChoice(choices: ReadonlyMap<string, string>): Promise<string> {
  const { stdin } = process;
  const shown = Date.now();
  return new Promise((resolve) => {
    const settle = (choice: string): void => {
      stdin.off('data', listen).off('end', hangUp);
      resolve(choice);
    };
    const hangUp = (): void => settle('quit');
    const listen = (chunk: Buffer): void => {
      const key = chunk.toString();
      const choice = key === '\x1b' || key === '\x04' ? 'quit' : choices.get(key);
      if (key.includes('\x03')) settle('interrupt');
      else if (choice && (choice === 'quit' || Date.now() - shown >= GLANCE_TIME)) settle(choice);
    };
    stdin.on('data', listen).on('end', hangUp);
  });
}

/** Resolves to the exit status. */
export async function walk({ reader, workspace, options }: Call<typeof DRY_RUN>): Promise<number> {
  const table = tableOptionsFor(process.stdout);
  const { paint } = table.theme;
  const passed = new Set<string>();
  let status = 0;
  // All along, so that a key typed between two questions is read, and dropped, and not left for the shell.
  process.stdin.setRawMode(true).resume();
  let last: { key: string; time: number } | undefined;
  try {
    for (;;) {
      const { value, problems } = await listSessions(reader, { selection: liveOnly(EVERYTHING), order: 'date' });
      const waiting = inOrderOfNeed(value.sessions).filter(
        ({ live }) => live?.question && !passed.has(live.question.id),
      );
      const [session] = waiting;
      const question = session?.live?.question;
      const mayAskAgain = ({ key, live }: SessionView): boolean =>
        key === last?.key && live?.status !== 'idle' && Date.now() - last.time < NEXT_QUESTION_TIME;
      if (!question && value.sessions.some(mayAskAgain)) {
        await sleep(POLL);
        continue;
      }
      if (!question) {
        print([passed.size > 0 ? 'No more questions.' : 'No agent is asking anything.']);
        return Math.max(status, reportProblems(problems));
      }
      passed.add(question.id);
      const choices = choicesFor(question, session);
      const hints = [...choices].flatMap(([key, word]) =>
        key === word ? [] : `${paint.bold(key)} ${paint.dim(word)}`,
      );
      if (question.options.length > 0)
        hints.splice(-3, 0, `${paint.bold(`1-${question.options.length}`)} ${paint.dim('pick')}`);
      const more = waiting.length > 1 ? paint.dim(`  (${waiting.length - 1} more)`) : '';
      print([
        askerLine(session, question, workspace.places.home, table),
        ...questionLines(question, table),
        ...(question.options.length === 0 ? [`It ${whyUnanswerable(session)}.`] : []),
        hints.join('  ') + more,
      ]);

      const choice = await readChoice(choices);
      if (choice === 'quit' || choice === 'interrupt') return choice === 'quit' ? status : INTERRUPTED;
      if (choice === 'attach') {
        process.stdin.setRawMode(false).pause();
        return await launchOrPrint((await planAttach(await findAgain(reader, session))).invocation, options, {});
      }
      if (choice !== 'skip') {
        const outcome = await answer(workspace, session, {
          reply: choice,
          expect: question.id,
          dryRun: options['dry-run'],
        });
        if (outcome.answered) print(answerText(outcome.answered, options['dry-run']).slice(0, 1));
        status = Math.max(status, report(outcome, options));
        last = { key: session.key, time: Date.now() };
      }
      print(['']);
    }
  } finally {
    process.stdin.setRawMode(false).pause();
  }
}
