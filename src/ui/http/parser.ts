// The command line's rules for options and selectors. The command hands them over, so that there is one set.
import type { Selection, Selector } from '../../model/selection.ts';

/** A query string's options. Each reader throws a UsageError for a wrong value. */
export interface Options {
  text(name: string): string | undefined;
  count(name: string): number | undefined;
  choice<T extends string>(name: string, choices: readonly T[]): T | undefined;
}

export interface Parser {
  /** Refuses any parameter but these. */
  options(query: URLSearchParams, names: readonly string[]): Options;
  /** The same, for a route that also takes selectors and filters. */
  selection(query: URLSearchParams, names: readonly string[]): { options: Options; selection: Selection };
  selector(typed: string): Selector;
  /** Refuses a prefix that is too short to act on. */
  selectorToChange(typed: string): Selector;
}
