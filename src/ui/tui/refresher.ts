// When to look again.

import { errorMessage } from '../../model/errors.ts';
import { DAY, MINUTE, SECOND } from '../../model/time.ts';
import type { Monitor } from '../../queries/monitor.ts';
import type { ViewMessage } from './state.ts';

/** The past is read again after this many refreshes, and at least this often if they are slow. */
const REFRESHES_PER_RESCAN = 60;
const LONGEST_WITHOUT_RESCAN = 2 * MINUTE;
/** A look holds up the keys while it lasts, so it waits for a pause in typing, though not for long. */
const PAUSE = SECOND / 3;
const MOST_PUT_OFF = 5 * SECOND;

export class Refresher {
  private timer: NodeJS.Timeout | undefined;
  private queue: Promise<void> = Promise.resolve();
  private lastKey = 0;
  private lastRescan = Date.now();
  private refreshes = 0;
  private isRunning = false;

  /** `delay` is in milliseconds, and 0 means never. */
  constructor(
    private readonly monitor: Monitor,
    private readonly delay: number,
    private readonly receive: (message: ViewMessage) => void,
  ) {}

  noteKey(): void {
    this.lastKey = Date.now();
  }

  start(): void {
    this.isRunning = true;
    this.schedule();
  }

  stop(): void {
    this.isRunning = false;
    clearTimeout(this.timer);
  }

  rescan(): Promise<void> {
    [this.lastRescan, this.refreshes] = [Date.now(), 0];
    return this.look('rescan');
  }

  refresh(): Promise<void> {
    return this.look('refresh');
  }

  private look(depth: 'refresh' | 'rescan'): Promise<void> {
    clearTimeout(this.timer);
    this.queue = this.queue.then(async () => {
      const message = await this.monitor[depth]().then(
        (snapshot): ViewMessage => ({ kind: 'snapshot', snapshot }),
        (error): ViewMessage => ({ kind: 'failed', work: 'refresh', reason: `cannot refresh: ${errorMessage(error)}` }),
      );
      this.receive(message);
      this.schedule();
    });
    return this.queue;
  }

  private schedule(wait = Math.min(this.delay, DAY), due = Date.now() + wait): void {
    clearTimeout(this.timer);
    if (!this.isRunning || this.delay === 0) return;
    this.timer = setTimeout(() => {
      const now = Date.now();
      const isTyping = now - this.lastKey < PAUSE;
      const isStale = this.refreshes >= REFRESHES_PER_RESCAN || now - this.lastRescan > LONGEST_WITHOUT_RESCAN;
      if (isTyping && now - due < MOST_PUT_OFF) return this.schedule(PAUSE, due);
      this.refreshes++;
      void (isStale && !isTyping ? this.rescan() : this.look('refresh'));
    }, wait);
  }
}
