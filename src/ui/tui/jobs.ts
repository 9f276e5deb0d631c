// Long reading runs in a child process. Keys never wait for it, it can be dropped at once, and its memory goes with it.

import type { ChildProcess } from 'node:child_process';
import { errorMessage } from '../../model/errors.ts';
import { platform } from '../../platform/index.ts';
import type { BackgroundJob, ViewMessage } from './state.ts';

export interface Order {
  job: BackgroundJob;
  configPath: string | undefined;
}

/** A cursor that is only passing over a row starts nothing. */
const WAIT: Readonly<Record<BackgroundJob['kind'], number>> = { detail: 80, search: 0, today: 0 };

export class Jobs {
  private readonly running = new Map<BackgroundJob['kind'], { timer: NodeJS.Timeout; child?: ChildProcess }>();

  constructor(
    private readonly configPath: string | undefined,
    private readonly receive: (message: ViewMessage) => void,
  ) {}

  /** Takes the place of any other of its kind. */
  start(job: BackgroundJob): void {
    this.cancel(job.kind);
    const isCurrent = (): boolean => this.running.get(job.kind)?.timer === timer;
    const fail = (reason: string): void => {
      if (isCurrent()) this.receive({ kind: 'failed', work: job.kind, reason });
    };
    const spawn = async (): Promise<void> => {
      const launch = { path: process.execPath, args: [`${__dirname}/top-job.cjs`] };
      // Out of our job, it is not stopped by Ctrl-Z while it holds the index's lock.
      const child = await platform.start(launch, { stdio: ['ignore', 'ignore', 'ignore', 'ipc'], detached: true });
      this.running.set(job.kind, { timer, child });
      child.on('message', (message: ViewMessage) => isCurrent() && this.receive(message));
      child.on('error', (error) => fail(errorMessage(error)));
      child.on(
        'exit',
        (code, signal) => code !== 0 && fail(`the ${job.kind} ended with ${signal ?? `status ${code}`}`),
      );
      child.send({ job, configPath: this.configPath } satisfies Order);
    };
    const timer = setTimeout(() => spawn().catch((error) => fail(errorMessage(error))), WAIT[job.kind]);
    this.running.set(job.kind, { timer });
  }

  /** The index is written in transactions, so the next job goes on from where this one was. */
  cancel(kind: BackgroundJob['kind']): void {
    const { timer, child } = this.running.get(kind) ?? {};
    this.running.delete(kind);
    clearTimeout(timer);
    child?.kill('SIGKILL');
    child?.unref();
  }

  close(): void {
    for (const kind of this.running.keys()) this.cancel(kind);
  }
}
