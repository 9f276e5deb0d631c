// A worker thread's program.
import { parentPort } from 'node:worker_threads';
import { BUILT_IN_HANDLERS } from '../../config/handlers.ts';
import { digestSome, type IndexJob } from './digest.ts';

parentPort?.on('message', (jobs: IndexJob[]) => parentPort?.postMessage(digestSome(jobs, BUILT_IN_HANDLERS)));
