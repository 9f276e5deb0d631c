// A worker thread's program.
import { parentPort } from 'node:worker_threads';
import { BUILT_IN_HANDLERS } from '../../inventory/handlers.ts';
import { digestSome, type Job } from './digest.ts';

parentPort?.on('message', (jobs: Job[]) => parentPort?.postMessage(digestSome(jobs, BUILT_IN_HANDLERS)));
