// Asking every host side by side, and saying what went wrong on which.
import type { Host } from '../../../config/config.ts';
import { notFound } from '../../../inventory/select.ts';
import { UsageError } from '../../../model/errors.ts';
import { printable } from '../../../model/text.ts';
import { type Answer, ask, type Question } from '../../remote/ask.ts';
import { unmatchedTag, warn } from '../output.ts';
import type { Request } from './request.ts';

/** Whether a host's note says that this selector matches nothing there. Version 0.1.0 has no tag, and one wording. */
function isMissOf(typed: string, note: string): boolean {
  const untagged = ['no session matches', 'no agent runs as'].map((words) => printable(`${words} "${typed}": `));
  return note.endsWith(unmatchedTag(typed)) || untagged.some((start) => note.startsWith(start));
}

/** A path under which no session can be. Unlike an id, it is no failure when it matches nothing. */
const NOWHERE = '/dev/null';

type Reply<T> = Answer<T> & { missed: string[] };

/**
 * Separates the selectors that a host misses from its other notes. A miss makes it end with 1, so where it has other
 * notes too, it is asked again without those selectors to learn whether the notes are failures.
 */
async function askOne<T>(host: Host, question: Question<T>, selectors: readonly string[]): Promise<Reply<T>> {
  const answer = await ask(host, question);
  const missed = selectors.filter((selector) => answer.notes.some((note) => isMissOf(selector, note)));
  if (missed.length === 0 || answer.value === null) return { ...answer, missed: [] };
  if (missed.length === answer.notes.length) return { ...answer, status: 0, notes: [], missed };
  const words = question.words.map((word, at) => (at > 0 && missed.includes(word) ? NOWHERE : word));
  return { ...(await ask(host, { ...question, words })), missed };
}

/** Returns the exit status. A selector fails only if it matched on no host. */
function report(replies: readonly Reply<unknown>[], selectors: readonly string[]): number {
  for (const { host, notes } of replies) for (const note of notes) warn(`${host.name}: ${note}`);
  const answered = replies.filter(({ value }) => value !== null);
  const unmatched = selectors.filter(
    (typed) => answered.length > 0 && answered.every(({ missed }) => missed.includes(typed)),
  );
  for (const typed of unmatched)
    warn(notFound(typed.startsWith('pid:') ? { kind: 'pid', typed, pid: 0 } : { kind: 'id', typed, id: typed }));
  return replies.some(({ status }) => status !== 0) || unmatched.length > 0 ? 1 : 0;
}

/** `show` gets the values of the hosts that gave one. Resolves to the exit status. */
export async function gather<T>(
  { hosts, args }: Request,
  question: Question<T>,
  show: (values: T[]) => void,
): Promise<number> {
  const configPath = args.text('config');
  const answers = await Promise.all(hosts.map((host) => askOne(host, { ...question, configPath }, args.words)));
  // What every host refuses is a mistake in the command.
  if (answers.every(({ status }) => status === 2))
    throw new UsageError(`${answers[0]?.host.name}: ${answers[0]?.notes.at(-1)}`);
  const values = answers.flatMap(({ value }) => (value === null ? [] : [value]));
  // With no answer at all, "none running" would be a guess.
  if (values.length > 0 || args.flag('json')) show(values);
  return report(answers, args.words);
}
