// Finds the running sessions that have written the same file, in any worktree of its repository.

import type { Inventory } from '../inventory/inventory.ts';
import { RepoFiles } from '../inventory/repo-files.ts';
import { keyOf, type Row } from '../inventory/row.ts';
import { groupBy, unique } from '../model/collections.ts';
import type { Index } from './indexed.ts';
import { Work } from './work.ts';

/** Another running session, and the files that both have written. */
export interface Overlap {
  agent: string;
  id: string;
  title: string | null;
  files: string[];
}

/** By the key of each session that has any. */
export type Overlaps = ReadonlyMap<string, readonly Overlap[]>;

export function overlapsIn(index: Index, { rows, directories }: Inventory): Overlaps {
  if (rows.filter(({ live, session }) => live && session).length < 2) return new Map();
  const repoFiles = new RepoFiles(directories.states);
  const written = new Work(index)
    .writes({}, ({ row }) => row.live !== null)
    .flatMap(({ row, path }) => {
      const [meaning] = repoFiles.meaningsOf(path, row);
      // Outside repositories, agents share their own notes and scratch files.
      return meaning ? { row, ...meaning } : [];
    });
  const pairs = [...groupBy(written, ({ repo, file }) => `${repo}\0${file}`).values()].flatMap((writes) => {
    const writers = unique(writes.map(({ row }) => row));
    return writers.flatMap((row) =>
      writers.flatMap((other) => (other === row ? [] : { row, other, file: writes[0].file })),
    );
  });
  const overlapOf = ([{ instance, id, title }, shared]: [Row, { file: string }[]]): Overlap => ({
    agent: instance.name,
    id: id ?? '',
    title,
    files: shared.map(({ file }) => file).sort(),
  });
  const byRow = groupBy(pairs, ({ row }) => keyOf(row));
  return new Map(
    Array.from(byRow, ([key, own]) => [
      key,
      Array.from(
        groupBy(own, ({ other }) => other),
        overlapOf,
      ),
    ]),
  );
}
