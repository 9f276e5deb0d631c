// The schemas that the contract's checks are built from, and how a value that does not fit is reported.
import * as z from 'zod/mini';
import { isObject } from '../../kit/json.ts';

/** The message of each check says what is expected, as in "a string". */
export type Schema<T = unknown> = z.ZodMiniType<T>;
/** A schema for each member of a type. A handler may give null for one that is optional. */
export type Members<T> = { [Key in keyof Required<T>]: Schema<T[Key] | null | undefined> };
export type Item<List extends readonly unknown[] | undefined> = NonNullable<List>[number];

function kindOf(value: unknown): string {
  if (value === undefined || value === null || Number.isNaN(value)) return String(value);
  if (value === '') return 'empty';
  if (value instanceof Promise) return 'a promise';
  return Array.isArray(value) ? 'an array' : `${typeof value === 'object' ? 'an' : 'this'} ${typeof value}`;
}

function firstIssue(schema: Schema, value: unknown): z.core.$ZodIssue | undefined {
  return schema.safeParse(value, { reportInput: true }).error?.issues[0];
}

/** Throws unless the value, found at `place`, fits. The message never quotes a value, which may be conversation. */
export function check(schema: Schema, value: unknown, place: string): void {
  const issue = firstIssue(schema, value);
  if (!issue) return;
  const steps = issue.path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`));
  throw new Error(`${place}${steps.join('')} must be ${issue.message}, not ${kindOf(issue.input)}`);
}

export const anyObject = z.custom<Record<string, unknown>>(
  (value) => isObject(value) && !(value instanceof Promise),
  'an object',
);
/** Members beyond these are the handler's own. */
export const object = <T>(members: Members<T>) =>
  z.pipe(anyObject, z.object(members as z.core.$ZodShape)) as Schema as Schema<T>;
export const valuesOf = <T>(value: Schema<T>) =>
  z.pipe(anyObject, z.catchall(z.object({}), value)) as Schema<Record<string, T>>;
export const listOf = <T>(item: Schema<T>) => z.array(item, 'an array');
export const oneOf = <const T extends string>(choices: readonly T[]) => z.enum(choices, `one of ${choices.join(', ')}`);
export const maybe = z.nullish;

/** Lets the value choose its schema. A union would say only that none of them fits. */
export const chosen = <T>(choose: (value: unknown) => Schema<T>) =>
  z.custom<T>().check(({ value, issues }) => {
    const issue = firstIssue(choose(value), value);
    if (issue) issues.push({ code: 'custom', path: issue.path, message: issue.message, input: issue.input });
  });
export const has = (key: string, value: unknown): boolean => isObject(value) && key in value;

export const text = z.string('a string');
export const texts = listOf(text);
export const word = z.custom<string>(
  (value) => typeof value === 'string' && value !== '',
  'a string with something in it',
);
export const path = z.custom<string>((value) => typeof value === 'string' && value.startsWith('/'), 'an absolute path');
export const number = z.number('a number');
export const flag = z.boolean('true or false');
export const callable = z.custom<(...args: unknown[]) => never>((value) => typeof value === 'function', 'a function');

/** In 1973 the count of milliseconds passed this, and the count of seconds will not for three thousand years. */
const EARLIEST_TIME = 1e11;
export const time = z.custom<number>(
  (value) => typeof value === 'number' && (value === 0 || value > EARLIEST_TIME) && value < 8.64e15,
  'a time in epoch milliseconds',
);

// Handlers have always been free to write these members as `a && b`, so any value that is false counts as none.
export const unlessFalse = <T>(schema: Schema<T>) =>
  z.optional(chosen<T | undefined>((value) => (value ? schema : z.any())));
/** A function or a promise would count as true, whatever it came to. */
export const truthy = z.optional(
  z.custom<boolean>((value: unknown) => typeof value !== 'function' && !(value instanceof Promise), 'true or false'),
);
