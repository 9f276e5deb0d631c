import { isatty } from 'node:tty';
import type { Progress } from '../history/index/build.ts';
import { SECOND } from '../model/time.ts';

/** Work that is over sooner than this needs no explaining. */
const QUIET_START = SECOND / 2;
const CLEAR_LINE = '\r\x1b[K';

/** Runs `work` with a progress line on the terminal, if there is one. */
export async function withProgress<T>(work: (progress: Progress) => Promise<T>): Promise<T> {
  let due = Date.now() + QUIET_START;
  let shown = false;
  const progress: Progress = (done, total) => {
    if (Date.now() < due || !isatty(2)) return;
    due = Date.now() + SECOND / 10;
    shown = true;
    process.stderr.write(`${CLEAR_LINE}Indexing: ${done} of ${total} transcripts. Ctrl-C keeps what is done.`);
  };
  try {
    return await work(progress);
  } finally {
    if (shown) process.stderr.write(CLEAR_LINE);
  }
}
