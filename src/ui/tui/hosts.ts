// Rows from other machines. A look never waits for them: each host's answer is shown when it comes.
import type { Host } from '../../config/config.ts';
import { keyOf, type Row } from '../../inventory/row.ts';
import type { Problem } from '../../model/errors.ts';
import { ask } from '../remote/ask.ts';
import { rowsReader } from '../remote/rows.ts';
import { liveAndPast, type RowSource, type Snapshot } from './source.ts';

class Feed {
  /** Null until it has first answered. */
  rows: readonly Row[] | null = null;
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
    const { value, status, notes } = await ask(host, { words, read: rowsReader, signal });
    if (signal.aborted) return;
    [this.isAsking, this.isDown] = [false, value === null];

    const fresh = value?.map(({ row }) => row) ?? [];
    const keys = new Set(fresh.map(keyOf));
    const kept = isWhole || this.isDown ? [] : (this.rows ?? []).filter((row) => !keys.has(keyOf(row)));
    const problems = notes.map((message) => ({ agent: host.name, message, incomplete: status !== 0 }));
    this.rows = [...fresh, ...kept];
    // A look at what is running does not read the stores that failed before.
    if (isWhole || problems.length > 0) this.problems = problems;
    this.changed();
    // A session that has ended must be found in the past.
    if (this.owesRescan || kept.some(({ live }) => live)) this.rescan();
  }
}

/** `words` are the `list` command that each host runs. `local` gives this machine's rows, if it is among them. */
export function hostsSource(hosts: readonly Host[], words: readonly string[], local: () => RowSource): RowSource {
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
    follow(listener) {
      show = listener;
    },
    close: () => closing.abort(),
  };
}
