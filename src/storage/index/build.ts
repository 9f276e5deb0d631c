// Brings stale transcripts into the index. Readers in worker threads digest them, and this thread writes what they
// return.

import { availableParallelism } from 'node:os';
import { setImmediate as turn } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { BUILT_IN_HANDLERS } from '../../config/handlers.ts';
import type { Instance } from '../../config/instances.ts';
import type { Handler, Transcript } from '../../kit/handler.ts';
import { filesWithSkippedLines } from '../../kit/lines.ts';
import { unique } from '../../model/collections.ts';
import type { Problem } from '../../model/errors.ts';
import type { Progress } from '../../model/plan.ts';
import { SECOND } from '../../model/time.ts';
import type { Pricer } from '../prices/price.ts';
import { digestSome, type IndexedPart, type IndexJob, type IndexReply } from './digest.ts';
import type { IndexWriter } from './writer.ts';

export interface WantedTranscript {
  key: string;
  row: { instance: Instance; cwd: string | null };
  transcript: Transcript;
}

const JOBS_PER_ROUND = 16;
/** These are done whatever the deadline, so that a small history gives one answer on a slow machine too. */
const LEAST_ROUNDS = 8;
/** Each commit leaves a segment for the full-text index to merge, so a few large ones are faster. */
const COMMIT_EVERY = SECOND;

export interface BuildOptions extends Pick<IndexJob, 'keeps'> {
  /** Without one, no request is priced. */
  pricer?: Pricer;
  progress?: Progress;
  /** From then on it takes no more, and keeps what is done. */
  deadline?: number;
}

export class Build {
  private readonly rows: Map<string, WantedTranscript['row']>;
  private readonly unwritten: [IndexJob, IndexedPart][] = [];
  private committed = Date.now();
  private done = 0;
  private overtaken = false;
  private rounds = 0;

  constructor(
    private readonly writer: IndexWriter,
    private readonly stale: readonly WantedTranscript[],
    private readonly problems: Problem[],
    private readonly options: BuildOptions,
  ) {
    this.rows = new Map(stale.map(({ key, row }) => [key, row]));
  }

  /** Resolves to false if another process got to some of the transcripts first, so that they need another look. */
  async run(): Promise<boolean> {
    const handlers = unique(this.stale.map(({ row }) => row.instance.handler));
    const jobsOf = (builtIn: boolean): IndexJob[] =>
      this.stale
        .filter(({ row }) => BUILT_IN_HANDLERS.includes(row.instance.handler) === builtIn)
        .map(({ key, row, transcript }) => ({
          key,
          transcript,
          handler: row.instance.handler.name,
          cwd: row.cwd,
          keeps: this.options.keeps,
          cursor: this.writer.cursorOf(key),
        }));
    const [shared, local] = [jobsOf(true), jobsOf(false)];
    const readers = readersFor(shared.length, handlers);
    try {
      // A worker has only the built-in handlers.
      await Promise.all([
        ...readers.map((reader) => this.work(reader, shared)),
        this.work(inThisThread(handlers), local),
      ]);
    } finally {
      shared.length = 0;
      for (const reader of readers) reader.close();
    }
    this.commit();
    return !this.overtaken;
  }

  private async work(reader: IndexReader, queue: IndexJob[]): Promise<void> {
    while (queue.length > 0 && (this.rounds++ < LEAST_ROUNDS || Date.now() < (this.options.deadline ?? Infinity))) {
      const jobs = queue.splice(-JOBS_PER_ROUND);
      const replies = await reader.read(jobs);
      for (const [at, job] of jobs.entries()) {
        const reply = replies[at];
        if (!reply) queue.push(job);
        else if ('error' in reply) this.fail(job, reply.error, reply.kind);
        else {
          this.unwritten.push([job, reply]);
          if (reply.hasSkippedLines) filesWithSkippedLines.add(job.transcript.path);
          if (reply.finished) this.done++;
          else queue.push({ ...job, cursor: reply.cursor });
        }
      }
      if (Date.now() - this.committed > COMMIT_EVERY) this.commit();
      this.options.progress?.(this.done, this.stale.length);
    }
  }

  private commit(): void {
    if (!this.writer.add(this.unwritten.splice(0), this.options.pricer ?? null)) this.overtaken = true;
    this.committed = Date.now();
  }

  /** What the index had of the transcript stays. */
  private fail(job: IndexJob, cause: string, kind: string): void {
    this.done++;
    const path = job.transcript.path;
    if (kind === 'unreadable') this.report(job, `the index is incomplete: cannot read ${path}: ${cause}`, true);
    else if (kind === 'not understood') this.report(job, `skipped ${path}: ${cause}`, false);
  }

  private report({ key }: IndexJob, message: string, incomplete: boolean): void {
    if (this.problems.some((known) => known.message === message)) return;
    this.problems.push({ agent: this.rows.get(key)?.instance.name ?? null, message, incomplete });
  }
}

export interface IndexReader {
  read(jobs: readonly IndexJob[]): Promise<IndexReply[]>;
  close(): void;
}

/** One thread writes, and more than this many readers would only wait for it. */
const MOST_WORKERS = 4;
/** For fewer jobs, starting the threads takes longer than the work. */
const JOBS_WORTH_WORKERS = 64;
const ROUNDS_AHEAD = 8;

function inThisThread(handlers: readonly Handler[]): IndexReader {
  return { read: (jobs) => turn().then(() => digestSome(jobs, handlers)), close() {} };
}

function inWorker(): IndexReader {
  const worker = new Worker(`${__dirname}/index-worker.cjs`, { resourceLimits: { maxYoungGenerationSizeMb: 16 } });
  const waiting: { resolve(replies: IndexReply[]): void; reject(error: Error): void }[] = [];
  worker.on('message', (replies: IndexReply[]) => waiting.shift()?.resolve(replies));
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
function readersFor(jobCount: number, handlers: readonly Handler[]): IndexReader[] {
  if (jobCount < JOBS_WORTH_WORKERS) return [inThisThread(handlers)];
  const workers = Array.from({ length: Math.min(availableParallelism(), MOST_WORKERS) }, inWorker);
  return Array.from({ length: ROUNDS_AHEAD }, () => workers).flat();
}
