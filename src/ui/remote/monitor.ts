// Keeps the sessions of other machines fresh. A look never waits for them: each host's answer is shown when it comes.

import type { Host } from '../../config/config.ts';
import type { Problem } from '../../model/errors.ts';
import type { SessionView } from '../../model/view.ts';
import { liveAndPast, type Monitor, type Snapshot } from '../../queries/monitor.ts';
import { ask, problemsOf } from './ask.ts';
import { readRows } from './replies.ts';

class Feed {
  /** Null until it has first answered. */
  rows: readonly SessionView[] | null = null;
  problems: readonly Problem[] = [];
  private isAsking = false;
  private owesRescan = false;
  private isDown = false;

  constructor(
    readonly host: Host,
    private readonly words: readonly string[],
    private readonly signal: AbortSignal,
    private readonly changed: () => void,
  ) {}

  /** One that is down is tried only at a rescan: a failed login every two seconds gets its user banned. */
  refresh(): void {
    if (!this.isAsking && !this.isDown) void this.look(false);
  }

  rescan(): void {
    if (this.isAsking) this.owesRescan = true;
    else void this.look(true);
  }

  private async look(isWhole: boolean): Promise<void> {
    const { host, signal } = this;
    [this.isAsking, this.owesRescan] = [true, false];
    const words = isWhole ? this.words : [...this.words, '--live'];
    const reply = await ask(host, { words, read: readRows, signal });
    if (signal.aborted) return;
    [this.isAsking, this.isDown] = [false, reply.value === null];

    const fresh = reply.value ?? [];
    const keys = new Set(fresh.map(({ key }) => key));
    const kept = isWhole || this.isDown ? [] : (this.rows ?? []).filter(({ key }) => !keys.has(key));
    const problems = problemsOf(reply);
    this.rows = [...fresh, ...kept];
    // A look at what is running does not read the stores that failed before.
    if (isWhole || problems.length > 0) this.problems = problems;
    this.changed();
    // A session that has ended must be found in the past.
    if (this.owesRescan || kept.some(({ live }) => live)) this.rescan();
  }
}

/** `words` are the `list` command that each host runs. `local` gives this machine's rows, if it is among them. */
export function hostsMonitor(hosts: readonly Host[], words: readonly string[], local: () => Monitor): Monitor {
  const here = hosts.some(({ ssh }) => ssh === null) ? local() : null;
  const closing = new AbortController();
  let own: Snapshot = { time: 0, live: [], past: [], recent: new Map(), problems: [] };
  let show: ((snapshot: Snapshot) => void) | undefined;
  const feeds = hosts
    .filter(({ ssh }) => ssh !== null)
    .map((host) => new Feed(host, words, closing.signal, () => show?.(merged())));

  const merged = (): Snapshot => ({
    time: Date.now(),
    ...liveAndPast(own.live.concat(own.past, ...feeds.map(({ rows }) => rows ?? []))),
    recent: own.recent,
    problems: [...own.problems, ...feeds.flatMap(({ problems }) => problems)],
    awaited: feeds.flatMap(({ rows, host }) => (rows ? [] : host.name)),
  });

  async function look(depth: 'refresh' | 'rescan'): Promise<Snapshot> {
    for (const feed of feeds) feed[depth]();
    own = (await here?.[depth]()) ?? own;
    return merged();
  }

  return {
    refresh: () => look('refresh'),
    rescan: () => look('rescan'),
    pagesOf: (session) => (here ?? local()).pagesOf(session),
    glimpseOf: (session) => (here ?? local()).glimpseOf(session),
    follow(listener) {
      show = listener;
    },
    close: () => closing.abort(),
  };
}
