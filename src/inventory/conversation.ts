// Finds a session's transcripts, and streams their events.

import { statSync } from 'node:fs';
import { type Instance, strictStoreOf } from '../config/instances.ts';
import { openBytes } from '../kit/bytes.ts';
import type { Reading, Store, Transcript } from '../kit/handler.ts';
import { LineFile } from '../kit/lines.ts';
import type { Deeds } from '../model/deeds.ts';
import { Failure } from '../model/errors.ts';
import type { Event } from '../model/event.ts';
import type { Session } from '../model/session.ts';
import { isStep, type Step } from '../model/steps.ts';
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

/** The start of a line at or before `offset`. */
export function lineStartBefore(path: string, offset: number): number {
  if (offset <= 0) return 0;
  const bytes = openBytes(path);
  try {
    const [line] = new LineFile({ ...bytes, size: Math.min(offset, bytes.size) }).tail(Infinity);
    return line?.offset ?? 0;
  } finally {
    bytes.close();
  }
}

/** A reading that starts at a line in the middle. The first line is read too, since it may say how to read the rest. */
export function readingFrom({ instance }: Row, transcript: Transcript, offset: number): Reading {
  const reading = newReading(transcript, true);
  if (offset === 0) return reading;
  const opening = { ...reading, until: 1 };
  Array.from(instance.handler.events?.(transcript, opening) ?? []);
  return { ...reading, offset, state: opening.state };
}

const TAIL_REACHES = [64, 512, 4096, 32_768].map((kib) => kib * 1024);

/** The steps at the end of a transcript. It reads further back until they are enough, or are 32 MiB. */
export function lastSteps(row: Row, transcript: Transcript, isEnough: (steps: readonly Step[]) => boolean): Step[] {
  const size = transcript.appendOnly ? Math.min(statSync(transcript.path).size, transcript.end ?? Infinity) : 0;
  let steps: Step[] = [];
  for (const reach of TAIL_REACHES) {
    const offset = lineStartBefore(transcript.path, size - reach);
    const events = row.instance.handler.events?.(transcript, readingFrom(row, transcript, offset)) ?? [];
    steps = Array.from(events).filter(isStep);
    if (offset === 0 || isEnough(steps)) break;
  }
  return steps;
}

/** The transcripts of a row's conversation. Throws where there can be none. */
export function requireLineage(row: Row): Transcript[] {
  const { instance, session } = row;
  if (!session) throw new Failure(`${labelOf(row)} has recorded no conversation yet`);
  if (!instance.handler.events) throw new Failure(`${instance.name} keeps no conversation that can be read`);
  return lineageOf(instance, session, strictStoreOf(instance));
}

/** The `lastSteps` of a row's own conversation, if it has one. */
export function latestSteps(row: Row, isEnough: (steps: readonly Step[]) => boolean): Step[] {
  if (!row.session || !row.instance.handler.events) return [];
  return requireLineage(row)
    .slice(-1)
    .flatMap((transcript) => lastSteps(row, transcript, isEnough));
}

export function* eventsOf(row: Row, transcripts: readonly Transcript[], outputs: boolean): Generator<Event> {
  for (const transcript of transcripts) {
    yield* row.instance.handler.events?.(transcript, newReading(transcript, outputs)) ?? [];
  }
}

/** Without the outputs of tools, except those that `deeds` is waiting for. It is told of each event. */
export function* eventsWithDeeds(row: Row, transcripts: readonly Transcript[], deeds: Deeds): Generator<Event> {
  for (const transcript of transcripts) {
    const reading = newReading(transcript, deeds.awaitsResult);
    for (const event of row.instance.handler.events?.(transcript, reading) ?? []) {
      deeds.note(event);
      reading.outputs = deeds.awaitsResult;
      yield event;
    }
  }
}
