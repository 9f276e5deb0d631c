// Five-hour blocks, in which subscriptions count their use. Each agent has its own.

import strftime from 'strftime';
import { groupBy } from '../model/collections.ts';
import { countTokens, type Total } from '../model/event.ts';
import { HOUR, MINUTE } from '../model/time.ts';
import type { Spending } from './spending.ts';

const LENGTH = 5 * HOUR;

export interface Block {
  /** Its start, in local time. */
  name: string;
  start: number;
  end: number;
  firstRequest: number;
}

/** How fast a block has been used since its first request. */
export interface Pace {
  tokensPerMinute: number | null;
  costPerHour: number | null;
  /** What it will have cost at its end, at that pace. */
  projectedCost: number | null;
}

function blockFrom(firstRequest: number): Block {
  const start = Math.floor(firstRequest / HOUR) * HOUR;
  return { name: strftime('%F %R', new Date(start)), start, end: start + LENGTH, firstRequest };
}

/** A block begins on the hour before the first request that no earlier block holds. */
export function blockFinder(all: readonly Spending[]): (spending: Spending) => Block {
  const byHour = new Map<string, Block>();
  const hourOf = (agent: string, time: number): string => `${agent} ${Math.floor(time / HOUR)}`;
  for (const [agent, own] of groupBy(all, ({ row }) => row.instance.name)) {
    let block: Block | undefined;
    for (const { time } of own.sort((a, b) => a.time - b.time)) {
      if (!block || time >= block.end) block = blockFrom(time);
      byHour.set(hourOf(agent, time), block);
    }
  }
  return ({ row, time }) => byHour.get(hourOf(row.instance.name, time)) ?? blockFrom(time);
}

/** Null for a block that is over. */
export function paceOf({ firstRequest, start, end }: Block, { tokens, cost }: Total, now: number): Pace | null {
  if (now < start || now >= end) return null;
  const elapsed = Math.max(MINUTE, now - firstRequest);
  return {
    tokensPerMinute: tokens && Math.round((countTokens(tokens) * MINUTE) / elapsed),
    costPerHour: cost === null ? null : (cost * HOUR) / elapsed,
    projectedCost: cost === null ? null : cost + (cost * (end - now)) / elapsed,
  };
}
