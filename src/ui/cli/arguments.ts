import type { Fields } from '../../kit/json.ts';
import { UsageError } from '../../model/errors.ts';

/** A parsed command line. Nothing beyond this sees yargs. */
export class Arguments {
  constructor(
    /** What follows the command's name, other than options. */
    readonly words: readonly string[],
    private readonly values: Fields,
  ) {}

  flag(name: string): boolean {
    return this.values[name] === true;
  }

  text(name: string): string | undefined {
    const value = this.values[name];
    if (value === undefined) return undefined;
    if (typeof value !== 'string') throw new UsageError(`--${name} is given twice: give it once`);
    if (value.trim() === '') throw new UsageError(`--${name} is empty: give it a value`);
    return value;
  }

  /** Names separated by commas. */
  list(name: string): string[] | undefined {
    const items = this.text(name)
      ?.split(',')
      .map((item) => item.trim());
    if (items?.includes('')) throw new UsageError(`--${name} has an empty name in it`);
    return items;
  }

  choice<T extends string>(name: string, choices: readonly T[]): T | undefined {
    const value = this.text(name);
    return value === undefined ? undefined : oneOf(name, value, choices);
  }

  /** Bytes, from `500`, `10k`, `1.5M` or `2GiB`. As with du, a k is 1024. */
  size(name: string): number | undefined {
    const value = this.text(name);
    if (value === undefined) return undefined;
    const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?(?:([kmgt])i?)?b?$/i.exec(value) ?? [];
    if (!amount) throw new UsageError(`--${name} takes a size such as 500k, 10M or 1G, not "${value}"`);
    return Number(amount) * 1024 ** ' kmgt'.indexOf(unit.toLowerCase());
  }

  /** A whole number, or Infinity for `all`. */
  count(name: string): number | undefined {
    const value = this.text(name);
    if (value === undefined) return undefined;
    if (value !== 'all' && !/^\d+$/.test(value))
      throw new UsageError(`--${name} takes a whole number or "all", not "${value}"`);
    return value === 'all' ? Infinity : Number(value);
  }
}

export function oneOf<T extends string>(option: string, value: string, choices: readonly T[]): T {
  const choice = choices.find((known) => known === value);
  if (choice === undefined) throw new UsageError(`--${option} does not know "${value}": use ${choices.join(', ')}`);
  return choice;
}
