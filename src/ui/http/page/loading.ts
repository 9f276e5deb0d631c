// Asks the server for what a view shows, for as long as it is shown, and again after a failure.
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { errorMessage } from '../../../model/errors.ts';
import { SECOND } from '../../../model/time.ts';
import { type ApiAnswer, get } from './api.ts';
import { state } from './state.ts';

const RETRY = 2 * SECOND;
/** After a slow answer the server is given as long to rest, up to this. */
const LONGEST_REST = 10 * SECOND;

export interface Pace {
  /** The pause between two runs. */
  every: number;
  /** A change of this calls for a run at once. */
  on?: string;
}

/**
 * Runs `work` again and again while the tab is in view. A new `key` abandons the run that is under way.
 * Gives what is wrong, if the last run failed.
 */
export function useRepeated(
  key: string | null,
  work: (signal: AbortSignal) => Promise<void>,
  { every, on }: Pace,
): string | undefined {
  const [failure, setFailure] = useState<{ key: string; message: string } | null>(null);
  const latest = useRef({ work, every, on, hurry: (): void => {} });
  Object.assign(latest.current, { work, every });

  useLayoutEffect(() => {
    if (key === null || document.hidden) return;
    const over = new AbortController();
    let [isRunning, isDue, timer] = [false, false, 0];
    const run = async (): Promise<void> => {
      isDue = isRunning;
      if (isRunning || over.signal.aborted) return;
      isRunning = true;
      clearTimeout(timer);
      const began = Date.now();
      const message = await latest.current.work(over.signal).then(() => null, errorMessage);
      if (over.signal.aborted) return;
      isRunning = false;
      setFailure(message === null ? null : { key, message });
      const pause = isDue ? 0 : message === null ? latest.current.every : RETRY;
      timer = setTimeout(run, Math.max(pause, Math.min(LONGEST_REST, Date.now() - began)));
    };
    Object.assign(latest.current, { on, hurry: run });
    void run();
    return () => over.abort();
  }, [key, state.round]);

  useLayoutEffect(() => {
    if (on !== latest.current.on) latest.current.hurry();
    latest.current.on = on;
  }, [on]);

  // A lost connection is told once, for the whole page.
  return failure?.key === key && state.connection === 'live' ? failure.message : undefined;
}

export interface Loaded<T> {
  /** The latest answer. It is to an earlier route while `isLoading`. */
  value: T | undefined;
  isLoading: boolean;
  /** A failure, and what the server could not read. */
  problems: string[];
}

/** A route of null asks nothing. */
export function useLoaded<T>(route: string | null, parse: (answer: ApiAnswer) => T, pace: Pace): Loaded<T> {
  const [loaded, setLoaded] = useState<{ route: string | null; value: T; problems: string[] } | null>(null);
  const load = async (signal: AbortSignal): Promise<void> => {
    const answer = await get(route ?? '', signal);
    if (!signal.aborted) setLoaded({ route, value: parse(answer), problems: answer.problems });
  };
  const failure = useRepeated(route, load, { ...pace, on: `${pace.on} ${state.inbox?.config}` });
  const isCurrent = loaded?.route === route;
  return {
    value: route !== null && (isCurrent || !failure) ? loaded?.value : undefined,
    isLoading: route !== null && !isCurrent && !failure,
    problems: failure ? [failure] : isCurrent ? loaded.problems : [],
  };
}
