import type { Workspace } from '../../config/workspace.ts';
import { type Inventory, takeInventory } from '../../inventory/inventory.ts';
import { newQueue } from '../../model/queue.ts';
import { SECOND } from '../../model/time.ts';

export const FRESH_FOR = SECOND;

/** One inventory for all requests. It is taken only when someone asks, and never twice at once. */
export class SharedInventory {
  private readonly inTurn = newQueue();
  private latest: { inventory: Promise<Inventory>; staleAt: number } | null = null;

  constructor(private readonly workspace: Workspace) {}

  current(): Promise<Inventory> {
    if (this.latest && performance.now() < this.latest.staleAt) return this.latest.inventory;
    const latest = {
      // Counted from the end, so that a slow store cannot keep the server reading without a pause.
      staleAt: Infinity,
      inventory: this.inTurn(() => takeInventory(this.workspace)).finally(() => {
        latest.staleAt = performance.now() + FRESH_FOR;
      }),
    };
    this.latest = latest;
    return latest.inventory;
  }

  /** After a change of our own, which the next answer must show. */
  expire(): void {
    this.latest = null;
  }
}
