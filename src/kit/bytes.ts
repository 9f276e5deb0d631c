// Gives random access to a file's content, so that a packed transcript is read like a plain one.
import { closeSync, readSync } from 'node:fs';
import { Decompress } from 'fzstd';
import { errorMessage } from '../model/errors.ts';
import { NotUnderstood, openFile, readWhole, SIZE_LIMIT } from './files.ts';

/** Random access to a file's content. */
export interface Bytes {
  path: string;
  size: number;
  /** Fills `target` from `position`, and returns how much there was. */
  read(target: Buffer, position: number): number;
  close(): void;
}

/** A `.zst` file is unpacked into memory, since it cannot be read from the middle. */
export function openBytes(path: string): Bytes {
  if (path.endsWith('.zst')) {
    const content = unpack(readWhole(path));
    return { path, size: content.length, read: (target, position) => content.copy(target, 0, position), close() {} };
  }
  return openPlainBytes(path);
}

export function openPlainBytes(path: string): Bytes {
  const { fd, size } = openFile(path);
  return {
    path,
    size,
    read: (target, position) => readSync(fd, target, 0, target.length, position),
    close: () => closeSync(fd),
  };
}

function unpack(packed: Buffer): Buffer {
  const blocks: Uint8Array[] = [];
  let size = 0;
  try {
    new Decompress((block) => {
      size += block.length;
      if (size > SIZE_LIMIT) throw new Error('larger than 128 MiB when unpacked');
      blocks.push(block);
    }).push(packed, true);
  } catch (error) {
    throw new NotUnderstood(errorMessage(error));
  }
  return Buffer.concat(blocks);
}
