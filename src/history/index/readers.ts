import { availableParallelism } from 'node:os';
import { setImmediate as turn } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { Handler } from '../../kit/handler.ts';
import { digestSome, type Job, type Reply } from './digest.ts';

export interface Reader {
  read(jobs: readonly Job[]): Promise<Reply[]>;
  close(): void;
}

/** One thread writes, and more than this many readers would only wait for it. */
const MOST_WORKERS = 4;
/** For fewer jobs, starting the threads takes longer than the work. */
const JOBS_WORTH_WORKERS = 64;
const ROUNDS_AHEAD = 8;

export function inThisThread(handlers: readonly Handler[]): Reader {
  return { read: (jobs) => turn().then(() => digestSome(jobs, handlers)), close() {} };
}

function inWorker(): Reader {
  const worker = new Worker(`${__dirname}/index-worker.cjs`, { resourceLimits: { maxYoungGenerationSizeMb: 16 } });
  const waiting: { resolve(replies: Reply[]): void; reject(error: Error): void }[] = [];
  worker.on('message', (replies: Reply[]) => waiting.shift()?.resolve(replies));
  worker.on('error', (error) => {
    for (const { reject } of waiting.splice(0)) reject(error);
  });
  return {
    read(jobs) {
      worker.postMessage(jobs);
      return new Promise((resolve, reject) => waiting.push({ resolve, reject }));
    },
    close: () => void worker.terminate(),
  };
}

/** Readers for jobs of built-in handlers. Each worker is listed several times, so that it has more to do while we write. */
export function readersFor(jobCount: number, handlers: readonly Handler[]): Reader[] {
  if (jobCount < JOBS_WORTH_WORKERS) return [inThisThread(handlers)];
  const workers = Array.from({ length: Math.min(availableParallelism(), MOST_WORKERS) }, inWorker);
  return Array.from({ length: ROUNDS_AHEAD }, () => workers).flat();
}
