// Options, declared once with their types. The command line, its help and completion, HTTP and MCP all read these.
import type { Workspace } from '../config/workspace.ts';
import type { Awaitable } from '../kit/handler.ts';
import type { Fields } from '../kit/json.ts';
import { UsageError } from '../model/errors.ts';
import { parseDuration, parseMoment } from '../model/time.ts';

export interface Option<Value = unknown> {
  describe: string;
  /** What its value is called. An option without one is a flag. */
  value?: string;
  alias?: string;
  /** All that it takes, where that is known without the configuration. */
  choices?: readonly string[];
  /** What else completion offers. */
  offers?(workspace: Workspace): Awaitable<readonly string[]>;
  /** Throws a `UsageError` for a wrong value. */
  read(given: unknown, name: string): Value;
}

export type Options = Readonly<Record<string, Option>>;

export type Values<Declared extends Options> = { [Name in keyof Declared]: ReturnType<Declared[Name]['read']> };

export function readOptions<Declared extends Options>(options: Declared, given: Fields): Values<Declared> {
  const entries = Object.entries(options).map(([name, option]) => [name, option.read(given[name], name)]);
  return Object.fromEntries(entries);
}

export function flag(describe: string, alias?: string): Option<boolean> {
  return { describe, alias, read: (given) => given === true };
}

/** An option with one value, which `parse` turns into its meaning or into null. `takes` says what would be right. */
export function parsed<Value>(
  value: string,
  describe: string,
  takes: string,
  parse: (text: string, name: string) => Value | null,
): Option<Value | undefined> {
  return {
    value,
    describe,
    read(given, name) {
      if (given === undefined) return undefined;
      if (typeof given !== 'string') throw new UsageError(`--${name} is given twice: give it once`);
      if (given.trim() === '') throw new UsageError(`--${name} is empty: give it a value`);
      const result = parse(given, name);
      if (result === null) throw new UsageError(`--${name} takes ${takes}, not "${given}"`);
      return result;
    },
  };
}

export const text = (value: string, describe: string): Option<string | undefined> =>
  parsed(value, describe, 'text', String);

export function oneOf<Choice extends string>(option: string, value: string, choices: readonly Choice[]): Choice {
  const found = choices.find((known) => known === value);
  if (found === undefined) throw new UsageError(`--${option} does not know "${value}": use ${choices.join(', ')}`);
  return found;
}

export function choice<Choice extends string>(
  value: string,
  describe: string,
  choices: readonly Choice[],
): Option<Choice | undefined> {
  return { ...parsed(value, describe, '', (given, name) => oneOf(name, given, choices)), choices };
}

/** Names with commas between them. Each is one of `choices`, where there are any. */
export function names<Choice extends string = string>(
  value: string,
  describe: string,
  choices?: readonly Choice[],
): Option<Choice[] | undefined> {
  const parse = (given: string, name: string): Choice[] => {
    const items = given.split(',').map((item) => item.trim());
    if (items.includes('')) throw new UsageError(`--${name} has an empty name in it`);
    return items.map((item) => oneOf(name, item, choices ?? [item as Choice]));
  };
  return { ...parsed(value, describe, '', parse), choices };
}

/** A whole number, or Infinity for `all`. */
export function count(describe: string, alias?: string): Option<number | undefined> {
  const parse = (given: string): number | null =>
    given === 'all' ? Infinity : /^\d+$/.test(given) ? Number(given) : null;
  return { ...parsed('N', describe, 'a whole number or "all"', parse), alias };
}

/** Bytes, from `500`, `10k`, `1.5M` or `2GiB`. As with du, a k is 1024. */
export function size(describe: string): Option<number | undefined> {
  return parsed('SIZE', describe, 'a size such as 500k, 10M or 1G', (given) => {
    const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?(?:([kmgt])i?)?b?$/i.exec(given) ?? [];
    return amount ? Number(amount) * 1024 ** ' kmgt'.indexOf(unit.toLowerCase()) : null;
  });
}

/** Milliseconds. A bare number is seconds, as it is for sleep and timeout. */
export function duration(describe: string, alias?: string): Option<number | undefined> {
  const parse = (given: string): number | null => parseDuration(given) ?? parseDuration(`${given}s`);
  return { ...parsed('DURATION', describe, 'seconds or a duration such as 10m', parse), alias };
}

/** Epoch milliseconds. */
export function moment(describe: string): Option<number | undefined> {
  const takes = 'a duration such as 30d or 2h, a date such as 2026-01-31, today or yesterday';
  return {
    ...parsed('TIME', describe, takes, (given) => parseMoment(given, Date.now())),
    offers: () => ['today', 'yesterday'],
  };
}
