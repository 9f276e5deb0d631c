import {
  type Belongings,
  combineSources,
  type Fetch,
  fileSource,
  groupBy,
  listNames,
  type Session,
  type Source,
  type Store,
} from '../../src/kit/index.ts';
import { lastActivity } from './log.ts';

export interface AmpSource extends Source {
  /** All of the thread's files, the main one first. */
  files: string[];
  log?: Source;
  /** Our own copy of its export. */
  fetched?: Source;
}

export const THREAD_ID = /^T-[\w-]+$/;

export function logsOf({ env }: Store): string {
  return `${env('XDG_CACHE_HOME') ?? `${env('HOME')}/.cache`}/amp/logs/threads`;
}

export function filesIn(store: Store, directory: string, suffix: string, wanted: (id: string) => boolean): Source[] {
  return listNames(store, directory).flatMap((name) => {
    const id = name.endsWith(suffix) ? name.slice(0, -suffix.length) : '';
    return (THREAD_ID.test(id) && wanted(id) && fileSource(store, id, `${directory}/${name}`)) || [];
  });
}

export function discover(store: Store, wanted: (id: string) => boolean): AmpSource[] {
  const stored = filesIn(store, `${store.dir}/threads`, '.json', wanted);
  const logs = new Set(filesIn(store, logsOf(store), '.log', wanted));
  const fetched = new Set(filesIn(store, store.fetchDir, '.json', wanted));
  return Array.from(groupBy([...stored, ...logs, ...fetched], ({ id }) => id).values(), (files) => ({
    ...combineSources(files),
    log: files.find((file) => logs.has(file)),
    fetched: files.find((file) => fetched.has(file)),
  }));
}

/** A thread's log tells of each change that this machine saw. One with no log is from a build that kept it all here. */
export function fetches(sources: readonly AmpSource[], store: Store): Fetch[] {
  return sources
    .filter(({ log, fetched }) => log && (!fetched || lastChange(log, store) >= fetched.modified))
    .map(({ id }) => ({ name: `${id}.json`, command: { program: 'amp', args: ['threads', 'export', id] } }));
}

function lastChange(log: Source, store: Store): number {
  try {
    return lastActivity(log.path) ?? log.modified;
  } catch (error) {
    store.unreadable(log.path, error);
    return log.modified;
  }
}

export function owns(session: Session<AmpSource>): Belongings {
  return {
    paths: [session, ...session.subagents].flatMap(({ source }) => source.files),
    caveat: "is only hidden on this machine: the thread stays on Amp's server",
  };
}
