// Finds a session's transcripts, and streams their events.

import { type Instance, strictStoreOf } from '../config/instances.ts';
import type { Reading, Store, Transcript } from '../kit/handler.ts';
import { Failure } from '../model/errors.ts';
import type { Event, ToolCall } from '../model/event.ts';
import { absoluteIn } from '../model/paths.ts';
import type { Session } from '../model/session.ts';
import { cleanText } from '../model/text.ts';
import { labelOf, type Row } from './row.ts';

function ownTranscripts({ handler }: Instance, { source }: Session, store: Store): Transcript[] {
  if (!handler.events) return [];
  return handler.transcripts?.(source, store) ?? [{ key: '', path: source.path, stamp: source.stamp }];
}

/** All that a session has recorded, its sub-agents' work included. */
export function transcriptsOf(instance: Instance, session: Session, store: Store): Transcript[] {
  const own = ownTranscripts(instance, session, store);
  if (session.subagents.length === 0) return own;
  const delegated = session.subagents.flatMap((subagent) =>
    ownTranscripts(instance, subagent, store).map((transcript) => ({
      ...transcript,
      key: `${subagent.id}/${transcript.key}`,
      subagent: transcript.subagent ?? subagent.id,
    })),
  );
  return [...own, ...delegated];
}

/** What makes up the conversation with the user, in order. */
export function lineageOf(instance: Instance, session: Session, store: Store): Transcript[] {
  const lineage = instance.handler.lineage?.(session.source, store);
  return lineage ?? ownTranscripts(instance, session, store).filter(({ subagent, aside }) => !subagent && !aside);
}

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
