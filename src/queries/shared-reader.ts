// A reader for servers. All requests share one look at the machine, and take turns at the index.

import type { Workspace } from '../config/workspace.ts';
import { type Choice, type ChooseOptions, chooseFrom } from '../inventory/choose.ts';
import { type Inventory, takeInventory } from '../inventory/inventory.ts';
import type { SelectOptions } from '../inventory/select.ts';
import { errorCode } from '../model/errors.ts';
import { newQueue } from '../model/queue.ts';
import type { Selection } from '../model/selection.ts';
import { SECOND } from '../model/time.ts';
import { type Index, withIndex } from './indexed.ts';
import type { Reader } from './reader.ts';

/** How long one look is shared. */
export const FRESH_FOR = SECOND;

type Question = (index: Index, inventory: Inventory) => void;

export class SharedReader implements Reader {
  private readonly lookInTurn = newQueue();
  private latest: { inventory: Promise<Inventory>; staleAt: number } | null = null;
  /** Opening the index a second time in one process would drop SQLite's locks on it. */
  private readonly askInTurn = newQueue();
  private waiting: { questions: Question[]; answered: Promise<void> } | null = null;

  constructor(readonly workspace: Workspace) {}

  async choose(selection: Selection, options?: ChooseOptions): Promise<Choice> {
    return chooseFrom(await this.current(), selection, options);
  }

  /** Checking the index against the stores costs more than most questions, so all that wait share one turn. */
  withIndex<T>(selection: Selection, options: SelectOptions, use: (index: Index, choice: Choice) => T): Promise<T> {
    this.waiting ??= this.nextTurn();
    const { questions, answered } = this.waiting;
    return new Promise((resolve, reject) => {
      answered.catch(reject);
      questions.push((index, inventory) => {
        try {
          resolve(use(index, chooseFrom(inventory, selection, options)));
        } catch (error) {
          // A damaged index is replaced and asked again. Any other failure is this question's own.
          if (errorCode(error)?.startsWith('SQLITE_')) throw error;
          reject(error);
        }
      });
    });
  }

  /** After a change of our own, which the next answer must show. */
  expire(): void {
    this.latest = null;
  }

  /** A look is taken only when someone asks, and never twice at once. */
  private current(): Promise<Inventory> {
    if (this.latest && performance.now() < this.latest.staleAt) return this.latest.inventory;
    const latest = {
      // Counted from the end, so that a slow store cannot keep the server reading without a pause.
      staleAt: Infinity,
      inventory: this.lookInTurn(() => takeInventory(this.workspace)).finally(() => {
        latest.staleAt = performance.now() + FRESH_FOR;
      }),
    };
    this.latest = latest;
    return latest.inventory;
  }

  private nextTurn(): NonNullable<SharedReader['waiting']> {
    const questions: Question[] = [];
    const answered = this.askInTurn(async () => {
      const inventory = await this.current().finally(() => {
        this.waiting = null;
      });
      await withIndex(this.workspace, inventory, {}, (index) => {
        for (const question of questions) question(index, inventory);
      });
    });
    return { questions, answered };
  }
}
