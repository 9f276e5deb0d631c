// Which sessions wrote a file or made a commit, and on which prompt.

import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { RepoFiles } from '../inventory/repo-files.ts';
import { viewOf } from '../inventory/row.ts';
import { groupBy, unique } from '../model/collections.ts';
import { isWithin } from '../model/paths.ts';
import { type Selection, withoutTimes } from '../model/selection.ts';
import { SECOND } from '../model/time.ts';
import type { SessionView } from '../model/view.ts';
import { reachableDirectory } from '../platform/drives.ts';
import { checkoutAt } from '../platform/git.ts';
import { type KnownCommit, readCommit } from '../platform/git-commit.ts';
import { type Answer, answerOf, type Reader } from './reader.ts';
import type { WantedFile } from './search.ts';
import { ALL_BILLED } from './usage.ts';
import { type Happening, type MadeCommit, Work, type Write } from './work.ts';

export interface Blamed {
  session: SessionView;
  /** When it last wrote the file, or made the commit. */
  time: number;
  prompt: string | null;
  /** The files as it named them. None for a commit. */
  paths: string[];
  commit: string | null;
}

export interface BlameRequest {
  typed: string;
  /** What that is if it is a file. */
  file: WantedFile;
  /** Whose repository is asked about a commit. */
  cwd: string;
  selection: Selection;
}

export interface Blame {
  blamed: Blamed[];
  /** Why there is nobody, if so. */
  whyNone: string | null;
}

const HASH = /^[0-9a-f]{4,64}$/i;
/** git dates a commit in whole seconds, and an agent may record a result a little early. */
const SLACK = 2 * SECOND;

/** A rebase or an amendment changes a commit's hash, and keeps its subject and the time of its writing. */
function isMaking(made: MadeCommit, typed: string, known: KnownCommit | null): boolean {
  const hash = known?.hash ?? typed.toLowerCase();
  if (made.hash && (hash.startsWith(made.hash) || made.hash.startsWith(hash))) return true;
  const isDuring = (time: number): boolean => made.began - SLACK <= time && time <= made.time + SLACK;
  if (!known?.times.some(isDuring)) return false;
  return made.hash === null ? known.subject.startsWith(made.subject) : known.subject === made.subject;
}

function writesOf(
  work: Work,
  { paths, ending }: WantedFile,
  repoFiles: RepoFiles,
  isWanted: (write: Write) => boolean,
): Write[] {
  const meanings = paths.flatMap((path) => repoFiles.meaningsOf(path));
  const isSame = ({ path, row }: Write): boolean =>
    paths.some((wanted) => isWithin(path, wanted)) ||
    repoFiles
      .meaningsOf(path, row)
      .some((it) => meanings.some(({ repo, file }) => repo === it.repo && (file === '' || isWithin(it.file, file))));
  const names = unique([...meanings.map(({ file }) => file), ...paths].map((path) => basename(path)));
  const part = names.length === 1 ? names[0] : '';
  const exact = work.writes({ part }, (write) => isWanted(write) && isSame(write));
  // A file that is right here is not some other project's.
  if (exact.length > 0 || !ending || paths.some((path) => existsSync(path))) return exact;
  return work.writes({ part: ending }, (write) => isWanted(write) && `/${write.path}`.endsWith(`/${ending}`));
}

/** Newest first. A file that exists wins over a commit of that name. */
export async function blame(reader: Reader, { typed, file, cwd, selection }: BlameRequest): Promise<Answer<Blame>> {
  const exists = file.paths.some((path) => existsSync(path));
  const here = exists ? undefined : await reachableDirectory(cwd);
  const known = here && checkoutAt(here) ? await readCommit(here, typed) : null;
  const checkouts = file.paths.flatMap((path) => checkoutAt(path) ?? []);
  const { since = -Infinity, olderThan = Infinity } = selection.filters;

  const whyNone = known
    ? `no session made the commit ${known.hash.slice(0, 8)}`
    : exists
      ? `no session wrote ${typed} with an editing tool. What a shell command writes is not known`
      : `"${typed}" is no file or commit here, and no session wrote or made it`;

  return reader.withIndex(withoutTimes(selection), ALL_BILLED, (index, choice) => {
    const [work, selected] = [new Work(index), new Set(choice.rows)];
    const isWanted = ({ row, time }: Happening): boolean => selected.has(row) && time >= since && time < olderThan;
    const mayBeCommit = known !== null || (!exists && HASH.test(typed));
    const commits = mayBeCommit ? work.commits((made) => isWanted(made) && isMaking(made, typed, known)) : [];
    const repoFiles = new RepoFiles(choice.inventory.directories.states, checkouts);
    const deeds: (Write | MadeCommit)[] = commits.length > 0 ? commits : writesOf(work, file, repoFiles, isWanted);
    const bySession = groupBy(
      deeds.reverse().sort((a, b) => b.time - a.time),
      ({ row }) => row,
    );
    const blamed = Array.from(bySession, ([row, own]) => ({
      session: viewOf(row),
      time: own[0].time,
      prompt: work.promptOf(own[0]),
      paths: unique(own.flatMap((deed) => ('path' in deed ? deed.path : []))),
      commit: 'hash' in own[0] ? (known?.hash ?? own[0].hash) : null,
    }));
    return answerOf(choice, { blamed, whyNone: blamed.length > 0 ? null : whyNone });
  });
}
