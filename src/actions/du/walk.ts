import { lstatSync, readdirSync, type Stats, statSync } from 'node:fs';

export interface Visitor<Owner> {
  /** Asked only where no folder above has an owner. */
  ownerOf?(path: string, name: string): Owner | undefined;
  count(bytes: number, owner: Owner | undefined, path: string): void;
  unreadable(path: string, error: unknown): void;
}

/** Adds up files without opening any. However many ways lead to one, it counts for the first. */
export class Walk {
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
