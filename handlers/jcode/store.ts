import {
  type Belongings,
  combineSources,
  fileSource,
  listNames,
  type Session,
  type Source,
  type Store,
} from '../../src/kit/index.ts';

const SNAPSHOT = /^([^.]+)\.json$/;
const MARKERS = ['active_pids', 'streaming_pids', 'internal_pids'];

export const journalOf = (snapshot: string): string => snapshot.replace(/\.json$/, '.journal.jsonl');

export function discover(store: Store, wanted: (id: string) => boolean): Source[] {
  const directory = `${store.dir}/sessions`;
  const names = new Set(listNames(store, directory));
  return [...names].flatMap((name) => {
    const id = SNAPSHOT.exec(name)?.[1];
    const snapshot = id && wanted(id) && fileSource(store, id, `${directory}/${name}`);
    if (!snapshot) return [];
    // The snapshot stands still while the journal grows.
    const journal = names.has(journalOf(name)) && fileSource(store, id, journalOf(snapshot.path));
    return journal ? combineSources([snapshot, journal]) : snapshot;
  });
}

export function owns(session: Session, store: Store): Belongings {
  const names = listNames(store, `${store.dir}/sessions`);
  const pathsOf = ({ id }: Session): string[] => [
    `sessions/${id}.json`,
    ...names.filter((name) => name.startsWith(`${id}.`)).map((name) => `sessions/${name}`),
    ...['', '-plan', '-goals'].map((kind) => `todos/${id}${kind}.json`),
    ...MARKERS.map((marker) => `${marker}/${id}`),
    `client-input-${id}`,
  ];
  return { paths: [session, ...session.subagents].flatMap(pathsOf).map((path) => `${store.dir}/${path}`) };
}
