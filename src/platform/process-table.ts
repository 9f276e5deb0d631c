// Finds processes by PID, by parent and by ancestry.

import { groupBy, lazy } from '../model/collections.ts';
import type { Process } from '../model/process.ts';

/** For a platform that may know less, or that has to ask another program. */
export interface TableOptions {
  whyUnseen?: string;
  gaps?: ReadonlySet<string>;
  expect?(processes: Iterable<Process>): void;
}

/** Every process at one moment. */
export class ProcessTable {
  /** Set where no process could be listed. The table is then empty, and says nothing. */
  readonly whyUnseen: string | undefined;
  /** What has turned out to be unknown of its processes, and why. */
  readonly gaps: ReadonlySet<string>;
  /** Says which processes will be looked at closer, so that all can be in one go. */
  readonly expect: (processes: Iterable<Process>) => void;
  private readonly byPid: Map<number, Process>;
  private readonly byParent = lazy(() => groupBy(this.all, ({ parentPid }) => parentPid));

  constructor(
    processes: readonly Process[],
    /** Ours, as `pid:[4026531836]`. Empty where that is not known. */
    readonly pidNamespace: string,
    { whyUnseen, gaps = new Set(), expect = () => {} }: TableOptions = {},
  ) {
    [this.whyUnseen, this.gaps, this.expect] = [whyUnseen, gaps, expect];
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
