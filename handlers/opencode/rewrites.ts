// Moves a session to another directory. Its row has that directory, its project, and its path from the project's root.
// Pickers go by the last two.

import { existsSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import type { MoveOptions, Rewrite, RowChange, Session } from '../../src/kit/index.ts';
import { columnsOf, Failure, family, newHash, query, readOptional } from '../../src/kit/index.ts';
import { type OpencodeSource, type Product, SESSION_TABLES } from './store.ts';

/** The project of 1.x for all that is in no repository. */
const GLOBAL = 'global';

export function move(product: Product, session: Session<OpencodeSource>, { relocate }: MoveOptions): Rewrite {
  const rows = family(session).flatMap(({ id, source, cwd }): RowChange[] => {
    if (source.generation === 0) throw new Failure(`${product.name}'s older JSON files cannot be moved`);
    const directory = cwd && relocate(cwd);
    if (!directory || directory === cwd) return [];
    const [database, table] = [source.path, SESSION_TABLES[source.generation]];
    const { root, project, needs } = projectOf(directory, product, source);
    const hasPath = columnsOf(database, table).includes('path');
    const set = {
      directory,
      ...(hasPath && { path: relative(root, directory) }),
      ...(project && { project_id: project }),
    };
    return [{ database, table, where: { id }, set, needs }];
  });
  return { rows };
}

interface Place extends Pick<RowChange, 'needs'> {
  root: string;
  /** Without this, the session stays in the project that it has. */
  project?: string;
}

function projectOf(directory: string, { name }: Product, source: OpencodeSource): Place {
  const ifKnown = (id: string): string | undefined =>
    query(source.path, 'SELECT 1 FROM project WHERE id = ?', id).length > 0 ? id : undefined;
  const root = repositoryOf(directory);
  // The agent notes its id for a repository in that repository, so the id moves with it.
  if (root) return { root, project: ifKnown(readOptional(`${root}/.git/${name}`).trim()) };
  return source.generation === 1 ? { root: '/', project: ifKnown(GLOBAL) } : plainProject(directory, source);
}

/** 2.x has a project for each directory that is in no repository. */
function plainProject(worktree: string, { path }: OpencodeSource): Place {
  const id = newHash('sha1').update(`directory:${worktree}`).digest('hex');
  const values = { id, worktree, sandboxes: '[]', time_created: Date.now(), time_updated: Date.now() };
  const columns = columnsOf(path, 'project');
  const row = Object.fromEntries(Object.entries(values).filter(([column]) => columns.includes(column)));
  return { root: worktree, project: id, needs: { table: 'project', row } };
}

function repositoryOf(directory: string): string | undefined {
  if (existsSync(`${directory}/.git`)) return directory;
  return directory === '/' ? undefined : repositoryOf(dirname(directory));
}
