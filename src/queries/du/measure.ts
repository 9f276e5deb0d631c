// Where the bytes are. Asking a handler what each session owns takes too long for thousands, so every store is
// walked once, and a file or folder counts for the session that it is named after.

import { existsSync, lstatSync, readdirSync, type Stats, statSync } from 'node:fs';
import { directoriesOf, type Instance, storeOf } from '../../config/instances.ts';
import type { Workspace } from '../../config/workspace.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { isStored, type StoredRow } from '../../inventory/row.ts';
import type { RowGroup, Store } from '../../kit/handler.ts';
import { asTexts } from '../../kit/json.ts';
import { groupBy, sum } from '../../model/collections.ts';
import { errorMessage, Failure, isAbsent, type Problem } from '../../model/errors.ts';
import { isWithin } from '../../model/paths.ts';
import { pinnedCopies, Trash } from '../../storage/trash/trash.ts';
import { rowBytesBySession } from './databases.ts';

export interface SessionSize {
  row: StoredRow;
  fileBytes: number;
  /** An estimate of its share of databases. */
  rowBytes: number;
}

interface Rest {
  bytes: number;
  /** The file or folder at the top of the store that has the most of them. */
  path: string | null;
}

export interface DiskUsage {
  sessions: SessionSize[];
  /** What each store holds besides its sessions. */
  rests: (Rest & { instance: Instance })[];
  own: { name: 'cache' | 'trash' | 'pins'; path: string; bytes: number }[];
}

const DATABASE = /\.(db|sqlite|vscdb)$/;
const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/;

export async function measureDisk({ places, instances }: Workspace, inventory: Inventory): Promise<DiskUsage> {
  const { scan, rows, problems } = inventory;
  const stores = new Map(
    scan.instances.filter((one) => instances.includes(one)).map((one) => [one, directoriesOf(one)]),
  );
  const folders = [
    { name: 'cache', dir: places.cache },
    { name: 'trash', dir: new Trash(places).dir },
    { name: 'pins', dir: pinnedCopies(places.data).dir },
  ] as const;
  const walk = new Walk(new Set([...[...stores.values()].flat(), ...folders.map(({ dir }) => dir)]));
  const byInstance = groupBy(rows.filter(isStored), ({ instance }) => instance);

  const disk: DiskUsage = { sessions: [], rests: [], own: [] };
  for (const [instance, directories] of stores) {
    const sizes = (byInstance.get(instance) ?? []).map((row) => ({ row, fileBytes: 0, rowBytes: 0 }));
    const rest = await measureStore(storeOf(instance, problems), directories, sizes, walk, places.cache);
    disk.sessions = disk.sessions.concat(sizes);
    if (rest.bytes > 0) disk.rests.push({ instance, ...rest });
  }
  disk.own = folders.map(({ name, dir }) => ({ name, path: dir, bytes: measureFolder(dir, walk, problems) }));
  return disk;
}

function measureFolder(dir: string, walk: Walk, problems: Problem[]): number {
  let total = 0;
  walk.through(dir, {
    count(bytes) {
      total += bytes;
    },
    unreadable(path, error) {
      if (!isAbsent(error))
        problems.push({ agent: null, message: `cannot read ${path}: ${errorMessage(error)}`, incomplete: true });
    },
  });
  return total;
}

/** Fills in `sizes`, and resolves to what belongs to none of them. */
async function measureStore(
  store: Store,
  directories: string[],
  sizes: SessionSize[],
  walk: Walk,
  cache: string,
): Promise<Rest> {
  const [byId, byPath] = [new Map<unknown, SessionSize>(), new Map<string, SessionSize | undefined>()];
  for (const size of sizes) {
    for (const { id, source } of [size.row.session, ...size.row.session.subagents]) {
      byId.set(id, size);
      for (const path of 'files' in source ? asTexts(source.files) : [source.path]) {
        byPath.set(path, byPath.has(path) && byPath.get(path) !== size ? undefined : size);
      }
    }
  }
  const rests = new Map<string, number>();
  const addRest = (path: string, bytes: number): void => {
    const directory = directories.find((candidate) => isWithin(path, candidate));
    const end = directory ? path.indexOf('/', directory.length + 1) : -1;
    const top = end < 0 ? path : path.slice(0, end);
    rests.set(top, (rests.get(top) ?? 0) + bytes);
  };

  const databases = await findDatabases(sizes, store);
  for (const group of databases) {
    byPath.set(group.database, undefined);
    try {
      for (const [id, bytes] of rowBytesBySession(group)) {
        const size = byId.get(id);
        if (!size) continue;
        size.rowBytes += bytes;
        addRest(group.database, -bytes);
      }
    } catch (error) {
      store.unreadable(group.database, error);
    }
  }

  const unvisited = new Map(byPath);
  const visitor = {
    ownerOf: (path: string, name: string): SessionSize | undefined =>
      byPath.get(path) ?? byId.get(name.split('.', 1)[0]) ?? byId.get(UUID.exec(name)?.[0]),
    count(bytes: number, owner: SessionSize | undefined, path: string): void {
      unvisited.delete(path);
      if (owner) owner.fileBytes += bytes;
      else addRest(path, bytes);
    },
    unreadable: store.unreadable,
  };
  for (const directory of directories) walk.through(directory, visitor);
  // These lie behind a symlink, or in a project's own folder.
  for (const { database } of databases) unvisited.set(`${database}-wal`, undefined);
  for (const [path, owner] of unvisited) if (!isWithin(path, cache)) walk.through(path, visitor, owner);
  const [largest] = [...rests].sort(([, a], [, b]) => b - a);
  return { bytes: Math.max(0, sum(rests.values(), Number)), path: largest?.[0] ?? null };
}

/** Sessions that are files share their store's databases, so one of them is asked for all. */
async function findDatabases(sizes: readonly SessionSize[], store: Store): Promise<RowGroup[]> {
  const kinds = groupBy(sizes, ({ row }) => (DATABASE.test(row.session.source.path) ? row.session.source.path : ''));
  const found = new Map<string, RowGroup>();
  for (const [{ row }] of kinds.values()) {
    try {
      const belongings = await row.instance.handler.owns?.(row.session, store);
      for (const group of belongings?.rows ?? []) if (existsSync(group.database)) found.set(group.database, group);
    } catch (error) {
      // One that cannot be deleted is still measured, by its files.
      if (!(error instanceof Failure)) store.unreadable(row.session.source.path, error);
    }
  }
  return [...found.values()];
}

export interface Visitor<Owner> {
  /** Asked only where no folder above has an owner. */
  ownerOf?(path: string, name: string): Owner | undefined;
  count(bytes: number, owner: Owner | undefined, path: string): void;
  unreadable(path: string, error: unknown): void;
}

/** Adds up files without opening any. However many ways lead to one, it counts for the first. */
class Walk {
  /** The inodes of each device. */
  private readonly seen = new Map<number, Set<number>>();

  /** `roots` each get a turn of their own, even where one lies inside another. */
  constructor(private readonly roots: ReadonlySet<string>) {}

  /** Only the path itself may be a symlink that is followed. */
  through<Owner>(root: string, visitor: Visitor<Owner>, rootOwner?: Owner): void {
    const visit = (path: string, inherited: Owner | undefined): void => {
      try {
        const stats = (path === root ? statSync : lstatSync)(path, { throwIfNoEntry: false });
        if (!stats || !this.isNew(stats)) return;
        if (stats.isFile()) visitor.count(stats.size, inherited, path);
        for (const name of stats.isDirectory() ? readdirSync(path) : []) {
          const child = `${path}/${name}`;
          if (!this.roots.has(child)) visit(child, inherited ?? visitor.ownerOf?.(child, name));
        }
      } catch (error) {
        visitor.unreadable(path, error);
      }
    };
    visit(root, rootOwner);
  }

  private isNew({ dev, ino }: Stats): boolean {
    const inodes = this.seen.get(dev) ?? new Set<number>();
    this.seen.set(dev, inodes);
    return inodes.size < inodes.add(ino).size;
  }
}
