// What a conversation has done to the user's files: its writes and its commits. A call counts once its result is known.

import { type Commit, type CommitMessages, commitsIn, messagesIn } from './commits.ts';
import type { Event, ToolCall } from './event.ts';
import { absoluteIn } from './paths.ts';
import { cleanText } from './text.ts';

export interface Deed {
  /** How many prompts came before it. */
  turn: number;
  /** Of the call, and of its result. */
  began: number | null;
  time: number | null;
  paths: string[];
  commits: Commit[];
}

/** A call that would do something. It is plain data, so that a later reading can go on with it. */
export interface Intent extends Pick<Deed, 'turn' | 'began' | 'paths'> {
  call: string;
  messages: CommitMessages;
}

/** A call that was interrupted never gets a result. */
const MOST_PENDING = 200;
/** A prompt may be queued between a call and its result, but no call outlasts several. */
const TURNS_AWAITED = 3;

export class Deeds {
  readonly done: Deed[] = [];

  constructor(
    private readonly cwd: string | null,
    public turn = 0,
    public pending: Intent[] = [],
  ) {}

  /** While this holds, the outputs of tools are needed. They are the bulk of a transcript, and slow to read. */
  get awaitsResult(): boolean {
    return this.pending.length > 0;
  }

  /** The files written, in the order of their last writing. */
  get paths(): string[] {
    return [...new Set(this.done.flatMap(({ paths }) => paths).reverse())].reverse();
  }

  note(event: Event): void {
    if (event.type === 'tool') this.noteCall(event);
    else if (event.type === 'prompt') {
      this.turn++;
      if (this.awaitsResult) this.pending = this.pending.filter(({ turn }) => this.turn - turn < TURNS_AWAITED);
    } else if (event.type === 'result' && this.awaitsResult) {
      const intent = this.take(event.call);
      if (intent) this.finish(intent, event.time ?? intent.began, event.text, event.failed);
    }
  }

  private take(call: string | undefined): Intent | undefined {
    const at = this.pending.findIndex((intent) => intent.call === call);
    return at < 0 ? undefined : this.pending.splice(at, 1)[0];
  }

  private noteCall({ call = '', time = undefined, activity, subject = '', paths = [] }: ToolCall): void {
    const written = activity === 'writing' ? paths.map((path) => cleanText(absoluteIn(this.cwd, path))) : [];
    const messages = activity === 'running' ? messagesIn(subject).map((text) => text && cleanText(text)) : [];
    if (written.length + messages.length === 0) return;
    // An agent may record a call again as it proceeds.
    const all = [...new Set([...(this.take(call)?.paths ?? []), ...written])];
    const intent = { call, turn: this.turn, began: time ?? null, paths: all, messages };
    if (call === '') this.finish(intent, intent.began, '', false);
    else if (this.pending.push(intent) > MOST_PENDING) this.pending.shift();
  }

  private finish({ turn, began, paths, messages }: Intent, time: number | null, output: string, failed: boolean): void {
    const commits = messages.length > 0 ? commitsIn(messages, cleanText(output), failed) : [];
    const written = failed ? [] : paths;
    if (written.length + commits.length > 0) this.done.push({ turn, began, time, paths: written, commits });
  }
}
