// Reads config.toml, and fills in the defaults.

import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { errorMessage, isAbsent, UsageError } from '../model/errors.ts';
import { expandHome } from '../model/paths.ts';
import { SECOND } from '../model/time.ts';
import type { SortOrder } from '../model/view.ts';
import type { Places } from './places.ts';

export * from './values.ts';

export interface Extra {
  name: string;
  handler: string;
  dir: string;
  env: Record<string, string>;
}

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

export interface Config {
  path: string;
  ui: { sort: SortOrder; date: string; delay: number };
  trashDays: number;
  /** True when an unknown key may have been meant to set those days. */
  trashInDoubt: boolean;
  handoffBudget: number;
  /** By model. */
  prices: ReadonlyMap<string, Rates>;
  /** Where `usage --update-prices` asks, if not at the price package's own address. */
  pricesUrl: string | undefined;
  extras: Extra[];
  hosts: Host[];
  /** Instances that are turned on or off by name. */
  agents: ReadonlyMap<string, boolean>;
  warnings: string[];
}

export async function loadConfig({ config, home }: Places, chosenPath: string | undefined): Promise<Config> {
  const path = chosenPath === undefined ? `${config}/config.toml` : resolve(expandHome(chosenPath, home));
  const content = readContent(path, chosenPath !== undefined);
  const file = content === null ? null : (await import('./schema.ts')).parseSettings(path, content);
  const { ui, trash, handoff, usage, prices = {}, extra = [], host = [], agents = {} } = file?.settings ?? {};
  const unknownKeys = file?.unknownKeys ?? [];
  return {
    path,
    ui: { sort: ui?.sort ?? 'date', date: ui?.date || '%Y-%m-%d %H:%M', delay: ui?.delay ?? 2 },
    // TOML has "inf", and the JSON of an entry has not.
    trashDays: Math.min(trash?.days ?? 30, Number.MAX_SAFE_INTEGER),
    trashInDoubt: unknownKeys.some(mayMeanTrash),
    handoffBudget: Math.floor(handoff?.budget ?? 40_000),
    prices: new Map(
      Object.entries(prices).map(([model, { input, output, cache_read, cache_write, cache_write_1h }]) => [
        model,
        { input, output, cacheRead: cache_read, cacheWrite: cache_write, cacheWriteHour: cache_write_1h },
      ]),
    ),
    pricesUrl: usage?.prices_url,
    extras: extra.map(({ name, handler, dir, env = {} }) => ({
      name,
      handler,
      dir: resolve(dirname(path), expandHome(dir, home)),
      env: Object.fromEntries(Object.entries(env).map(([key, value]) => [key, expandHome(value, home)])),
    })),
    hosts: host.map(({ name, ssh = name, command, timeout }) => ({
      name,
      ssh,
      command: command?.trim() || undefined,
      timeout: timeout && timeout * SECOND,
    })),
    agents: new Map(Object.entries(agents)),
    warnings: unknownKeys.map((key) => `${path}: unknown key ${key}`),
  };
}

/** A misspelt table, a misspelt key of the right table, or the right key under another table. */
const mayMeanTrash = (key: string): boolean => !key.includes('.') || /trash|days/i.test(key);

/** Null where there is no file, and none is needed. */
function readContent(path: string, required: boolean): string | null {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    if (isAbsent(error) && !required) return null;
    const cause = error instanceof TypeError ? 'not UTF-8 text: save it as UTF-8' : errorMessage(error);
    throw new UsageError(`${path}: ${isAbsent(error) ? 'no such configuration file' : cause}`);
  }
}
