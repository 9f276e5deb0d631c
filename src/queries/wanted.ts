// Which transcripts an inventory's rows have, and the key and the stamp of each in the index.

import { type Instance, storeOf } from '../config/instances.ts';
import { transcriptsOf } from '../inventory/conversation.ts';
import type { Row } from '../inventory/row.ts';
import type { Store } from '../kit/handler.ts';
import type { Problem } from '../model/errors.ts';
import { lastingId } from '../model/session.ts';
import type { WantedTranscript } from '../storage/index/build.ts';

export type RowTranscript = WantedTranscript & { row: Row };
export type Wanted = ReadonlyMap<string, RowTranscript>;

/** How the keys of a store's transcripts begin. */
export const storeKey = (handler: string, dir: string): string => `${handler}\n${dir}\n`;
export const storeKeyOf = ({ handler, dir }: Instance): string => storeKey(handler.name, dir);
export const storeKeyIn = (key: string): string => `${key.split('\n', 2).join('\n')}\n`;
export const handlerIn = (key: string): string => key.slice(0, key.indexOf('\n'));
export const directoryIn = (key: string): string => key.split('\n')[1] ?? '';

export function wantedBy(rows: readonly Row[], instances: readonly Instance[], problems: Problem[]): Wanted {
  const stores = new Map<Instance, { store: Store; prefix: string }>(
    instances.map((instance) => [instance, { store: storeOf(instance, problems), prefix: storeKeyOf(instance) }]),
  );
  const wanted = new Map<string, RowTranscript>();
  for (const row of rows) {
    const { session, instance } = row;
    const place = stores.get(instance);
    if (!session || !place) continue;
    try {
      for (const transcript of transcriptsOf(instance, session, place.store)) {
        const key = `${place.prefix}${lastingId(session.id, row.birth)}\n${transcript.key}`;
        const { eventsVersion } = instance.handler;
        const stamp = eventsVersion ? `${transcript.stamp} v${eventsVersion}` : transcript.stamp;
        wanted.set(key, { key, row, transcript: eventsVersion ? { ...transcript, stamp } : transcript });
      }
    } catch (error) {
      place.store.unreadable(session.source.path, error);
    }
  }
  return wanted;
}
