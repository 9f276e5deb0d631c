// Brings stale transcripts into the index: readers digest them, and this thread writes what they return.
import { BUILT_IN_HANDLERS } from '../../inventory/handlers.ts';
import type { Row } from '../../inventory/row.ts';
import type { Transcript } from '../../kit/handler.ts';
import { filesWithSkippedLines } from '../../kit/lines.ts';
import { unique } from '../../model/collections.ts';
import type { Problem } from '../../model/errors.ts';
import { SECOND } from '../../model/time.ts';
import type { Digest, Job } from './digest.ts';
import { inThisThread, type Reader, readersFor } from './readers.ts';
import type { Writer } from './writer.ts';

export interface Wanted {
  key: string;
  row: Row;
  transcript: Transcript;
}

export type Progress = (done: number, total: number) => void;

const JOBS_PER_ROUND = 16;
/** Each commit leaves a segment for the full-text index to merge, so a few large ones are faster. */
const COMMIT_EVERY = SECOND;

export class Build {
  private readonly rows: Map<string, Row>;
  private readonly unwritten: [Job, Digest][] = [];
  private committed = Date.now();
  private done = 0;
  private overtaken = false;

  constructor(
    private readonly writer: Writer,
    private readonly stale: readonly Wanted[],
    private readonly problems: Problem[],
    private readonly progress?: Progress,
  ) {
    this.rows = new Map(stale.map(({ key, row }) => [key, row]));
  }

  /** Resolves to false if another process got to some of the transcripts first, so that they need another look. */
  async run(): Promise<boolean> {
    const handlers = unique(this.stale.map(({ row }) => row.instance.handler));
    const jobsOf = (builtIn: boolean): Job[] =>
      this.stale
        .filter(({ row }) => BUILT_IN_HANDLERS.includes(row.instance.handler) === builtIn)
        .map(({ key, row, transcript }) => ({
          key,
          transcript,
          handler: row.instance.handler.name,
          cwd: row.cwd,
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

  private async work(reader: Reader, queue: Job[]): Promise<void> {
    while (queue.length > 0) {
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
      this.progress?.(this.done, this.stale.length);
    }
  }

  private commit(): void {
    if (!this.writer.add(this.unwritten.splice(0))) this.overtaken = true;
    this.committed = Date.now();
  }

  /** What the index had of the transcript stays. */
  private fail(job: Job, cause: string, kind: string): void {
    this.done++;
    const path = job.transcript.path;
    if (kind === 'unreadable') this.report(job, `the index is incomplete: cannot read ${path}: ${cause}`, true);
    else if (kind === 'not understood') this.report(job, `skipped ${path}: ${cause}`, false);
  }

  private report({ key }: Job, message: string, incomplete: boolean): void {
    if (this.problems.some((known) => known.message === message)) return;
    this.problems.push({ agent: this.rows.get(key)?.instance.name ?? null, message, incomplete });
  }
}
