// The events that a reader of a conversation sees, and how they are made fit to show.
import type { Event, Message, ToolCall, ToolResult } from './event.ts';
import { cleanText } from './text.ts';

export type Step = Message | ToolCall | ToolResult | (Event & { type: 'compaction' | 'rewind' });

const STEPS: ReadonlySet<Event['type']> = new Set(['prompt', 'reply', 'tool', 'result', 'compaction', 'rewind']);

export function isMessage(event: Event): event is Message {
  return event.type === 'prompt' || event.type === 'reply';
}

export function isStep(event: Event): event is Step {
  return STEPS.has(event.type);
}

export function cleanStep<S extends Step>(step: S): S {
  if ('text' in step) return { ...step, text: cleanText(step.text) };
  if (step.type !== 'tool') return step;
  return {
    ...step,
    name: cleanText(step.name),
    subject: step.subject && cleanText(step.subject),
    paths: step.paths?.map(cleanText),
    // They are bulky and seldom shown, so `diffOf` cleans them.
    edits: undefined,
  };
}

/** What a tool call was about. */
export function subjectOf({ subject, paths }: ToolCall): string | undefined {
  return subject ?? (paths?.join(', ') || undefined);
}
