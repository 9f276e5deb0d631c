// The trash: saves sessions before they are changed, and takes back a change that did not finish.

import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import type { Awaitable } from '../../kit/handler.ts';
import { errorMessage, isAbsent, type Problem } from '../../model/errors.ts';
import { Refusal } from '../../model/plan.ts';
import { DAY } from '../../model/time.ts';
import { platform } from '../../platform/index.ts';
import { flush, makePrivateDirectory, PRIVATE_FILE, randomHex } from '../../platform/writing.ts';
import {
  type Entry,
  type EntryLabel,
  manifestPath,
  type OwnedData,
  readManifest,
  rowsPath,
  unfinishedMark,
  writeManifest,
} from './entry.ts';
import {
  type Comparison,
  compare,
  isStaged,
  lstatIfThere,
  makeSavedPrivate,
  putBackFiles,
  saveFiles,
  slotOf,
} from './files.ts';
import { putBackLines } from './lines.ts';
import { compareRevision, type Revision, takeBack } from './revision.ts';
import { compareRows, putBackRows, saveRows } from './rows.ts';

type Saved = Pick<OwnedData, 'files' | 'rows' | 'lines' | 'bytes'>;

/** An id that sorts by time, such as `20261225T120000-1f3a9c`. */
export function newId(): string {
  return `${new Date().toISOString().slice(0, 19).replace(/[-:]/g, '')}-${randomHex(6)}`;
}

/**
 * An entry is complete on disk before anything is removed, so a crash leaves either the session or a whole copy
 * of it. All that changes the trash must run inside `locked`.
 */
export class Trash {
  readonly dir: string;
  /** The highest order and the latest time among the entries, for as long as the lock is held. */
  private latest?: { order: number; created: number };

  private readonly dataDir: string;
  private readonly dataDirs: string[];

  /** New entries go under `data`. Those under `otherData` count as its own. */
  constructor(
    { data, otherData = [] }: { data: string; otherData?: readonly string[] },
    private readonly folder = 'trash',
  ) {
    this.dir = `${data}/${folder}`;
    this.dataDir = data;
    // Every environment takes the locks in the same order.
    this.dataDirs = [data, ...otherData.filter((other) => existsSync(`${other}/${folder}`))].sort();
  }

  locked<T>(work: () => T | Promise<T>, [first, ...rest] = this.dataDirs): Promise<T> {
    this.latest = undefined;
    return first ? platform.lock(first, () => this.locked(work, rest)) : Promise.resolve(work());
  }

  /** One for each entry, whole or not. */
  folders(): { id: string; dir: string }[] {
    return this.dataDirs
      .map((dataDir) => `${dataDir}/${this.folder}`)
      .flatMap((root) => (existsSync(root) ? readdirSync(root) : []).map((id) => ({ id, dir: `${root}/${id}` })));
  }

  /** Newest first. An entry that cannot be read is reported, and is never expired or emptied. */
  entries(problems: Problem[] = []): Entry[] {
    const entries = this.folders().flatMap(({ id, dir }) => {
      try {
        return [{ ...readManifest(dir), id, dir }];
      } catch (error) {
        if (!isAbsent(error))
          problems.push({ agent: null, message: `cannot use ${dir}: ${errorMessage(error)}`, incomplete: true });
        return [];
      }
    });
    return entries.sort((a, b) => b.order - a.order);
  }

  /** Dates a new entry. `passed` is a time that is known to be over. */
  private dated(passed = 0): Pick<Entry, 'created' | 'order' | 'notBefore'> {
    this.latest ??= this.entries().reduce(
      (most, { order, created }) => ({ order: Math.max(most.order, order), created: Math.max(most.created, created) }),
      { order: 0, created: 0 },
    );
    const created = Date.now();
    this.latest.order = Math.max(created, this.latest.order + 1);
    const known = Math.max(passed, this.latest.created);
    return { created, order: this.latest.order, notBefore: known > created + DAY ? known : undefined };
  }

  /** Makes an entry's folder, with all but its manifest. A folder without a manifest is removed later. */
  fill(label: EntryLabel, { files, rows, lines, bytes }: Saved): Entry {
    const id = newId();
    const dir = `${this.dir}/${id}`;
    makePrivateDirectory(this.dir);
    // Among the hundreds of ids of one second, two may be the same, and must not share a folder.
    if (existsSync(dir)) return this.fill(label, { files, rows, lines, bytes });
    try {
      makePrivateDirectory(dir);
      writeFileSync(unfinishedMark(dir), '', { mode: PRIVATE_FILE });
      saveFiles(files, dir, { link: label.reason !== 'backup' });
      const savedRows = rows.map((group, index) => saveRows(group, rowsPath(dir, index)));
      const written = files[0] && lstatIfThere(files[0].path)?.mtimeMs;
      return { ...label, ...this.dated(written), bytes, files, rows: savedRows, lines, id, dir };
    } catch (error) {
      rmSync(dir, { recursive: true, force: true });
      throw error;
    }
  }

  /** Saves a session and leaves it in place. Unless that is a mere backup, `finish` must follow its change. */
  async save(
    label: EntryLabel,
    saved: Saved,
    draft?: (entryDir: string) => Awaitable<Revision | undefined>,
  ): Promise<Entry> {
    const { id, dir, ...filled } = this.fill(label, saved);
    try {
      const manifest = { ...filled, revision: await draft?.(dir) };
      writeManifest(dir, manifest);
      flush(this.dir);
      flush(this.dataDir);
      if (label.reason === 'backup') rmSync(unfinishedMark(dir));
      return { ...manifest, id, dir };
    } catch (error) {
      rmSync(dir, { recursive: true, force: true });
      throw error;
    }
  }

  /** Makes the change that an entry was saved for, or a part of it, or else takes all of it back. */
  async attempt<T>(entry: Entry, change: () => Awaitable<T>): Promise<T> {
    try {
      return await change();
    } catch (error) {
      throw this.undo(entry) ? error : bothStay(entry, error);
    }
  }

  /** Ends a change that is complete. */
  finish(entry: Entry): void {
    makeSavedPrivate(entry.files, entry.dir);
    rmSync(unfinishedMark(entry.dir));
  }

  /** Takes back a change that did not get to its end. If the session has moved on since, both versions stay. */
  private undo(entry: Entry): boolean {
    if (compareEntry(entry) === 'differs') {
      rmSync(unfinishedMark(entry.dir));
      return false;
    }
    putBack(entry);
    this.destroy(entry);
    return true;
  }

  unfinishedIds(): string[] {
    return this.folders().flatMap(({ id, dir }) => (existsSync(unfinishedMark(dir)) ? id : []));
  }

  /** Cleans up after a crash. `check` throws for an entry whose session must not be touched now. */
  async recover(check: (entry: Entry) => Promise<void>): Promise<void> {
    if (this.unfinishedIds().length === 0) return;
    await this.locked(async () => {
      const unfinished = new Set(this.unfinishedIds());
      for (const entry of this.entries().filter(({ id }) => unfinished.has(id))) {
        try {
          await check(entry);
          this.undo(entry);
        } catch {
          // The entry is whole and stays. Restoring it by name says what is in the way.
        }
      }
      this.removeHalfMade();
    });
  }

  /** A folder without a manifest was never complete, or was being destroyed. */
  removeHalfMade(): void {
    for (const { dir } of this.folders()) {
      if (existsSync(unfinishedMark(dir)) && !existsSync(manifestPath(dir)))
        rmSync(dir, { recursive: true, force: true });
    }
  }

  /** Takes over an entry from another folder. Its days begin now. */
  adopt({ id, dir, ...manifest }: Entry, days: number): void {
    writeManifest(dir, { ...manifest, ...this.dated(), days });
    rmSync(unfinishedMark(dir), { force: true });
    makePrivateDirectory(this.dir);
    renameSync(dir, `${this.dir}/${id}`);
    flush(this.dir);
  }

  /** Renames the manifest to `unfinished` first, which works on a full disk. After a crash, the rest is then removed. */
  destroy({ dir }: Entry): void {
    renameSync(manifestPath(dir), unfinishedMark(dir));
    for (const name of readdirSync(dir)) if (`${dir}/${name}` !== unfinishedMark(dir)) rmSync(`${dir}/${name}`);
    rmSync(dir, { recursive: true });
  }
}

/** A change that could not be taken back, since the session had been written to. */
function bothStay({ dir, revision }: Entry, cause: unknown): unknown {
  if (!revision) return cause;
  return new Refusal('conflict', `was written to during the change, so both versions stay: the older is in ${dir}`);
}

/** 'differs' if any part has changed since it was saved, else 'absent' if any part is to be put back. */
export function compareEntry(entry: Entry): Comparison {
  const { dir, files, rows, revision } = entry;
  const lost = files.find(
    (file, index) => file.kind === 'file' && !isStaged(file.path) && !existsSync(slotOf(dir, index, file)),
  );
  if (lost) throw new Refusal('error', `has lost its copy of ${lost.path}`);
  const parts = revision
    ? compareRevision(entry, revision)
    : [
        ...files.map((file, index) => compare(file, slotOf(dir, index, file))),
        ...rows.map((saved, index) => compareRows(saved, rowsPath(dir, index))),
      ];
  return parts.includes('differs') ? 'differs' : parts.includes('absent') ? 'absent' : 'same';
}

/**
 * Adds what is missing and replaces only what we made, so that it can be run again after a crash. The parts that
 * `compareEntry` does not look at come first, or the second run would find nothing left to do.
 */
export function putBack(entry: Entry): void {
  const { dir, files, rows, lines, revision } = entry;
  if (revision) {
    takeBack(entry, revision);
    return;
  }
  for (const log of lines) putBackLines(log.path, log.lines);
  for (const [index, saved] of rows.entries()) if (saved.expendable) putBackRows(saved, rowsPath(dir, index));
  putBackFiles(files, dir);
  for (const [index, saved] of rows.entries()) if (!saved.expendable) putBackRows(saved, rowsPath(dir, index));
}

/** Agents sweep their own stores, so a pinned session has a copy in a second trash, where nothing expires. */
export const pinnedCopies = (dataDir: string): Trash => new Trash({ data: dataDir }, 'pinned');
