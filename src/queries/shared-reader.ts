// A reader for servers. All requests share one look at the machine, and take turns at the index.

import { statSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Workspace } from '../config/workspace.ts';
import { type Choice, type ChooseOptions, chooseFrom } from '../inventory/choose.ts';
import { type Inventory, LIVE_ONLY, type Scope, takeInventory } from '../inventory/inventory.ts';
import { isStored, keyOf } from '../inventory/row.ts';
import { type SelectOptions, scopeOf } from '../inventory/select.ts';
import { stampOf } from '../kit/files.ts';
import { errorCode, errorMessage, type Problem } from '../model/errors.ts';
import { newQueue } from '../model/queue.ts';
import type { Selection } from '../model/selection.ts';
import { SECOND } from '../model/time.ts';
import { type Index, keepingIndex, readIndex } from './indexed.ts';
import type { Reader } from './reader.ts';

/** How long one look is shared. */
export const FRESH_FOR = SECOND;

/** A page asks what runs all the time, and that must not cost a look at the whole history. */
const SCOPES = { running: { past: LIVE_ONLY, listing: true }, all: {} } satisfies Record<string, Scope>;
type Reach = keyof typeof SCOPES;

interface Look {
  taken: Promise<{ workspace: Workspace; inventory: Inventory }>;
  staleAt: number;
}

interface Question {
  /** The look that was the latest when it was asked. */
  look: Look;
  ask(index: Index, inventory: Inventory): void;
  fail(error: unknown): void;
}

function stampOfConfig({ config }: Workspace): string {
  const stats = statSync(config.path, { throwIfNoEntry: false });
  return stats ? stampOf(stats) : '';
}

export class SharedReader implements Reader {
  /** Changes whenever the configuration file does. */
  configStamp: string;
  private running = '';
  private configProblems: Problem[] = [];
  private readonly inTurn = newQueue();
  private readonly lookInTurn = newQueue();
  private readonly looks = new Map<Reach, Look>();
  private readonly questions: Question[] = [];
  /** Opening the index a second time in one process would drop SQLite's locks on it. */
  private isAnswering = false;

  constructor(
    public workspace: Workspace,
    private readonly reopen: () => Promise<Workspace>,
  ) {
    this.configStamp = stampOfConfig(workspace);
  }

  async choose(selection: Selection, options: ChooseOptions = {}): Promise<Choice> {
    const isOfRunning = options.least && options.listing && scopeOf(selection).past === LIVE_ONLY;
    const { inventory } = await this.current(isOfRunning ? 'running' : 'all').taken;
    return chooseFrom(inventory, selection, options);
  }

  withIndex<T>(selection: Selection, options: SelectOptions, use: (index: Index, choice: Choice) => T): Promise<T> {
    return new Promise((resolve, fail) => {
      const ask: Question['ask'] = (index, inventory) => resolve(use(index, chooseFrom(inventory, selection, options)));
      const look = this.current('all');
      look.taken.catch(fail);
      this.questions.push({ look, ask, fail });
      if (!this.isAnswering) void this.answerAll();
    });
  }

  /** Waits for a turn of the loop to itself. Node takes one new connection a turn, so busy clients must not fill one. */
  turn(): Promise<void> {
    return this.inTurn(nextTurn);
  }

  /** After a change of our own, which the next answer must show. */
  expire(): void {
    this.looks.clear();
  }

  /** A look is taken only when someone asks, and never twice at once. */
  private current(reach: Reach): Look {
    const latest = this.looks.get(reach);
    if (latest && performance.now() < latest.staleAt) return latest;
    const look = {
      // Counted from the end, so that a slow store cannot keep the server reading without a pause.
      staleAt: Infinity,
      taken: this.lookInTurn(() => this.take(reach)).finally(() => {
        look.staleAt = performance.now() + FRESH_FOR;
      }),
    };
    this.looks.set(reach, look);
    return look;
  }

  private async take(reach: Reach): Look['taken'] {
    await this.followConfig();
    const { workspace } = this;
    const inventory = await takeInventory(workspace, SCOPES[reach]);
    inventory.problems.push(...this.configProblems);
    if (reach === 'running') this.noteRunning(inventory);
    return { workspace, inventory };
  }

  /** Whoever hears of a new session asks about it next, and an older look at all sessions would not have it. */
  private noteRunning({ rows }: Inventory): void {
    const running = rows.map((row) => `${keyOf(row)} ${isStored(row)} ${row.live?.status}`).join();
    if (running !== this.running) this.looks.delete('all');
    this.running = running;
  }

  private async followConfig(): Promise<void> {
    const stamp = stampOfConfig(this.workspace);
    if (stamp === this.configStamp) return;
    try {
      this.workspace = await this.reopen();
      this.configProblems = [];
    } catch (error) {
      const message = `${errorMessage(error)}. The earlier configuration is still in use`;
      this.configProblems = [{ agent: null, message, incomplete: false }];
    }
    this.configStamp = stamp;
    this.expire();
  }

  /** Checking the index against the stores costs more than most questions, so those of one look share that. */
  private async answerAll(): Promise<void> {
    this.isAnswering = true;
    while (this.questions.length > 0) {
      const look = this.current('all');
      // A later look will do for those that have waited.
      for (const question of this.questions) question.look = look;
      try {
        const { workspace, inventory } = await look.taken;
        await keepingIndex(workspace, inventory, {}, (index) => this.answer(look, index, inventory));
      } catch (error) {
        while (this.questions[0]?.look === look) this.questions.shift()?.fail(error);
      }
    }
    this.isAnswering = false;
  }

  /** Each question lets the requests that have come meanwhile go first, since those that need no index are quick. */
  private async answer(look: Look, index: Index, inventory: Inventory): Promise<void> {
    for (let [question] = this.questions; question?.look === look; [question] = this.questions) {
      const { ask, fail } = question;
      try {
        readIndex(index, (current) => ask(current, inventory));
      } catch (error) {
        // A damaged index is replaced and asked again. Any other failure is this question's own.
        if (errorCode(error)?.startsWith('SQLITE_')) throw error;
        fail(error);
      }
      this.questions.shift();
      await this.turn();
      // Another agentps has written to it, so it has to be checked again.
      if (index.hasChanged()) return;
    }
  }
}
