// What one pass over a conversation tells about it.

import { strictStoreOf } from '../config/instances.ts';
import { eventsOf, eventsWithDeeds, requireLineage, transcriptsOf } from '../inventory/conversation.ts';
import type { Row } from '../inventory/row.ts';
import { groupBy } from '../model/collections.ts';
import { Deeds } from '../model/deeds.ts';
import type { Event, Facts, Message, ToolCall } from '../model/event.ts';
import { cleanStep, isMessage } from '../model/steps.ts';
import { toTitle } from '../model/text.ts';

export interface Subagent {
  id: string;
  title: string | null;
}

export interface Detail {
  facts: Facts;
  /** Null where the messages are kept elsewhere. */
  prompts: number | null;
  replies: number | null;
  /** False where the format does not record tokens, as far as this conversation shows. */
  isMetered: boolean;
  /** How many steps fell in each equal part of the time from its first to its last. */
  activity: { from: number; to: number; counts: number[] } | null;
  lastFileWritten: string | null;
  lastMessages: Message[];
  lastTools: ToolCall[];
  subagents: Subagent[];
}

const LAST_MESSAGES = 5;
const LAST_TOOLS = 20;
const ACTIVITY_PARTS = 40;
/** Enough to fill the last messages again after all but the deepest rewind. */
const MESSAGES_KEPT = 100;

class Tally {
  readonly facts: Facts = {};
  /** For each prompt that stands, how many replies came before it. */
  readonly turns: number[] = [];
  readonly messages: Message[] = [];
  readonly tools: ToolCall[] = [];
  readonly times: number[] = [];
  replies = 0;
  hasUsage = false;

  note(event: Event): void {
    if (event.type === 'facts') addFacts(this.facts, event.facts);
    else if (event.type === 'usage') this.hasUsage = true;
    else if (event.type === 'rewind') this.rewind(event.prompts);
    else if (event.type === 'tool') keepLast(this.tools, event, LAST_TOOLS);
    else if (event.type === 'prompt') this.turns.push(this.replies);
    else if (event.type === 'reply') this.replies++;
    if (isMessage(event)) keepLast(this.messages, event, MESSAGES_KEPT);
    if (event.time && (isMessage(event) || event.type === 'tool')) this.times.push(event.time);
  }

  private rewind(prompts: number): void {
    const withdrawn = this.turns.splice(Math.max(0, this.turns.length - prompts));
    const repliesLeft = withdrawn[0] ?? this.replies;
    this.messages.length = Math.max(0, this.messages.length - withdrawn.length - (this.replies - repliesLeft));
    this.replies = repliesLeft;
  }
}

function keepLast<T>(items: T[], item: T, count: number): void {
  if (items.push(item) > count) items.shift();
}

function addFacts(facts: Facts, newer: Facts): void {
  Object.assign(facts, Object.fromEntries(Object.entries(newer).filter(([, value]) => value !== undefined)));
}

/** Null for a row whose conversation cannot be read: one that has none yet, or an agent that keeps none. */
export async function readDetail(row: Row): Promise<Detail | null> {
  const { instance, session } = row;
  if (!session || !instance.handler.events) return null;
  const tally = new Tally();
  const deeds = new Deeds(row.cwd);
  const lineage = requireLineage(row);
  const hasMessages = !lineage.some(({ lacks }) => lacks);
  for (const event of eventsWithDeeds(row, lineage, deeds)) tally.note(event);
  addFacts(tally.facts, (await instance.handler.outsideFacts?.(session, strictStoreOf(instance))) ?? {});
  const isUnanswered = tally.turns.length > 0 && tally.replies + tally.tools.length === 0;
  return {
    facts: tally.facts,
    prompts: hasMessages ? tally.turns.length : null,
    replies: hasMessages ? tally.replies : null,
    isMetered: tally.hasUsage || isUnanswered,
    activity: spread(tally.times, ACTIVITY_PARTS),
    lastFileWritten: deeds.paths.at(-1) ?? null,
    lastMessages: tally.messages.slice(-LAST_MESSAGES).map(cleanStep),
    lastTools: tally.tools.map(cleanStep),
    subagents: subagentsOf(row),
  };
}

function spread(times: readonly number[], parts: number): Detail['activity'] {
  if (times.length === 0) return null;
  const [from, to] = [times.reduce((a, b) => Math.min(a, b)), times.reduce((a, b) => Math.max(a, b))];
  const counts = new Array<number>(parts).fill(0);
  for (const time of times) {
    const part = Math.floor(((time - from) / (to - from + 1)) * parts);
    counts[part] = (counts[part] ?? 0) + 1;
  }
  return { from, to, counts };
}

function subagentsOf(row: Row): Subagent[] {
  const { instance, session } = row;
  const delegated = session
    ? transcriptsOf(instance, session, strictStoreOf(instance)).filter(({ subagent }) => subagent)
    : [];
  return Array.from(
    groupBy(delegated, ({ subagent = '' }) => subagent),
    ([id, transcripts]) => {
      const title = session?.subagents.find((subagent) => subagent.id === id)?.title;
      for (const event of title ? [] : eventsOf(row, transcripts, false)) {
        if (event.type === 'prompt') return { id, title: toTitle(event.text) ?? null };
      }
      return { id, title: title ?? null };
    },
  );
}
