// Writes agentps's own files: private, and whole or not at all.
import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

export const PRIVATE_FILE = 0o600;
export const PRIVATE_DIRECTORY = 0o700;

export function makePrivateDirectory(path: string): void {
  mkdirSync(path, { recursive: true, mode: PRIVATE_DIRECTORY });
}

/** Waits until a file's content, or a directory's list of names, is on the disk. */
export function flush(path: string): void {
  const fd = openSync(path, 'r');
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

export function randomHex(length: number): string {
  return Array.from({ length }, () => Math.floor(Math.random() * 16).toString(16)).join('');
}

/** Readers see the old content or the new, never a part. With `durable`, so does the machine after a power cut. */
export function writeAtomically(path: string, content: string, { durable }: { durable: boolean }): void {
  const draft = `${path}.${randomHex(8)}.tmp`;
  makePrivateDirectory(dirname(path));
  try {
    writeFileSync(draft, content, { mode: PRIVATE_FILE, flush: durable });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
  if (durable) flush(dirname(path));
}
