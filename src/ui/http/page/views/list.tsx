// Every session, or those that a search finds.
import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { asObjects } from '../../../../kit/json.ts';
import { plural } from '../../../../model/text.ts';
import { HOUR, SECOND } from '../../../../model/time.ts';
import { formatCount } from '../../../../view/format.ts';
import { queryOf, replaceAddress } from '../address.ts';
import { type ApiAnswer, sentence } from '../api.ts';
import { useLoaded } from '../loading.ts';
import { type Session, sessionOf } from '../session.ts';
import { asNow, state } from '../state.ts';
import { Filters, filterParams, type Places, usePlaces } from './filters.tsx';
import { Figures, fromHome, Notices } from './parts.tsx';
import { Rows } from './rows.tsx';

const PAGE = 50;
const TYPING_PAUSE = 250;
/** More selectors would not fit in an address. */
const HITS_WITH_COSTS = 100;
const HEADINGS = ['Waiting for you', 'Running', 'Past'];

const rankOf = ({ standing }: Session): number => (standing === 'blocked' ? 0 : standing ? 1 : 2);
const search = (q: string): void => replaceAddress({ params: { q } });

function listingOf({ body, headers }: ApiAnswer): { sessions: Session[]; total: number; loosened: string } {
  return {
    sessions: asObjects(body).map(sessionOf),
    total: Number(headers.get('Agentps-Total')),
    loosened: decodeURIComponent(headers.get('Agentps-Loosened') ?? ''),
  };
}

function SearchBox({ words }: { words: string }): VNode {
  // What is typed, until the address has it.
  const [typed, setTyped] = useState<string | null>(null);
  const box = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (typed === null) return;
    const timer = setTimeout(() => {
      search(typed);
      setTyped(null);
    }, TYPING_PAUSE);
    return () => clearTimeout(timer);
  }, [typed]);
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.key !== '/' || document.activeElement?.matches('input, textarea')) return;
      event.preventDefault();
      box.current?.focus();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
  return (
    <input
      ref={box}
      type="search"
      aria-label="Search"
      placeholder="Search words, a folder or an id"
      autocomplete="off"
      autocapitalize="none"
      value={typed ?? words}
      onInput={({ currentTarget }) => setTyped(currentTarget.value)}
    />
  );
}

const TERM = /-?"[^"]*"?|\S+/g;
const isExclusion = (term: string): boolean => /^-./.test(term);

/** `--force` is hardly meant to leave out "-force". */
function DashHint({ terms }: { terms: readonly string[] }): VNode | null {
  const suspects = terms.every(isExclusion) ? terms : terms.filter((term) => /^--./.test(term));
  if (suspects.length === 0) return null;
  const quoted = terms.map((term) => (suspects.includes(term) ? `"${term.replaceAll('"', '')}"` : term)).join(' ');
  return (
    <p class="hint">
      A dash before a word leaves out the sessions that have it. To find the text, put it in quotes.
      <button type="button" onClick={() => search(quoted)}>
        Search for {quoted}
      </button>
    </p>
  );
}

function Nothing({ isSearch, places }: { isSearch: boolean; places?: Places }): VNode {
  if (Object.values(filterParams({ withStatus: true })).some(Boolean))
    return (
      <p class="hint">
        No session matches these filters.
        <button type="button" onClick={() => replaceAddress({ params: { agent: '', repo: '', status: '' } })}>
          Clear the filters
        </button>
      </p>
    );
  if (isSearch) return <p class="hint">Nothing found.</p>;
  const stores = places?.stores ?? [];
  return (
    <div class="hint">
      <p>No sessions yet. Start an agent, and it appears here. agentps looked in:</p>
      <Figures kind="facts" entries={stores.map((it) => [it.agent, `${fromHome(it.dir)} (${it.state})`])} />
    </div>
  );
}

export function SessionList(): VNode {
  const { q: words = '' } = state.address.params;
  const terms = words.match(TERM) ?? [];
  const [isSearch, filters, places] = [terms.length > 0, filterParams({ withStatus: true }), usePlaces()];
  const asked = queryOf({ q: words.trim(), ...filters });
  const [more, setMore] = useState({ asked, limit: PAGE });
  const limit = more.asked === asked ? more.limit : PAGE;

  const listRoute = `sessions${queryOf({ ...filters, limit })}`;
  const searchRoute = terms.every(isExclusion) ? null : `search${asked}&fuzzy&places&limit=${limit}`;
  // Hits do not move under the reader. Only their badges follow the inbox.
  const pace = isSearch
    ? { every: HOUR }
    : { every: 5 * SECOND, on: state.inbox?.sessions.map(({ selector, standing }) => selector + standing).join() };
  const { value, isLoading, problems } = useLoaded(isSearch ? searchRoute : listRoute, listingOf, pace);
  const { sessions: loaded = [], total = 0, loosened = '' } = value ?? {};
  const sessions = loaded.map(asNow);
  const areHits = loaded.some(({ snippets }) => snippets.length > 0);
  const named = loaded.slice(0, HITS_WITH_COSTS).flatMap(({ id, selector }) => (id ? [['selector', selector]] : []));
  const costRoute = areHits ? `sessions?cost&${new URLSearchParams(named)}` : `${listRoute}&cost`;

  return (
    <section class="list" aria-label="Sessions">
      <search class="view">
        <SearchBox words={words} />
        <Filters places={places} withStatus />
      </search>
      <div class="pane" aria-busy={isLoading}>
        <div class="view">
          <Notices texts={problems} />
          <DashHint terms={terms} />
          {isLoading && isSearch && <p class="hint">Searching… The first search reads every conversation.</p>}
          {loosened && <p class="hint">{sentence(loosened)}</p>}
          <Rows
            sessions={areHits ? sessions : sessions.sort((a, b) => rankOf(a) - rankOf(b))}
            headingOf={(session) => (areHits ? `${plural(total, 'session')} found` : (HEADINGS[rankOf(session)] ?? ''))}
            costRoute={isLoading || loaded.length === 0 ? null : costRoute}
          />
          {value && !isLoading && total === 0 && <Nothing isSearch={isSearch} places={places} />}
          {total > loaded.length && (
            <button type="button" class="more" onClick={() => setMore({ asked, limit: loaded.length + 4 * PAGE })}>
              Show more ({formatCount(total - loaded.length)} left)
            </button>
          )}
        </div>
      </div>
    </section>
  );
}
