// Finds processes by PID, by parent and by ancestry.

import { groupBy, lazy } from '../model/collections.ts';
import type { Process } from '../model/process.ts';

/** Every process at one moment. */
export class ProcessTable {
  private readonly byPid: Map<number, Process>;
  private readonly byParent = lazy(() => groupBy(this.all, ({ parentPid }) => parentPid));

  constructor(
    processes: readonly Process[],
    /** Ours, as `pid:[4026531836]`. */
    readonly pidNamespace: string,
  ) {
    this.byPid = new Map(processes.map((process) => [process.pid, process]));
  }

  get all(): Iterable<Process> {
    return this.byPid.values();
  }

  get(pid: number): Process | undefined {
    return this.byPid.get(pid);
  }

  children(pid: number): readonly Process[] {
    return this.byParent().get(pid) ?? [];
  }

  /** Nearest first. */
  ancestors(pid: number): Process[] {
    const found = new Set<Process>();
    let parent = this.get(this.get(pid)?.parentPid ?? 0);
    for (; parent && !found.has(parent); parent = this.get(parent.parentPid)) found.add(parent);
    return [...found];
  }

  /** These processes and all under them, less the branches that `isSeparate` cuts off. */
  withDescendants(roots: readonly Process[], isSeparate: (process: Process) => boolean): Process[] {
    const found = new Set(roots);
    for (const process of found) {
      for (const child of this.children(process.pid)) if (!isSeparate(child)) found.add(child);
    }
    return [...found];
  }
}
