// Strict readers for what a host answers. Each gives the value, or throws.
import { isObject } from '../../kit/json.ts';
import { firstCharacters } from '../../model/text.ts';
import type { JsonObject } from '../../view/json.ts';

export type Reader<T> = (value: unknown) => T;

/** As long as a path can be. One long cell would otherwise pad every line of a table. */
const LONGEST_TEXT = 4096;
const LATEST_SECOND = 8.64e12;

function misfit(expected: string): never {
  throw new Error(`expected ${expected}`);
}

export const text: Reader<string> = (value) =>
  typeof value === 'string' ? firstCharacters(value, LONGEST_TEXT) : misfit('text');

export const flag: Reader<boolean> = (value) => (typeof value === 'boolean' ? value : misfit('true or false'));

export const number: Reader<number> = (value) =>
  typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : misfit('a number');

export const count: Reader<number> = (value) =>
  Number.isInteger(value) && number(value) >= 0 ? number(value) : misfit('a count');

export const seconds: Reader<number> = (value) =>
  Math.abs(number(value)) < LATEST_SECOND ? number(value) : misfit('a time');

export function nullable<T>(read: Reader<T>): Reader<T | null> {
  return (value) => (value === null ? null : read(value));
}

export function listOf<T>(read: Reader<T>, most = Infinity): Reader<T[]> {
  return (value) => (Array.isArray(value) && value.length <= most ? value.map(read) : misfit('a list'));
}

/** Keys that a newer version has added are passed on, if their values are plain. */
export function record<T extends object>(readers: { [Key in keyof T]: Reader<T[Key]> }): Reader<T & JsonObject> {
  const known = Object.entries<Reader<unknown>>(readers);
  return (value) => {
    if (!isObject(value)) return misfit('an object');
    const fields = { ...value };
    for (const key in fields) if (typeof fields[key] === 'object' && fields[key] !== null) delete fields[key];
    for (const [key, read] of known) {
      try {
        fields[key] = read(value[key]);
      } catch (error) {
        throw error instanceof Error ? new Error(`${error.message} in "${key}"`) : error;
      }
    }
    return fields as T & JsonObject;
  };
}
