import { basename } from 'node:path';
import {
  asNumber,
  asObject,
  asText,
  fileTranscript,
  type Store,
  type Transcript,
  withLines,
} from '../../src/kit/index.ts';
import { metaOf } from './records.ts';
import { type CodexSource, discover, rolloutIdOf } from './store.ts';

/** Every file of a thread, since turns that were rewound were billed too. */
export function transcripts({ files, path, stamp }: CodexSource, store: Store): Transcript[] {
  if (files.length === 1) return [{ key: basename(path), path, stamp, appendOnly: !path.endsWith('.zst') }];
  // While a file is being packed or unpacked, it is there twice.
  const distinct = files.filter((file) => !files.includes(file.replace(/\.zst$/, '')) || !file.endsWith('.zst'));
  return distinct.toReversed().flatMap((file) => fileTranscript(store, file));
}

/** A fork or a rewind copies nothing. Its history is the start of another file, and that file's history in turn. */
export function lineage({ path }: CodexSource, store: Store): Transcript[] {
  const found = fileTranscript(store, path);
  let rollouts: string[] | undefined;
  for (let [first] = found; first; [first] = found) {
    const base = asObject(withLines(first.path, metaOf)?.history_base);
    if (!asText(base.thread_id)) break;
    rollouts ??= discover(store, () => true).flatMap(({ files }) => files);
    const file = rollouts.find((rollout) => rolloutIdOf(rollout) === base.thread_id);
    const [earlier] = file && !found.some((known) => known.path === file) ? fileTranscript(store, file) : [];
    if (!earlier) break;
    found.unshift({ ...earlier, end: asNumber(base.end_byte_offset) });
  }
  return found;
}
