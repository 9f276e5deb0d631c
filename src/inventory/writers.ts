// Finds the processes that have a session's files open for writing, whatever they are called.
import { lstatSync } from 'node:fs';
import { basename } from 'node:path';
import { directoriesOf, type Instance } from '../config/instances.ts';
import { realPath } from '../kit/files.ts';
import { asTexts } from '../kit/json.ts';
import { groupBy, memoEach, unique } from '../model/collections.ts';
import { isWithin } from '../model/paths.ts';
import type { Process } from '../model/process.ts';
import type { ProcessScan } from './live.ts';
import type { Row } from './row.ts';

export interface WritingProcess {
  process: Process;
  /** True for a database of many sessions, which does not show that this one is open. */
  isShared: boolean;
}

const DATABASE = /\.(db|sqlite|vscdb)$/;
/** SQLite's readers write these too. */
const DATABASE_SIDE_FILE = /-(shm|wal)$/;

/** A batch asks about thousands of sessions, so the open files are sorted once for each look at the machine. */
const byName = memoEach(({ written }: ProcessScan) => groupBy(written() ?? [], ({ path }) => basename(path)));

const inStore = memoEach(({ written }: ProcessScan) =>
  memoEach((instance: Instance) => {
    const directories = directoriesOf(instance).map(realPath);
    return (written() ?? []).flatMap(({ process, path }) => {
      const directory = directories.find((candidate) => isWithin(path, candidate));
      return directory && !DATABASE_SIDE_FILE.test(path) ? { process, place: path.slice(directory.length) } : [];
    });
  }),
);

/** Its transcripts count wherever they lie, and so does any file in its store that is named after it, such as a lock. */
export function writersOf({ instance, session }: Row, scan: ProcessScan): WritingProcess[] {
  return [...(session ? [session, ...session.subagents] : [])].flatMap(({ id, source }) => {
    const files = 'files' in source ? asTexts(source.files) : [];
    const ofTranscripts = unique([source.path, ...files]).flatMap((path) =>
      (byName(scan).get(realName(path)) ?? [])
        .filter((file) => file.is(path))
        .map(({ process }) => ({ process, isShared: DATABASE.test(path) && !isNamedAfter(path, id) })),
    );
    const ofSideFiles = inStore(scan)(instance).filter(({ place }) => isNamedAfter(place, id));
    return [...ofTranscripts, ...ofSideFiles.map(({ process }) => ({ process, isShared: false }))];
  });
}

/** Resolving a whole path takes three times as long, and only a symlink has another name. */
function realName(path: string): string {
  try {
    return basename(lstatSync(path).isSymbolicLink() ? realPath(path) : path);
  } catch {
    return basename(path);
  }
}

/** The id must stand apart, so that `chat-1` does not claim the files of `chat-10`. */
function isNamedAfter(path: string, id: string): boolean {
  const at = path.indexOf(id);
  return at >= 0 && !/[a-z\d]/i.test(path.charAt(at - 1) + path.charAt(at + id.length));
}
