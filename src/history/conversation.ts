import { resolve } from 'node:path';
import { labelOf, type Row } from '../inventory/row.ts';
import { strictStoreOf } from '../inventory/store.ts';
import { lineageOf } from '../inventory/transcripts.ts';
import type { Reading, Transcript } from '../kit/handler.ts';
import { Failure } from '../model/errors.ts';
import type { Event, Message, ToolCall, ToolResult } from '../model/event.ts';
import { redact } from '../model/redact.ts';
import { printableLines } from '../model/text.ts';

/** The events that a reader of the conversation sees. */
export type Step = Message | ToolCall | ToolResult | (Event & { type: 'compaction' | 'rewind' });

export function newReading(transcript: Transcript, outputs: boolean): Reading {
  return { offset: 0, until: transcript.end ?? Infinity, state: {}, outputs };
}

/** The transcripts of a row's conversation. Throws where there can be none. */
export function requireLineage(row: Row): Transcript[] {
  const { instance, session } = row;
  if (!session) throw new Failure(`${labelOf(row)} has recorded no conversation yet`);
  if (!instance.handler.events) throw new Failure(`${instance.name} keeps no conversation that can be read`);
  return lineageOf(instance, session, strictStoreOf(instance));
}

export function* eventsOf(row: Row, transcripts: readonly Transcript[], outputs: boolean): Generator<Event> {
  for (const transcript of transcripts) {
    yield* row.instance.handler.events?.(transcript, newReading(transcript, outputs)) ?? [];
  }
}

export function isMessage(event: Event): event is Message {
  return event.type === 'prompt' || event.type === 'reply';
}

export function isStep(event: Event): event is Step {
  return event.type !== 'usage' && event.type !== 'facts' && event.type !== 'limits';
}

/** Text that can be shown or handed on. Controls go first, since one could hide a secret from the patterns. */
export function cleanText(text: string): string {
  return redact(printableLines(text));
}

export function cleanStep<S extends Step>(step: S): S {
  if ('text' in step) return { ...step, text: cleanText(step.text) };
  if (step.type !== 'tool') return step;
  return {
    ...step,
    name: cleanText(step.name),
    subject: step.subject && cleanText(step.subject),
    paths: step.paths?.map(cleanText),
  };
}

/** What a tool call was about. */
export function subjectOf({ subject, paths }: ToolCall): string | undefined {
  return subject ?? (paths?.join(', ') || undefined);
}

/** The files that a conversation wrote, in the order of their last writing. A write that failed is none. */
export class WrittenFiles {
  private readonly writes: Pick<ToolCall, 'call' | 'paths'>[] = [];

  constructor(private readonly cwd: string | null) {}

  note(event: Event): void {
    if (event.type === 'tool' && event.activity === 'writing')
      this.writes.push({ call: event.call, paths: event.paths });
    if (event.type !== 'result' || !event.failed || event.call === undefined) return;
    const at = this.writes.findLastIndex(({ call }) => call === event.call);
    if (at >= 0) this.writes.splice(at, 1);
  }

  get paths(): string[] {
    const all = this.writes.flatMap(({ paths = [] }) => paths.map((path) => cleanText(absoluteIn(this.cwd, path))));
    return [...new Set(all.reverse())].reverse();
  }
}

export function absoluteIn(cwd: string | null, path: string): string {
  return cwd ? resolve(cwd, path) : path;
}
