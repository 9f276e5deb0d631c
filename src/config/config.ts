// Reads and checks config.toml.
import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { type Fields, isObject } from '../kit/json.ts';
import { errorMessage, isAbsent, UsageError } from '../model/errors.ts';
import { expandHome } from '../model/paths.ts';
import { SECOND } from '../model/time.ts';
import type { Places } from './places.ts';

export const SORT_ORDERS = ['date', 'path'] as const;
export type SortOrder = (typeof SORT_ORDERS)[number];

/** A name stands in selectors and in comma-separated lists. */
export const INSTANCE_NAME = /^(?!(all|pid)$)[\p{L}\d_][\p{L}\d_.@+-]*$/u;

export interface Extra {
  name: string;
  handler: string;
  dir: string;
  env: Record<string, string>;
}

export const THIS_MACHINE = 'local';

export interface Host {
  name: string;
  /** What ssh calls it. Null for this machine. */
  ssh: string | null;
  /** Shell code that runs agentps there. */
  command?: string;
  /** In milliseconds. */
  timeout?: number;
}

/** US dollars for a million tokens. A cache rate that is left out is the rate of input. */
export interface Rates {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
  cacheWriteHour?: number;
}

/** Room for a handoff's heading and something of its last message. */
export const LEAST_HANDOFF_BUDGET = 500;

export interface Config {
  path: string;
  ui: { sort: SortOrder; date: string; delay: number };
  trashDays: number;
  /** True when an unknown key may have been meant to set those days. */
  trashInDoubt: boolean;
  handoffBudget: number;
  /** By model. */
  prices: ReadonlyMap<string, Rates>;
  extras: Extra[];
  hosts: Host[];
  /** Instances that are turned on or off by name. */
  agents: ReadonlyMap<string, boolean>;
  warnings: string[];
}

/** One table of the file. It remembers which keys were asked for, so that the others can be warned about. */
class Table {
  private readonly asked = new Set<string>();
  private readonly children: Table[] = [];

  constructor(
    private readonly file: string,
    private readonly prefix: string,
    private readonly fields: Fields,
  ) {}

  get keys(): string[] {
    return Object.keys(this.fields);
  }

  fail(key: string, complaint: string): never {
    throw new UsageError(`${this.file}: ${this.prefix}${key} ${complaint}`);
  }

  private read<T>(key: string, expected: string, isValid: (value: unknown) => value is T): T | undefined {
    this.asked.add(key);
    const value = this.fields[key];
    return value === undefined || isValid(value) ? value : this.fail(key, `must be ${expected}`);
  }

  text(key: string): string | undefined {
    return this.read(key, 'text in quotes', (value) => typeof value === 'string');
  }

  requiredText(key: string): string {
    return this.text(key) || this.fail(key, 'is missing or empty');
  }

  choice<T extends string>(key: string, choices: readonly T[]): T | undefined {
    const expected = choices.map((choice) => `"${choice}"`).join(' or ');
    return this.read(key, expected, (value): value is T => choices.some((choice) => choice === value));
  }

  number(key: string, least: number): number | undefined {
    return this.read(
      key,
      `a number, ${least} or more`,
      (value): value is number => typeof value === 'number' && value >= least,
    );
  }

  flag(key: string): boolean | undefined {
    return this.read(key, 'true or false', (value) => typeof value === 'boolean');
  }

  table(key: string): Table {
    return this.child(
      `${key}.`,
      this.read(key, `a table, written [${this.prefix.replace(/\[\d+\]/, '')}${key}]`, isObject) ?? {},
    );
  }

  tables(key: string): Table[] {
    const isTables = (value: unknown): value is Fields[] => Array.isArray(value) && value.every(isObject);
    const items = this.read(key, `a list of tables, each written [[${key}]]`, isTables) ?? [];
    return items.map((fields, at) => this.child(`${key}[${at + 1}].`, fields));
  }

  private child(name: string, fields: Fields): Table {
    const child = new Table(this.file, this.prefix + name, fields);
    this.children.push(child);
    return child;
  }

  /** Each with the names of its tables, as in `ui.colour`. */
  unknownKeys(): string[] {
    const own = this.keys.filter((key) => !this.asked.has(key)).map((key) => this.prefix + key);
    return [...own, ...this.children.flatMap((child) => child.unknownKeys())];
  }
}

export async function loadConfig(places: Places, chosenPath: string | undefined): Promise<Config> {
  const path = chosenPath === undefined ? `${places.config}/config.toml` : resolve(expandHome(chosenPath, places.home));
  const root = new Table(path, '', await readToml(path, chosenPath !== undefined));
  const [ui, agents, prices] = [root.table('ui'), root.table('agents'), root.table('prices')];
  const config = {
    path,
    ui: {
      sort: ui.choice('sort', SORT_ORDERS) ?? 'date',
      date: ui.text('date') || '%Y-%m-%d %H:%M',
      delay: ui.number('delay', 0) ?? 2,
    },
    // TOML has "inf", and the JSON of an entry has not.
    trashDays: Math.min(root.table('trash').number('days', 1) ?? 30, Number.MAX_SAFE_INTEGER),
    handoffBudget: Math.floor(root.table('handoff').number('budget', LEAST_HANDOFF_BUDGET) ?? 40_000),
    prices: new Map(prices.keys.map((model) => [model, readRates(prices.table(model))])),
    extras: root.tables('extra').map((table) => readExtra(table, dirname(path), places.home)),
    hosts: readHosts(root.tables('host')),
    agents: new Map(agents.keys.map((name) => [name, agents.flag(name) ?? true])),
  };
  const unknown = root.unknownKeys();
  return {
    ...config,
    trashInDoubt: unknown.some(mayMeanTrash),
    warnings: unknown.map((key) => `${path}: unknown key ${key}`),
  };
}

/** A misspelt table, a misspelt key of the right table, or the right key under another table. */
const mayMeanTrash = (key: string): boolean => !key.includes('.') || /trash|days/i.test(key);

function readRates(table: Table): Rates {
  // TOML reads [prices.gpt-5.5] as a table "5" inside "gpt-5".
  const required = (key: string): number =>
    table.number(key, 0) ?? table.fail(key, 'is missing: if the model has a dot in its name, put that in quotes');
  return {
    input: required('input'),
    output: required('output'),
    cacheRead: table.number('cache_read', 0),
    cacheWrite: table.number('cache_write', 0),
    cacheWriteHour: table.number('cache_write_1h', 0),
  };
}

function readExtra(table: Table, base: string, home: string): Extra {
  const name = table.requiredText('name');
  if (!INSTANCE_NAME.test(name)) {
    table.fail('name', 'must be one word of letters, digits, ".", "_" or "-", other than "all" and "pid"');
  }
  const dir = table.requiredText('dir');
  // It would pass for a relative path, and the store for an absent one.
  if (/^(\$|~[^/])/.test(dir)) table.fail('dir', 'cannot begin with a variable or ~user: write ~/ or the full path');
  const env = table.table('env');
  return {
    name,
    handler: table.requiredText('handler'),
    dir: resolve(base, expandHome(dir, home)),
    env: Object.fromEntries(env.keys.map((key) => [key, expandHome(env.text(key) ?? '', home)])),
  };
}

function readHosts(tables: readonly Table[]): Host[] {
  const taken = new Set([THIS_MACHINE]);
  return tables.map((table) => {
    const name = table.requiredText('name');
    if (!INSTANCE_NAME.test(name) || taken.has(name))
      table.fail('name', `must be one word that no other host has, other than "all", "pid" and "${THIS_MACHINE}"`);
    taken.add(name);
    const ssh = table.text('ssh') ?? name;
    if (!/^[^\s-]\S*$/.test(ssh)) table.fail('ssh', 'must be a destination alone: put options in ~/.ssh/config');
    const seconds = table.number('timeout', 1);
    return { name, ssh, command: table.text('command')?.trim() || undefined, timeout: seconds && seconds * SECOND };
  });
}

async function readToml(path: string, required: boolean): Promise<Fields> {
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    if (isAbsent(error) && !required) return {};
    const cause = error instanceof TypeError ? 'not UTF-8 text: save it as UTF-8' : errorMessage(error);
    throw new UsageError(`${path}: ${isAbsent(error) ? 'no such configuration file' : cause}`);
  }
  const { parse, TomlError } = await import('smol-toml');
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the message quotes the file, which may hold keys.
    const cause = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    throw new UsageError(`${path}: line ${error.line}, column ${error.column}: ${cause}`);
  }
}
