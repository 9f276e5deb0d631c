// What a running session has done lately, from the tail of its conversation.

import { statSync } from 'node:fs';
import { lineStartBefore, newReading, readingFrom, requireLineage } from '../inventory/conversation.ts';
import type { Row } from '../inventory/row.ts';
import type { Reading, Transcript } from '../kit/handler.ts';
import type { Activity, Event, ToolCall } from '../model/event.ts';
import { isMessage } from '../model/steps.ts';
import { MINUTE } from '../model/time.ts';

export interface Recent {
  /** Messages and tool calls in each of the last ten spans of two minutes, oldest first. */
  counts: number[];
  /** What the last tool call that has no result is doing. */
  doing: Activity | null;
}

const PARTS = 10;
const PART = 2 * MINUTE;
const TAIL_BYTES = 256 * 1024;
/** A conversation that can only be read whole gets no more than this share of the time. */
const WHOLE_READING_SHARE = 0.01;

/** Follows one session. After the first look, it reads only what has been added. */
export class ActivityTracker {
  private last: { transcript: Transcript; reading: Reading } | undefined;
  private stamp: string | undefined;
  private restsUntil = 0;
  private times: number[] = [];
  private unanswered: Pick<ToolCall, 'call' | 'activity'>[] = [];

  take(row: Row, now: number): Recent {
    try {
      if (row.session?.source.stamp !== this.stamp && now >= this.restsUntil) this.catchUp(row, now);
    } catch {
      // A conversation that cannot be read shows no activity. `show` says what is wrong with it.
      this.last = undefined;
      this.unanswered = [];
    }
    // The spans keep to the clock, so that the bars do not shift at every look.
    const partOf = (time: number): number => Math.floor(time / PART) - Math.floor(now / PART) + PARTS - 1;
    this.times = this.times.filter((time) => partOf(time) >= 0);
    return {
      counts: Array.from({ length: PARTS }, (_, part) => this.times.filter((time) => partOf(time) === part).length),
      doing: this.unanswered.at(-1)?.activity ?? null,
    };
  }

  private catchUp(row: Row, now: number): void {
    this.stamp = row.session?.source.stamp;
    const started = performance.now();
    const transcript = requireLineage(row).at(-1);
    if (!transcript) return;
    const reading = this.readingOf(row, transcript);
    if (reading !== this.last?.reading) [this.times, this.unanswered] = [[], []];
    this.last = { transcript, reading };
    for (const event of row.instance.handler.events?.(transcript, reading) ?? []) this.note(event);
    if (!transcript.appendOnly) this.restsUntil = now + (performance.now() - started) / WHOLE_READING_SHARE;
  }

  private readingOf(row: Row, transcript: Transcript): Reading {
    if (!transcript.appendOnly) return newReading(transcript, true);
    const { size } = statSync(transcript.path);
    const known = this.last?.transcript.path === transcript.path ? this.last.reading : undefined;
    if (known && known.offset <= size && size - known.offset <= TAIL_BYTES) return known;
    return readingFrom(row, transcript, lineStartBefore(transcript.path, size - TAIL_BYTES));
  }

  private note(event: Event): void {
    if (event.time && (isMessage(event) || event.type === 'tool')) this.times.push(event.time);
    if (event.type === 'tool') this.unanswered.push({ call: event.call, activity: event.activity });
    else if (event.type === 'result') this.unanswered = this.unanswered.filter(({ call }) => call !== event.call);
    // A call that was interrupted never gets a result.
    else if (event.type === 'prompt' || event.type === 'rewind') this.unanswered = [];
  }
}
