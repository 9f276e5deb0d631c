// Parses and checks the text of config.toml. It is loaded only when there is such a file.

import { parse, TomlError } from 'smol-toml';
import * as z from 'zod/mini';
import { isObject } from '../kit/json.ts';
import { UsageError } from '../model/errors.ts';
import { SORT_ORDERS } from '../model/view.ts';
import { INSTANCE_NAME, LEAST_HANDOFF_BUDGET, THIS_MACHINE } from './values.ts';

type Path = readonly PropertyKey[];

/** As in `extra[1].dir`, with lists counted from 1. */
const keyAt = (path: Path): string =>
  path.reduce<string>(
    (key, step) => (typeof step === 'number' ? `${key}[${step + 1}]` : `${key && `${key}.`}${String(step)}`),
    '',
  );

const text = z.string({
  error: ({ input }) => (input === undefined ? 'is missing or empty' : 'must be text in quotes'),
});
const requiredText = text.check(z.minLength(1, 'is missing or empty'));

/** zod's own number would refuse TOML's "inf". */
const number = (least: number, ifMissing?: string) =>
  z.custom<number>((value) => typeof value === 'number' && value >= least, {
    error: ({ input }) => (input === undefined ? ifMissing : `must be a number, ${least} or more`),
  });

const NO_TABLE = {
  error: ({ path = [] }: { path?: Path }) =>
    `must be a table, written [${keyAt(path.filter((step) => typeof step !== 'number'))}]`,
};
const table = <Shape extends z.core.$ZodLooseShape>(shape: Shape) => z.strictObject(shape, NO_TABLE);
const tableOf = <Value extends z.core.$ZodType>(value: Value) => z.record(z.string(), value, NO_TABLE);
const tables = <Item extends z.core.$ZodType>(key: string, item: Item) =>
  z.pipe(
    z.custom<z.input<Item>[]>(
      (value) => Array.isArray(value) && value.every(isObject),
      `must be a list of tables, each written [[${key}]]`,
    ),
    z.array(item),
  );

// TOML reads [prices.gpt-5.5] as a table "5" inside "gpt-5".
const rate = number(0, 'is missing: if the model has a dot in its name, put that in quotes');
const rates = table({
  input: rate,
  output: rate,
  cache_read: z.optional(rate),
  cache_write: z.optional(rate),
  cache_write_1h: z.optional(rate),
});

const extra = table({
  name: requiredText.check(
    z.regex(INSTANCE_NAME, 'must be one word of letters, digits, ".", "_" or "-", other than "all" and "pid"'),
  ),
  // It would pass for a relative path, and the store for an absent one.
  dir: requiredText.check(z.regex(/^(?!\$|~[^/])/, 'cannot begin with a variable or ~user: write ~/ or the full path')),
  handler: requiredText,
  env: z.optional(tableOf(text)),
});

const BAD_HOST_NAME = `must be one word that no other host has, other than "all", "pid" and "${THIS_MACHINE}"`;
const host = table({
  name: requiredText.check(z.refine((name) => INSTANCE_NAME.test(name) && name !== THIS_MACHINE, BAD_HOST_NAME)),
  ssh: z.optional(text.check(z.regex(/^[^\s-]\S*$/, 'must be a destination alone: put options in ~/.ssh/config'))),
  command: z.optional(text),
  timeout: z.optional(number(1)),
});
const hosts = tables('host', host).check(({ value, issues }) => {
  const at = value.findIndex(({ name }, place) => value.findIndex((other) => other.name === name) < place);
  if (at >= 0) issues.push({ code: 'custom', path: [at, 'name'], message: BAD_HOST_NAME, input: value });
});

const settings = z.partial(
  table({
    ui: z.partial(
      table({
        sort: z.enum(SORT_ORDERS, `must be ${SORT_ORDERS.map((order) => `"${order}"`).join(' or ')}`),
        date: text,
        delay: number(0),
      }),
    ),
    trash: table({ days: z.optional(number(1)) }),
    handoff: table({ budget: z.optional(number(LEAST_HANDOFF_BUDGET)) }),
    usage: table({
      prices_url: z.optional(
        text.check(z.regex(/^https?:\/\/\S+$/i, 'must be an address that begins with https:// or http://')),
      ),
    }),
    prices: tableOf(rates),
    extra: tables('extra', extra),
    host: hosts,
    agents: tableOf(z.boolean('must be true or false')),
  }),
);

/** What the file says, with no defaults filled in. */
export type Settings = z.output<typeof settings>;

function parseToml(path: string, content: string): unknown {
  try {
    return parse(content);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the message quotes the file, which may hold keys.
    const cause = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    throw new UsageError(`${path}: line ${error.line}, column ${error.column}: ${cause}`);
  }
}

/** Throws at the first mistake. An unknown key is none, and is given with the names of its tables. */
export function parseSettings(path: string, content: string): { settings: Settings; unknownKeys: string[] } {
  const fields = parseToml(path, content);
  const unknownKeys = (settings.safeParse(fields).error?.issues ?? []).flatMap((issue) => {
    if (issue.code !== 'unrecognized_keys') throw new UsageError(`${path}: ${keyAt(issue.path)} ${issue.message}`);
    return issue.keys.map((key) => keyAt([...issue.path, key]));
  });
  // zod gives no result beside an unknown key. The schema changes no value, so its input will do.
  return { settings: fields as Settings, unknownKeys };
}
