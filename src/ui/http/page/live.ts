// Keeping the page up to date, and asking nothing of the server while nobody looks.
import { SECOND } from '../../../model/time.ts';
import { listen, Unauthorised } from './api.ts';

/** Events tell of status alone. Titles, times and new messages are asked for. */
const POLL = 5 * SECOND;
const RETRY = 2 * SECOND;

/** Calls that come while `work` is under way add up to one more run. */
export function coalesced(work: () => Promise<unknown>): () => void {
  let [isRunning, isDue] = [false, false];
  const run = (): void => {
    isDue = isRunning;
    if (isRunning) return;
    isRunning = true;
    void work().finally(() => {
      isRunning = false;
      if (isDue) run();
    });
  };
  return run;
}

/** `report` is told what is wrong with the connection, or '' once nothing is. */
export function keepFresh(refresh: () => void, report: (trouble: string) => void): void {
  const follow = async (signal: AbortSignal): Promise<void> => {
    const poll = setInterval(refresh, POLL);
    const ending: unknown = await listen(signal, () => {
      report('');
      refresh();
    }).catch((error: unknown) => error);
    clearInterval(poll);
    if (signal.aborted) return;
    if (ending instanceof Unauthorised) return report(ending.message);
    report('The connection to agentps is lost, so this page is out of date. Trying again…');
    setTimeout(() => void follow(signal), RETRY);
  };

  let watching = new AbortController();
  const restart = (): void => {
    watching.abort();
    watching = new AbortController();
    if (!document.hidden) void follow(watching.signal);
  };
  document.addEventListener('visibilitychange', restart);
  restart();
}
