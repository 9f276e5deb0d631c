import type { Store, Transcript } from '../kit/handler.ts';
import type { Session } from '../model/session.ts';
import type { Instance } from './instances.ts';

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
