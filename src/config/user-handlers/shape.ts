// Checks on what a user's code returns. A mismatch names its place, and never quotes a value: that may be conversation.
import { isObject } from '../../kit/json.ts';

/** Throws unless the value, found at `place`, has the shape. */
export type Shape = (value: unknown, place: string) => void;

function kindOf(value: unknown): string {
  if (value === undefined || value === null || Number.isNaN(value)) return String(value);
  if (value === '') return 'empty';
  return Array.isArray(value) ? 'an array' : `${typeof value === 'object' ? 'an' : 'this'} ${typeof value}`;
}

export const satisfying =
  (expected: string, holds: (value: unknown) => boolean): Shape =>
  (value, place) => {
    if (!holds(value)) throw new Error(`${place} must be ${expected}, not ${kindOf(value)}`);
  };

export const text = satisfying('a string', (value) => typeof value === 'string');
export const word = satisfying('a string with something in it', (value) => typeof value === 'string' && value !== '');
export const path = satisfying('an absolute path', (value) => typeof value === 'string' && value.startsWith('/'));
export const number = satisfying('a number', Number.isFinite);
export const flag = satisfying('true or false', (value) => typeof value === 'boolean');
export const callable = satisfying('a function', (value) => typeof value === 'function');

export const oneOf = (choices: readonly string[]): Shape =>
  satisfying(`one of ${choices.join(', ')}`, (value) => choices.some((choice) => choice === value));

export const maybe =
  (shape: Shape): Shape =>
  (value, place) => {
    if (value !== undefined && value !== null) shape(value, place);
  };

export const listOf =
  (shape: Shape): Shape =>
  (value, place) => {
    satisfying('an array', Array.isArray)(value, place);
    if (Array.isArray(value)) for (const [at, item] of value.entries()) shape(item, `${place}[${at}]`);
  };

/** An object. Fields beyond these are the handler's own. */
export const having =
  (required: Readonly<Record<string, Shape>>, optional: Readonly<Record<string, Shape>> = {}): Shape =>
  (value, place) => {
    satisfying('an object', (found) => isObject(found) && !(found instanceof Promise))(value, place);
    if (!isObject(value)) return;
    for (const [key, shape] of Object.entries(required)) shape(value[key], `${place}.${key}`);
    for (const [key, shape] of Object.entries(optional)) maybe(shape)(value[key], `${place}.${key}`);
  };

export const valuesOf =
  (shape: Shape): Shape =>
  (value, place) =>
    having(Object.fromEntries(Object.keys(value ?? {}).map((key) => [key, shape])))(value, place);

/** One of two shapes, told apart by a key that only the first has. */
export const either =
  (key: string, withKey: Shape, without: Shape): Shape =>
  (value, place) =>
    (isObject(value) && key in value ? withKey : without)(value, place);
