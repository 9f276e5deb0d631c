// Reads any part of a conversation without what comes before it, so that size costs neither time nor memory.

import { statSync } from 'node:fs';
import { lineStartBefore, readingFrom, requireLineage } from '../inventory/conversation.ts';
import type { Row } from '../inventory/row.ts';
import type { Transcript } from '../kit/handler.ts';
import { sum } from '../model/collections.ts';
import { isStep, type Step } from '../model/steps.ts';

const STRETCH_BYTES = 64 * 1024;

/** Bytes, counted through all the transcripts of a conversation, which has `total` of them. */
export interface Span {
  from: number;
  to: number;
  total: number;
}

export type Direction = 'earlier' | 'later';

/** A transcript that can only be read whole counts as one byte. */
function sizeOf({ appendOnly, path, end = Infinity }: Transcript): number {
  return appendOnly ? Math.min(statSync(path).size, end) : 1;
}

export class TranscriptPages {
  private readonly parts: { transcript: Transcript; start: number; size: number }[] = [];
  readonly total: number;

  constructor(private readonly row: Row) {
    for (const transcript of requireLineage(row)) {
      this.parts.push({ transcript, start: sum(this.parts, ({ size }) => size), size: sizeOf(transcript) });
    }
    this.total = sum(this.parts, ({ size }) => size);
  }

  /** The stretch that ends or begins at `edge`, which is 0, the total, or an end of another stretch. */
  beside(edge: number, direction: Direction): (Span & { steps: Step[] }) | null {
    const byte = direction === 'later' ? edge : edge - 1;
    const part = this.parts.find(({ start, size }) => start <= byte && byte < start + size);
    if (!part) return null;
    const { transcript, start, size } = part;
    const offset = edge - start;
    const [from, until] =
      direction === 'later'
        ? [offset, Math.min(size, offset + STRETCH_BYTES)]
        : [lineStartBefore(transcript.path, offset - STRETCH_BYTES), offset];
    const reading = readingFrom(this.row, transcript, from);
    if (transcript.appendOnly) reading.until = until;
    const steps = Array.from(this.row.instance.handler.events?.(transcript, reading) ?? []).filter(isStep);
    const to = direction === 'later' ? Math.min(size, Math.max(until, reading.offset)) : until;
    return { from: start + from, to: start + to, total: this.total, steps };
  }
}
