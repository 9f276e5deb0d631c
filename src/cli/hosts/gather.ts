// Asking every host side by side, and saying what went wrong on which.
import type { Host } from '../../inventory/config.ts';
import { notFound } from '../../inventory/select.ts';
import { UsageError } from '../../model/errors.ts';
import { printable } from '../../model/text.ts';
import { type Answer, ask, type Question } from '../../remote/ask.ts';
import { warn } from '../output.ts';
import type { Request } from './request.ts';

/** What a host says of a selector that matches nothing there. */
function missOf(typed: string): string {
  return printable(
    notFound(typed.startsWith('pid:') ? { kind: 'pid', typed, pid: 0 } : { kind: 'id', typed, id: typed }),
  );
}

/** A path under which no session can be. Unlike an id, it is no failure when it matches nothing. */
const NOWHERE = '/dev/null';

/** A host that misses a selector ends with 1 whether or not its other notes are failures. Asking again tells. */
async function askWithoutBlame<T>(host: Host, question: Question<T>, selectors: readonly string[]): Promise<Answer<T>> {
  const answer = await ask(host, question);
  const missed = selectors.filter((selector) => answer.notes.includes(missOf(selector)));
  if (missed.length === 0 || answer.value === null) return answer;
  if (missed.length === answer.notes.length) return { ...answer, status: 0 };
  const words = question.words.map((word, at) => (at > 0 && missed.includes(word) ? NOWHERE : word));
  const again = await ask(host, { ...question, words });
  return { ...again, notes: [...again.notes, ...missed.map(missOf)] };
}

/** Returns the exit status. A selector fails only if it matched on no host. */
function report(answers: readonly Answer<unknown>[], selectors: readonly string[]): number {
  const misses = selectors.map(missOf);
  for (const { host, notes } of answers) {
    for (const note of notes) if (!misses.includes(note)) warn(`${host.name}: ${note}`);
  }
  const answered = answers.filter(({ value }) => value !== null);
  const unmatched = misses.filter((miss) => answered.length > 0 && answered.every(({ notes }) => notes.includes(miss)));
  for (const miss of unmatched) warn(miss);
  return answers.some(({ status }) => status !== 0) || unmatched.length > 0 ? 1 : 0;
}

/** `show` gets the values of the hosts that gave one. Resolves to the exit status. */
export async function gather<T>(
  { hosts, args }: Request,
  question: Question<T>,
  show: (values: T[]) => void,
): Promise<number> {
  const configPath = args.text('config');
  const answers = await Promise.all(
    hosts.map((host) => askWithoutBlame(host, { ...question, configPath }, args.words)),
  );
  // What every host refuses is a mistake in the command.
  if (answers.every(({ status }) => status === 2))
    throw new UsageError(`${answers[0]?.host.name}: ${answers[0]?.notes.at(-1)}`);
  const values = answers.flatMap(({ value }) => (value === null ? [] : [value]));
  // With no answer at all, "none running" would be a guess.
  if (values.length > 0 || args.flag('json')) show(values);
  return report(answers, args.words);
}
