import type { Workspace } from '../../config/workspace.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { errorCode } from '../../model/errors.ts';
import { newQueue } from '../../model/queue.ts';
import { type Index, withIndex } from '../../queries/indexed.ts';
import type { SharedInventory } from './shared-inventory.ts';

type Question<T> = (index: Index, inventory: Inventory) => T;

/** Takes turns at the index: opening it a second time in one process would drop SQLite's locks on it. */
export class SharedIndex {
  private readonly inTurn = newQueue();
  private waiting: { questions: Question<void>[]; answered: Promise<void> } | null = null;

  constructor(
    private readonly workspace: Workspace,
    private readonly inventory: SharedInventory,
  ) {}

  /** Checking the index against the stores costs more than most questions, so all that wait share one turn. */
  ask<T>(question: Question<T>): Promise<T> {
    this.waiting ??= this.nextTurn();
    const { questions, answered } = this.waiting;
    return new Promise((resolve, reject) => {
      answered.catch(reject);
      questions.push((index, inventory) => {
        try {
          resolve(question(index, inventory));
        } catch (error) {
          // withIndex replaces a damaged index and asks again. Any other failure is this question's own.
          if (errorCode(error)?.startsWith('SQLITE_')) throw error;
          reject(error);
        }
      });
    });
  }

  private nextTurn(): NonNullable<SharedIndex['waiting']> {
    const questions: Question<void>[] = [];
    const answered = this.inTurn(async () => {
      const inventory = await this.inventory.current().finally(() => {
        this.waiting = null;
      });
      await withIndex(this.workspace, inventory, {}, (index) => {
        for (const question of questions) question(index, inventory);
      });
    });
    return { questions, answered };
  }
}
