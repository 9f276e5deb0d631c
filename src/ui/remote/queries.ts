// The queries that several hosts can answer. Each host is asked side by side, and the answers are merged into one
// of the same shape as a local query's.

import type { Host } from '../../config/config.ts';
import type { Fields } from '../../kit/json.ts';
import { sum, unique } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { addTokens, noTokens, type Total } from '../../model/event.ts';
import { unmatchedTag } from '../../model/selection.ts';
import { printable } from '../../model/text.ts';
import { type ListOrder, lastActive, sortSessions } from '../../model/view.ts';
import { type Counts, type Listing, NO_COUNTS } from '../../queries/list.ts';
import type { Monitor } from '../../queries/monitor.ts';
import type { Quota } from '../../queries/quotas.ts';
import type { Answer } from '../../queries/reader.ts';
import type { Hits } from '../../queries/search.ts';
import { parseQuery, splitAtMatches } from '../../queries/terms.ts';
import type { Today } from '../../queries/today.ts';
import { type Grouping, inUsageOrder, type UsageReport } from '../../queries/usage.ts';
import { COUNTED } from '../../view/status.ts';
import { ask, problemsOf, type Question, type Reply } from './ask.ts';
import { hostsMonitor } from './monitor.ts';
import { readCounts, readHits, readQuotaWindows, readRows, readToday, readUsage } from './replies.ts';

/** Whether a host's note says that this selector matches nothing there. Version 0.1.0 has no tag, and one wording. */
function isMissOf(typed: string, note: string): boolean {
  const untagged = ['no session matches', 'no agent runs as'].map((words) => printable(`${words} "${typed}": `));
  return note.endsWith(unmatchedTag(typed)) || untagged.some((start) => note.startsWith(start));
}

/** A path under which no session can be. Unlike an id, it is no failure when it matches nothing. */
const NOWHERE = '/dev/null';

/**
 * Separates the selectors that a host misses from its other notes. A miss makes it end with 1, so where it has other
 * notes too, it is asked again without those selectors to learn whether the notes are failures.
 */
async function askOne<T>(
  host: Host,
  question: Question<T>,
  selectors: readonly string[],
): Promise<Reply<T> & { missed: string[] }> {
  const reply = await ask(host, question);
  const missed = selectors.filter((selector) => reply.notes.some((note) => isMissOf(selector, note)));
  if (missed.length === 0 || reply.value === null) return { ...reply, missed: [] };
  if (missed.length === reply.notes.length) return { ...reply, status: 0, notes: [], missed };
  const words = question.words.map((word, at) => (at > 0 && missed.includes(word) ? NOWHERE : word));
  return { ...(await ask(host, { ...question, words })), missed };
}

/** A command line that is meant for other machines. */
export class RemoteCall {
  constructor(
    readonly hosts: readonly Host[],
    private readonly words: readonly string[],
    /** As they were typed, since each host has its own agents, paths and clock to read them by. */
    private readonly options: Fields,
    private readonly configPath: string | undefined,
  ) {}

  /** `instead` replaces options, and leaves out those that it makes false. */
  wordsFor(command: string, instead: Fields = {}): string[] {
    const options = Object.entries({ ...this.options, ...instead }).flatMap(([name, given]) =>
      given === true ? `--${name}` : given ? `--${name}=${given}` : [],
    );
    return [command, ...options, ...(this.words.length > 0 ? ['--', ...this.words] : [])];
  }

  /** A selector is unmatched only if it matched on no host. */
  private async gather<Part, Whole>(question: Question<Part>, merge: (parts: Part[]) => Whole): Promise<Answer<Whole>> {
    const { hosts, words, configPath } = this;
    const replies = await Promise.all(hosts.map((host) => askOne(host, { ...question, configPath }, words)));
    // What every host refuses is a mistake in the command.
    if (replies.every(({ status }) => status === 2))
      throw new UsageError(`${replies[0]?.host.name}: ${replies[0]?.notes.at(-1)}`);
    const answered = replies.filter(({ value }) => value !== null);
    const unmatched = words.filter(
      (typed) => answered.length > 0 && answered.every(({ missed }) => missed.includes(typed)),
    );
    return {
      value: merge(answered.flatMap(({ value }) => (value === null ? [] : [value]))),
      problems: replies.flatMap(problemsOf),
      unmatched: unmatched.map((typed) =>
        typed.startsWith('pid:') ? { kind: 'pid', typed, pid: 0 } : { kind: 'id', typed, id: typed },
      ),
      isUnanswered: answered.length === 0,
    };
  }

  /** `limit` is for each host. */
  list(sort: ListOrder, limit: number | undefined, cost: boolean): Promise<Answer<Listing>> {
    const words = this.wordsFor('list', {
      sort,
      limit: Number.isFinite(limit) && `${limit}`,
      cost,
      format: false,
      'exit-code': false,
      quiet: false,
      columns: false,
      delay: false,
    });
    return this.gather({ words, read: readRows }, (parts) => ({
      sessions: sortSessions(parts.flat(), sort),
      stores: null,
    }));
  }

  counts(): Promise<Answer<Counts>> {
    return this.gather({ words: this.wordsFor('status', { format: false }), read: readCounts }, (parts) => {
      const counts = { ...NO_COUNTS };
      for (const name of COUNTED) counts[name] = sum(parts, (part) => part[name]);
      return counts;
    });
  }

  /** A host that does not answer has been named by `counts`, and leaves the figures partial. */
  async today(): Promise<Omit<Today, 'overlaps'>> {
    const question = {
      words: this.wordsFor('status', { format: '{cost_today}' }),
      read: readToday,
      configPath: this.configPath,
    };
    const replies = await Promise.all(this.hosts.map((host) => ask(host, question)));
    const parts = replies.flatMap(({ value }) => value ?? []);
    return {
      spent: addUp(parts.map(({ spent }) => spent)),
      quotas: parts.flatMap(({ quotas }) => quotas),
      isPartial: parts.length < replies.length || parts.some(({ isPartial }) => isPartial),
    };
  }

  /** A score depends on what else its index holds. So each host's best come first, then each one's second best. */
  search(text: string, limit: number, needsTotal: boolean): Promise<Answer<Hits>> {
    const { required } = parseQuery(text);
    const words = this.wordsFor('search', { 'exit-code': false, ...(needsTotal && { limit: false }) });
    return this.gather({ words, read: readHits }, (parts) => {
      const all = parts
        .flatMap((hits) => hits.map((hit, rank) => ({ ...hit, rank })))
        .sort((a, b) => a.rank - b.rank || lastActive(b.session) - lastActive(a.session));
      const hits = all.slice(0, limit).map(({ session, snippets }) => ({
        session,
        snippets: snippets.map((snippet) => ({ source: '', parts: splitAtMatches(snippet, required) })),
      }));
      return { hits, total: all.length, loosened: null };
    });
  }

  usage(by: Grouping, hasDeleted: boolean): Promise<Answer<UsageReport>> {
    return this.gather({ words: this.wordsFor('usage'), read: readUsage }, (parts) => {
      const rows = inUsageOrder(
        parts.flatMap((part) => part.rows),
        by,
      );
      return {
        by,
        rows,
        total: addUp(rows),
        deleted: addUp(parts.flatMap(({ deleted }) => deleted ?? [])),
        hasDeleted,
      };
    });
  }

  quotas(): Promise<Answer<Quota[]>> {
    return this.gather({ words: this.wordsFor('usage'), read: readQuotaWindows }, (parts) => parts.flat());
  }

  /** `local` gives this machine's sessions, if it is among the hosts. */
  monitor(local: () => Monitor): Monitor {
    return hostsMonitor(this.hosts, this.wordsFor('list', { delay: false }), local);
  }
}

function addUp(totals: readonly Total[]): Total {
  const areAllUnknown = (key: 'tokens' | 'cost'): boolean =>
    totals.length > 0 && totals.every((total) => total[key] === null);
  return {
    requests: sum(totals, ({ requests }) => requests),
    tokens: areAllUnknown('tokens') ? null : totals.flatMap(({ tokens }) => tokens ?? []).reduce(addTokens, noTokens()),
    cost: areAllUnknown('cost') ? null : sum(totals, ({ cost }) => cost ?? 0),
    unpricedModels: unique(totals.flatMap(({ unpricedModels }) => unpricedModels)).sort(),
    estimatedModels: unique(totals.flatMap(({ estimatedModels }) => estimatedModels)).sort(),
  };
}
