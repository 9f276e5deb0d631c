import { lstatSync, readdirSync } from 'node:fs';
import fc from 'fast-check';
import { FIXTURES } from './agents/index.ts';

export const NAMES = Object.keys(FIXTURES).sort();
export const AT = Date.UTC(2026, 2, 2, 9, 5);

/** AGENTPS_FUZZ=50 makes each property run fifty times as often, from a new seed. */
export const FUZZ = Number(process.env.AGENTPS_FUZZ ?? 0);
export const holds = (property, runs) =>
  fc.assert(property, { numRuns: runs * (FUZZ || 1), endOnFailure: true, ...(FUZZ ? {} : { seed: 20260304 }) });

/** A session of each handler, in a directory of its own under `folder`. */
export const oneOfEach = (machine, folder, options) =>
  NAMES.map((name) => ({ name, ...FIXTURES[name](machine, { cwd: `${folder}/${name}`, at: AT, ...options }) }));

export const filesUnder = (directory) =>
  readdirSync(directory, { recursive: true })
    .map((name) => `${directory}/${name}`)
    .filter((path) => lstatSync(path).isFile())
    .sort();

export const sorted = (items, key) => items.map((item) => item[key]).sort();
export const isDatabase = (path) => /\.(db|vscdb|sqlite)$/.test(path);
