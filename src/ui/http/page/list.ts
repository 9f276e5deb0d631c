// The list of sessions, with its search and filters.
import { asObjects } from '../../../kit/json.ts';
import { groupBy } from '../../../model/collections.ts';
import { plural } from '../../../model/text.ts';
import { formatCount } from '../../../view/format.ts';
import { get, Unauthorised } from './api.ts';
import { button, element, fill, notice, quiet } from './dom.ts';
import { ageOf, badge, type PageSession, pathOf, sessionOf } from './session.ts';

const PAGE = 50;

function headingOf({ status }: PageSession): string {
  if (!status) return 'Past';
  return status === 'blocked' ? 'Waiting for you' : 'Running';
}

function snippet(parts: readonly string[]): HTMLElement {
  return element('span', 'snippet', ...parts.map((part, at) => (at % 2 === 1 ? element('mark', '', part) : part)));
}

function item({ selector, title, agent, cwd, cwdMissing, status, lastUsed, snippets }: PageSession): HTMLElement {
  const folder = cwd && element('span', cwdMissing ? 'folder gone' : 'folder', cwd.split('/').at(-1) || cwd);
  if (folder) folder.title = cwdMissing ? `${cwd} is gone` : cwd;
  const age = lastUsed !== undefined && element('span', 'age', ageOf(lastUsed));
  const link = element(
    'a',
    'session',
    element('span', 'line', element('span', 'title', title), status && badge(status)),
    element('span', 'line about', element('span', 'agent', agent), folder, age),
    ...snippets.map(snippet),
  );
  link.href = `#/${pathOf(selector)}`;
  return element('li', '', link);
}

/** Every session in the server's order, which has the blocked first; or what a search found. */
export class SessionList {
  private words = '';
  private limit = PAGE;
  private asked = 0;
  private drawn = '';

  constructor(private readonly root: HTMLElement) {}

  search(words: string): void {
    if (words.trim() === this.words) return;
    [this.words, this.limit, this.drawn] = [words.trim(), PAGE, ''];
    if (this.words) fill(this.root, quiet('Searching… The first search reads every conversation.'));
    void this.load();
  }

  /** Hits stay as they are, and do not move under the reader. */
  async refresh(): Promise<void> {
    if (!this.words) await this.load();
  }

  /** Even hits, after a change that the reader made. */
  reload(): void {
    void this.load();
  }

  markOpen(): void {
    for (const link of this.root.querySelectorAll('a')) link.ariaCurrent = link.hash === location.hash ? 'page' : null;
  }

  private async load(): Promise<void> {
    const [turn, { words, limit }] = [++this.asked, this];
    try {
      const { body, headers, problems } = await (words
        ? get('search', { q: words, limit })
        : get('sessions', { limit }));
      if (turn === this.asked)
        this.draw(asObjects(body).map(sessionOf), Number(headers.get('Agentps-Total')), problems);
    } catch (error) {
      if (turn !== this.asked) return;
      this.drawn = '';
      fill(this.root, !(error instanceof Unauthorised) && notice(error));
    }
  }

  private draw(sessions: readonly PageSession[], total: number, problems: readonly string[]): void {
    // Drawing the same again would drop a click that is under way.
    const content = JSON.stringify([
      sessions,
      sessions.map(({ lastUsed }) => lastUsed && ageOf(lastUsed)),
      total,
      problems,
    ]);
    if (content === this.drawn) return;
    this.drawn = content;

    const groups = groupBy(sessions, this.words ? () => `${plural(total, 'session')} found` : headingOf);
    const showMore = (): void => {
      this.limit += 4 * PAGE;
      void this.load();
    };
    const focused = this.root.querySelector<HTMLAnchorElement>('a:focus')?.hash;
    fill(
      this.root,
      ...problems.map(notice),
      ...[...groups].flatMap(([heading, group]) => [element('h2', '', heading), element('ul', '', ...group.map(item))]),
      total === 0 && quiet(this.words ? 'Nothing found.' : 'No sessions yet. Start an agent, and it appears here.'),
      total > sessions.length && button(`Show more (${formatCount(total - sessions.length)} left)`, showMore, 'more'),
    );
    [...this.root.querySelectorAll('a')].find(({ hash }) => hash === focused)?.focus({ preventScroll: true });
    this.markOpen();
  }
}
