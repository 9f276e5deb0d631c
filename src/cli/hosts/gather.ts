// Asking every host side by side, and saying what went wrong on which.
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

/** Returns the exit status. A selector fails only if it matched on no host. */
function report(answers: readonly Answer<unknown>[], selectors: readonly string[]): number {
  const misses = selectors.map(missOf);
  let hasFailed = false;
  for (const { host, value, status, notes } of answers) {
    const others = notes.filter((note) => value === null || !misses.includes(note));
    for (const note of others) warn(`${host.name}: ${note}`);
    hasFailed ||= status !== 0 && others.length > 0;
  }
  const answered = answers.filter(({ value }) => value !== null);
  const unmatched = misses.filter((miss) => answered.length > 0 && answered.every(({ notes }) => notes.includes(miss)));
  for (const miss of unmatched) warn(miss);
  return hasFailed || unmatched.length > 0 ? 1 : 0;
}

/** `show` gets the values of the hosts that gave one. Resolves to the exit status. */
export async function gather<T>(
  { hosts, args }: Request,
  question: Question<T>,
  show: (values: T[]) => void,
): Promise<number> {
  const configPath = args.text('config');
  const answers = await Promise.all(hosts.map((host) => ask(host, { ...question, configPath })));
  // What every host refuses is a mistake in the command.
  if (answers.every(({ status }) => status === 2))
    throw new UsageError(`${answers[0]?.host.name}: ${answers[0]?.notes.at(-1)}`);
  const values = answers.flatMap(({ value }) => (value === null ? [] : [value]));
  // With no answer at all, "none running" would be a guess.
  if (values.length > 0 || args.flag('json')) show(values);
  return report(answers, args.words);
}
