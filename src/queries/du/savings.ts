// What prune and compact would free, without planning either.

import { strictStoreOf } from '../../config/instances.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { checkClosed, checkUnpinned } from '../../inventory/protection.ts';
import { isListed } from '../../inventory/row.ts';
import { parseVersion } from '../../kit/arguments.ts';
import { openPlainBytes } from '../../kit/bytes.ts';
import { withLines } from '../../kit/lines.ts';
import type { RecordEdit } from '../../kit/rewrite.ts';
import { groupBy, sum } from '../../model/collections.ts';
import { DAY } from '../../model/time.ts';
import { changesOf, type PlannedChange } from '../../storage/rewrite/changes.ts';
import { sizeAfter } from '../../storage/rewrite/produce.ts';
import { editRecord } from '../../storage/rewrite/splice.ts';
import type { SessionSize } from './measure.ts';

export const PRUNE_DAYS = 30;
/** `compact` passes over smaller sessions, unless it is told otherwise. */
export const USUAL_MIN_SIZE = 1024 * 1024;
/** For each instance, this much of this many sessions is read. */
const SAMPLE_BYTES = 512 * 1024;
/** A JSON document can only be read whole. */
const LARGEST_DOCUMENT = 4 * 1024 * 1024;
const SAMPLES = 4;

export interface Saving {
  sessions: number;
  bytes: number;
}

export type Savings = Record<'prune' | 'compact', Saving>;

export async function estimateSavings(sizes: readonly SessionSize[], inventory: Inventory): Promise<Savings> {
  const isFree = ({ row }: SessionSize): boolean => {
    try {
      checkClosed(row, false, inventory);
      checkUnpinned(row, inventory);
      return isListed(row);
    } catch {
      return false;
    }
  };
  const horizon = Date.now() - PRUNE_DAYS * DAY;
  const old = sizes.filter(({ row }) => row.instance.handler.owns && row.session.lastUsed < horizon).filter(isFree);
  const large = sizes
    .filter(({ row, fileBytes }) => row.instance.handler.compact && fileBytes > USUAL_MIN_SIZE)
    .filter(isFree);
  let compacted = 0;
  for (const own of groupBy(large, ({ row }) => row.instance).values()) {
    const samples = sampleOf(own);
    for (const [size, picks] of groupBy(samples, (size) => size)) {
      // A session that compact would refuse frees nothing.
      compacted += ((await shareSavedIn(size).catch(() => 0)) * bytesIn(own) * picks.length) / samples.length;
    }
  }
  return {
    prune: { sessions: old.length, bytes: bytesIn(old) },
    compact: { sessions: large.length, bytes: Math.round(compacted) },
  };
}

const bytesIn = (sizes: readonly SessionSize[]): number => sum(sizes, ({ fileBytes }) => fileBytes);

/** Evenly spaced over the bytes, so that a large session counts for more. */
function sampleOf(sizes: readonly SessionSize[]): SessionSize[] {
  const stride = bytesIn(sizes) / SAMPLES;
  const samples: SessionSize[] = [];
  let passed = 0;
  for (const size of sizes) {
    passed += size.fileBytes;
    while (samples.length < SAMPLES && (samples.length + 0.5) * stride <= passed) samples.push(size);
  }
  return samples;
}

/** The start of its largest file stands for all that would change. */
async function shareSavedIn({ row, fileBytes }: SessionSize): Promise<number> {
  const { handler } = row.instance;
  // No agent is started for an estimate, so this supposes the version that the handler was written for.
  const context = { installedVersion: async () => parseVersion(handler.checked?.version ?? '') };
  const { files } = changesOf(row, (await handler.compact?.(row.session, context, strictStoreOf(row.instance))) ?? {});
  const [largest] = files.toSorted((a, b) => b.file.size - a.file.size);
  const share = largest?.file.size ? await shareSavedBy(largest) : 0;
  return Math.max(0, Math.min(1, (share * sum(files, ({ file }) => file.size)) / fileBytes));
}

async function shareSavedBy(change: PlannedChange): Promise<number> {
  const { path, file, edit, compress } = change;
  if (compress) return shareSavedByPacking(path);
  if (!edit || path.endsWith('.zst')) return 0;
  if (!path.endsWith('.json')) return shareSavedByEditing(path, edit);
  return file.size > LARGEST_DOCUMENT ? 0 : 1 - (await sizeAfter(change)) / file.size;
}

function shareSavedByEditing(path: string, edit: RecordEdit): number {
  return withLines(path, (file) => {
    let [saved, read] = [0, 1];
    for (const line of file.head(Infinity)) {
      const record = (edit.concerns?.(line) ?? true) ? line.wholeRecord() : undefined;
      const edited = record && editRecord(() => line.content(), record, edit);
      if (edited) saved += line.end - line.offset - (edited === 'drop' ? 0 : edited.length);
      read = line.end + 1;
      if (read > SAMPLE_BYTES) break;
    }
    return saved / read;
  });
}

async function shareSavedByPacking(path: string): Promise<number> {
  const [bytes, buffer] = [openPlainBytes(path), Buffer.allocUnsafe(SAMPLE_BYTES)];
  try {
    const sample = buffer.subarray(0, bytes.read(buffer, 0));
    // Deflate stands in for zstd, which would have to be loaded. With its short window it errs on the low side.
    return 1 - (await import('node:zlib')).deflateRawSync(sample, { level: 3 }).length / sample.length;
  } finally {
    bytes.close();
  }
}
