import { isatty } from 'node:tty';
import type { Progress } from '../../model/plan.ts';
import { SECOND } from '../../model/time.ts';

/** Work that is over sooner than this needs no explaining. */
const QUIET_START = SECOND / 2;
const CLEAR_LINE = '\r\x1b[K';

const indexing = (count: string): string => `Indexing: ${count} transcripts. Ctrl-C keeps what is done.`;

/** Runs `work` with a progress line on the terminal, if there is one. `describe` takes a count such as "3 of 20". */
export async function withProgress<T>(
  work: (progress: Progress) => Promise<T>,
  describe = indexing,
  { isLong } = { isLong: false },
): Promise<T> {
  let due = performance.now() + (isLong ? 0 : QUIET_START);
  let shown = false;
  const progress: Progress = (done, total) => {
    if (performance.now() < due || !isatty(2)) return;
    due = performance.now() + SECOND / 10;
    shown = true;
    process.stderr.write(CLEAR_LINE + describe(`${done} of ${total}`));
  };
  try {
    return await work(progress);
  } finally {
    if (shown) process.stderr.write(CLEAR_LINE);
  }
}
