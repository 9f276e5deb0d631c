// Follows a conversation's prompts from record to record: those that waited in the queue, and those that were rewound.
// Its notes outlast a reading and are stored, so they hold ids and offsets, and never text.

import type { Event, Fields, Reading } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asText } from '../../src/kit/index.ts';
import { hasResult, isLocalCommand, typedPrompt, typedText, wordsAtApproval } from './prompts.ts';

/** Stands for the parent of a conversation's first record. */
const ROOT = 'root';
const MOST_KEPT = 4;

interface Notes {
  /** For each prompt that stands, the records that a rewind to before it would go on from. */
  forks: string[][];
  /** The last reply or prompt, and the records since. */
  recent: string[];
  /** Whether any record has named its parent. */
  isChained?: true;
  /** The offsets of the records that put what is waiting into the queue. */
  queued: number[];
  /** The same, for the prompts that have just left it for the running turn. */
  taken: number[];
}

export class Turns {
  private readonly notes: Notes;

  constructor(
    private readonly path: string,
    { state }: Reading,
  ) {
    state.turns ??= { forks: [], recent: [], queued: [], taken: [] } satisfies Notes;
    this.notes = state.turns as Notes;
  }

  /** The prompt in a record, after the rewind that it shows. */
  eventsOf(record: Fields, time: number | undefined, offset: number): Event[] {
    if (record.type === 'queue-operation') return this.prompt(this.followQueue(record, offset), time);
    if (record.type === 'attachment') return this.prompt(this.unlessTaken(typedPrompt(record)), time);
    const [{ notes }, id, parent] = [this, asText(record.uuid), asText(record.parentUuid)];
    if (!id) return this.prompt(typedPrompt(record) ?? wordsAtApproval(record), time);
    if (parent) notes.isChained = true;
    if (record.type === 'assistant') {
      [notes.recent, notes.taken] = [[id], []];
      return [];
    }
    if (hasResult(asObject(record.message).content)) return this.prompt(wordsAtApproval(record), time);

    const text = typedPrompt(record);
    const from = parent ?? (text && record.parentUuid === null ? ROOT : undefined);
    const rewind = this.rewindTo(mayFollowRewind(record) ? from : compactedAfter(record), time);
    const prompt = this.prompt(text, time, from ? kit.unique([...notes.recent, from]) : []);
    notes.recent = text ? [id] : [...notes.recent, id].slice(-MOST_KEPT);
    return [...rewind, ...prompt];
  }

  private prompt(text: string | undefined, time: number | undefined, forks: string[] = []): Event[] {
    const events = kit.message('prompt', time, text);
    if (events.length > 0) this.notes.forks.push(forks);
    return events;
  }

  /** A rewind leaves no record. The next message only goes on from where an earlier prompt did. */
  private rewindTo(parent: string | undefined, time: number | undefined): Event[] {
    const { notes } = this;
    const at = parent && notes.isChained ? notes.forks.findLastIndex((forks) => forks.includes(parent)) : -1;
    if (at < 0) return [];
    const withdrawn = notes.forks.splice(at);
    notes.recent = withdrawn[0] ?? [];
    return [{ type: 'rewind', time, prompts: withdrawn.length }];
  }

  /**
   * Up to early 2026, a prompt that joined a running turn was recorded only as entering the queue and being removed.
   * Versions that give a reason for a removal record the prompt itself too.
   */
  private followQueue({ operation, content, reason }: Fields, offset: number): string | undefined {
    const { queued, taken } = this.notes;
    // A first prompt never waits, and a reading that starts in the middle would not see it leave.
    if (operation === 'enqueue' && offset > 0) queued.push(offset);
    else if (operation === 'dequeue') queued.shift();
    else if (operation === 'popAll') queued.length = 0;
    if (operation !== 'remove') return undefined;

    // A slash command waits for the turn to end.
    const isRemoved = (text: string | undefined): boolean =>
      content === undefined ? text?.startsWith('/') === false : text === typedText(content);
    const entry = this.takeOut(queued, isRemoved) ?? (content === undefined ? queued.shift() : undefined);
    if (entry === undefined || reason !== undefined) return undefined;
    taken.push(entry);
    return this.textAt(entry);
  }

  /** Some versions record a queued prompt in both ways, in either order. */
  private unlessTaken(prompt: string | undefined): string | undefined {
    const isSame = (text: string | undefined): boolean => text === prompt;
    if (!prompt || this.takeOut(this.notes.taken, isSame) !== undefined) return undefined;
    this.takeOut(this.notes.queued, isSame);
    return prompt;
  }

  private takeOut(offsets: number[], fits: (text: string | undefined) => boolean): number | undefined {
    const at = offsets.findIndex((offset) => fits(this.textAt(offset)));
    return at < 0 ? undefined : offsets.splice(at, 1)[0];
  }

  private textAt(offset: number): string | undefined {
    return kit.withLines(this.path, (file) =>
      kit.findRecord(file.head(offset + 1, offset), '{', ({ content }) => typedText(content)),
    );
  }
}

/** In 1.0, every local command names the same early record as its parent. The note before it has the right one. */
function mayFollowRewind(record: Fields): boolean {
  if (record.type !== 'user') return record.subtype === 'local_command';
  return !record.isCompactSummary && !isLocalCommand(record);
}

/** The last record that /compact took in, where it took the whole conversation. */
function compactedAfter({ compactMetadata, logicalParentUuid }: Fields): string | undefined {
  const { trigger, messagesSummarized } = asObject(compactMetadata);
  return trigger === 'manual' && messagesSummarized === undefined ? asText(logicalParentUuid) : undefined;
}
