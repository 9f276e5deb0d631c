// What the routes share: how they read a request, and a query's answer.

import type { Context } from 'hono';
import type { Workspace } from '../../config/workspace.ts';
import { UsageError } from '../../model/errors.ts';
import { NotFound, type Selector } from '../../model/selection.ts';
import type { Answer, Reader } from '../../queries/reader.ts';
import type { SharedReader } from '../../queries/shared-reader.ts';
import { count, type Options, readOptions, type Values } from '../options.ts';
import { parseSelector } from '../selection.ts';
import { noteProblems } from './responses.ts';

export type Route = (context: Context, reader: SharedReader) => Promise<Response>;
export type RouteEntry = [method: string, path: string, route: Route, largestBody?: number];

const SWITCH: Readonly<Record<string, boolean>> = { '': true, 1: true, true: true, 0: false, false: false };
export const LIMIT = { limit: count('') };

/** Refuses any parameter but these. A route that takes the filters also takes each `selector` as a word. */
export function read<Declared extends Options>(
  { req }: Context,
  { workspace }: Reader,
  declared: Declared,
): { words: string[]; options: Values<Declared>; workspace: Workspace } {
  const query = new URL(req.url).searchParams;
  const known = [...Object.keys(declared), ...('agent' in declared ? ['selector'] : [])];
  const given: Record<string, unknown> = {};
  for (const [name, value] of query) {
    if (!known.includes(name))
      throw new UsageError(`there is no parameter "${name}": this route takes ${known.join(', ') || 'none'}`);
    const isFlag = name in declared && !declared[name]?.value;
    if (isFlag && !Object.hasOwn(SWITCH, value)) throw new UsageError(`${name} takes true or false, not "${value}"`);
    given[name] = isFlag ? SWITCH[value] : name in given ? query.getAll(name) : value;
  }
  return { words: query.getAll('selector'), options: readOptions(declared, given), workspace };
}

/** Also tells the client what could not be read, since that may be why a session is missing. */
export function unwrap<T>(context: Context, { value, problems, unmatched: [unmatched] }: Answer<T>): T {
  if (unmatched) throw new NotFound(unmatched, problems);
  noteProblems(context, problems);
  return value;
}

export const selectorOf = ({ req }: Context, { workspace }: Reader): Selector =>
  parseSelector(req.param('id') ?? '', workspace);
