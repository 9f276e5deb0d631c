// From what a handler asks for to a list of single files, each checked to lie inside the store.

import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { directoriesOf, type Instance } from '../../config/instances.ts';
import type { FileChange, Rewrite } from '../../kit/rewrite.ts';
import { Refusal } from '../../model/plan.ts';
import { isInsideStore, isStaged, listFiles, lstatIfThere, type OwnedFile } from '../trash/files.ts';

export interface PlannedChange extends FileChange {
  file: OwnedFile;
  to: string;
}

export interface PlannedChanges extends Required<Omit<Rewrite, 'files'>> {
  files: PlannedChange[];
}

export function changesOf({ instance }: { instance: Instance }, rewrite: Rewrite): PlannedChanges {
  const { files = [], rows = [], markers = [], staleMarks = [] } = rewrite;
  const byPath = new Map<string, PlannedChange>();
  for (const change of files) {
    for (const file of listFiles([change.path])) {
      const moved = change.to && change.to + file.path.slice(change.path.length);
      const to = moved ?? byPath.get(file.path)?.to ?? file.path;
      const own = file.path === change.path ? change : { relink: change.relink };
      byPath.set(file.path, { ...own, path: file.path, file, to });
    }
  }
  const changes = [...byPath.values()].filter(({ path, to, edit, append }) => to !== path || edit || append);

  const directories = directoriesOf(instance);
  const firstMissing = (path: string): string => (existsSync(dirname(path)) ? path : firstMissing(dirname(path)));
  const extras = [...markers.map(({ path }) => path), ...staleMarks];
  for (const path of [...changes.flatMap(({ path, to }) => [path, to]), ...extras]) {
    if (!directories.some((directory) => isInsideStore(firstMissing(path), directory))) {
      throw new Refusal('outside_store', `reaches outside ${instance.dir}, where nothing is changed`);
    }
  }
  for (const { file, to, edit, append, compress } of changes) {
    if (file.kind === 'symlink' && (edit || append || compress)) {
      throw new Refusal('outside_store', `has a symlink in the place of ${file.path}, which is not followed`);
    }
    const present = to === file.path ? undefined : lstatIfThere(to);
    if (present && !(present.isDirectory() && file.kind === 'directory')) {
      throw new Refusal('conflict', `would replace ${to}, so both stay`);
    }
  }
  return { files: changes, rows, markers: markers.filter(({ path }) => !isStaged(path)), staleMarks };
}
