// What AGENTPS_DEBUG=1 prints on standard error: the cost of each store, and stack traces that point into the source.

import type { SourceMap } from 'node:module';
import { readText } from '../kit/files.ts';
import { lazy } from '../model/collections.ts';
import { cleanText, printable } from '../model/text.ts';
import { SECOND } from '../model/time.ts';

const isOn = (): boolean => !['', '0', undefined].includes(process.env.AGENTPS_DEBUG);

/** `began` is from `process.uptime()`. `performance` would load nine of Node's modules in every command. */
export function debugCost(work: string, began: number): void {
  const ms = (process.uptime() - began) * SECOND;
  if (isOn()) console.error(printable(`agentps: debug: ${work}: ${ms.toFixed(1)} ms`));
}

export function debugError(error: unknown): void {
  if (!isOn() || !(error instanceof Error)) return;
  const stack = error.stack?.replace(/agentps\.js:(\d+):(\d+)/g, inSource) ?? error.message;
  console.error(cleanText(stack));
}

/** Node applies source maps to modules only, and the bundle runs as a script. */
const sourceMap = lazy((): SourceMap => {
  const modules: typeof import('node:module') = require('node:module');
  return new modules.SourceMap(JSON.parse(readText(`${__dirname}/agentps.js.map`)));
});

function inSource(place: string, line: string, column: string): string {
  const entry = sourceMap().findEntry(Number(line) - 1, Number(column) - 1);
  if (!('originalSource' in entry)) return place;
  return `${entry.originalSource.replace('../', '')}:${entry.originalLine + 1}:${entry.originalColumn + 1}`;
}
