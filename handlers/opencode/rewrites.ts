// A session's row has its directory, its project, and its path from the project's root. Pickers go by the last two.
import { existsSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import {
  columnsOf,
  type MoveOptions,
  query,
  type Rewrite,
  type RowChange,
  readOptional,
  type Session,
} from '../../src/kit/index.ts';
import { type OpencodeSource, SESSION_TABLES } from './database.ts';
import type { Product } from './product.ts';

/** The project of 1.x for all that is in no repository. */
const GLOBAL = 'global';

export function move(product: Product, session: Session<OpencodeSource>, { relocate }: MoveOptions): Rewrite {
  const rows = [session, ...session.subagents].flatMap(({ id, source, cwd }): RowChange[] => {
    const directory = cwd && relocate(cwd);
    if (!directory || directory === cwd) return [];
    const [database, table] = [source.path, SESSION_TABLES[source.generation]];
    const { root, project } = projectOf(directory, product, source);
    const hasPath = columnsOf(database, table).includes('path');
    const set = {
      directory,
      ...(hasPath && { path: relative(root, directory) }),
      ...(project && { project_id: project }),
    };
    return [{ database, table, where: { id }, set }];
  });
  return { rows };
}

/** Without `project`, the session stays in the one that it has. */
function projectOf(directory: string, { name }: Product, source: OpencodeSource): { root: string; project?: string } {
  const ifKnown = (id: string): string | undefined =>
    query(source.path, 'SELECT 1 FROM project WHERE id = ?', id).length > 0 ? id : undefined;
  const root = repositoryOf(directory);
  // The agent notes its id for a repository in that repository, so the id moves with it.
  if (root) return { root, project: ifKnown(readOptional(`${root}/.git/${name}`).trim()) };
  if (source.generation === 1) return { root: '/', project: ifKnown(GLOBAL) };
  const { createHash }: typeof import('node:crypto') = require('node:crypto');
  return { root: directory, project: ifKnown(createHash('sha1').update(`directory:${directory}`).digest('hex')) };
}

function repositoryOf(directory: string): string | undefined {
  if (existsSync(`${directory}/.git`)) return directory;
  return directory === '/' ? undefined : repositoryOf(dirname(directory));
}
