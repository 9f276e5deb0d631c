// Sessions as rows under headings.
import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { asObjects } from '../../../../kit/json.ts';
import { groupBy, unique } from '../../../../model/collections.ts';
import { SECOND } from '../../../../model/time.ts';
import { linkTo } from '../address.ts';
import type { ApiAnswer } from '../api.ts';
import { useSteady } from '../hands.ts';
import { useLoaded } from '../loading.ts';
import { costNotes, costOf, type Session, sessionOf } from '../session.ts';
import { state } from '../state.ts';
import { withoutMarkup } from './markdown.tsx';
import { Badge, durationSince, Place } from './parts.tsx';

type Costs = ReadonlyMap<string, { text?: string; notes: string }>;

const costsOf = ({ body }: ApiAnswer): Costs =>
  new Map(
    asObjects(body).map((row) => [sessionOf(row).selector, { text: costOf(row), notes: costNotes(row).join(' ') }]),
  );

const NEARLY_FULL = 0.8;
const isMatch = (_: string, at: number): boolean => at % 2 === 1;

/** What a hit matched, as a query. After a loose search that is not what was typed. */
function findOf({ snippets }: Session): string {
  const words = unique(snippets.flatMap((parts) => parts.filter(isMatch)));
  return words.map((word) => `"${word.replaceAll('"', ' ')}"`).join(' ');
}

function Row({ session, costs, says }: { session: Session; costs?: Costs; says?: string }): VNode {
  const { selector, title, standing, lastUsed, context, snippets } = session;
  const cost = costs?.get(selector);
  return (
    <a
      class="session"
      href={linkTo('sessions', selector, { find: findOf(session) })}
      aria-current={selector === state.address.selector ? 'page' : undefined}
    >
      <span class="line">
        <span class="title">{title}</span>
        {standing && <Badge standing={standing} />}
        <span class="age">{lastUsed !== undefined && durationSince(lastUsed)}</span>
      </span>
      <span class="about">
        <Place session={session} />
        <span class="numbers">
          {context !== null && (
            <span class={context >= NEARLY_FULL ? 'context full' : 'context'} title="How full its context is">
              {Math.round(100 * context)}% ctx
            </span>
          )}
          {cost?.text && (
            <span class="cost" title={cost.notes || 'Estimated cost'}>
              {cost.text}
            </span>
          )}
        </span>
      </span>
      {says && <span class="says">{withoutMarkup(says)}</span>}
      {snippets.map((parts, number) => (
        <span key={number} class="snippet">
          {parts.map((part, at) => (isMatch(part, at) ? <mark key={at}>{part}</mark> : part))}
        </span>
      ))}
    </a>
  );
}

interface RowsProps {
  /** In the order of their headings. */
  sessions: readonly Session[];
  headingOf(session: Session): string;
  /** A route that lists them with their costs. Those need the index, so the rows do not wait for them. */
  costRoute: string | null;
  withReplies?: boolean;
}

/** Headings and rows are siblings, so that a row stays the same element when it goes under another heading. */
export function Rows({ sessions, headingOf, costRoute, withReplies }: RowsProps): VNode {
  const { value: costs } = useLoaded(costRoute, costsOf, { every: 30 * SECOND, on: String(sessions.length) });
  const groups = useSteady(groupBy(sessions, headingOf));
  // Some browsers take the focus from an element that is moved.
  const focused = document.activeElement;
  useLayoutEffect(() => {
    if (focused instanceof HTMLAnchorElement && document.activeElement !== focused)
      focused.focus({ preventScroll: true });
  });
  return (
    <div class="rows">
      {[...groups].flatMap(([heading, group]) => [
        <h2 key={heading}>{heading}</h2>,
        ...group.map((session) => (
          <Row
            key={session.selector}
            session={session}
            costs={costs}
            says={withReplies ? session.lastReply : undefined}
          />
        )),
      ])}
    </div>
  );
}
