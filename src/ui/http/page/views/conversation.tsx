// A session's conversation. It follows the end while the reader is there, and otherwise stays where they are.
import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { SECOND } from '../../../../model/time.ts';
import { useRepeated } from '../loading.ts';
import type { Session } from '../session.ts';
import { type Move, moved, readerOf, type Stretch } from '../stretch.ts';
import { Icon, Notices } from './parts.tsx';
import { Steps } from './steps.tsx';

const NEAR_END = 40;

const roomBelow = ({ scrollHeight, scrollTop, clientHeight }: Element): number =>
  scrollHeight - scrollTop - clientHeight;
const endOf = ({ first, steps }: Stretch): number => first + steps.length;

interface Reading {
  /** With the move that led to it. */
  shown: { stretch: Stretch; move: Move } | null;
  failure?: string;
  go(move: Move): void;
}

/** A move is tried until it is made. After that, the same loop asks for news. */
function useReading({ selector, standing, lastUsed }: Session, opening: Move): Reading {
  const [shown, setShown] = useState<Reading['shown']>(null);
  const [wish, setWish] = useState({ number: 0, move: opening });
  const done = useRef({ number: -1, stretch: null as Stretch | null });
  const work = async (signal: AbortSignal): Promise<void> => {
    const move = done.current.number === wish.number ? 'news' : wish.move;
    const stretch = await moved(done.current.stretch, move, readerOf(selector, signal));
    if (!stretch || signal.aborted) return;
    done.current = { number: wish.number, stretch };
    setShown({ stretch, move });
  };
  const pace = { every: standing ? SECOND : 3 * SECOND, on: `${standing} ${lastUsed}` };
  const failure = useRepeated(String(wish.number), work, pace);
  return { shown, failure, go: (move) => setWish({ number: wish.number + 1, move }) };
}

export function Conversation({ session, find }: { session: Session; find?: string }): VNode {
  const { shown, failure, go } = useReading(session, find ? { find } : 'end');
  const { stretch, move } = shown ?? {};
  const scroller = useRef<HTMLElement>(null);
  const place = useRef({ isFollowing: false, top: 0, seen: 0 });
  const [isAway, setAway] = useState(false);

  const follow = (isFollowing: boolean): void => {
    const pane = scroller.current;
    if (!pane || !stretch) return;
    if (isFollowing) pane.scrollTop = pane.scrollHeight;
    const seen = isFollowing || move !== 'news' ? endOf(stretch) : place.current.seen;
    place.current = { isFollowing, top: pane.scrollTop, seen };
    setAway(!isFollowing);
  };
  const isAtEnd = (): boolean =>
    stretch?.reachesEnd === true && !!scroller.current && roomBelow(scroller.current) < NEAR_END;
  // Only the reader scrolls up. The end can also leave the view because more has come.
  const onScroll = ({ currentTarget: { scrollTop } }: { currentTarget: HTMLElement }): void => {
    const { isFollowing, top } = place.current;
    if (isFollowing ? scrollTop < top && !isAtEnd() : isAtEnd()) follow(!isFollowing);
  };

  // Measured before the new steps are drawn.
  const roomBefore = useMemo(() => (scroller.current ? roomBelow(scroller.current) : 0), [shown]);
  useLayoutEffect(() => {
    const pane = scroller.current;
    if (!pane) return;
    const hit = typeof move === 'object' && (pane.querySelector('.hit mark') ?? pane.querySelector('.hit'));
    if (hit) hit.scrollIntoView({ block: 'center' });
    else if (move === 'start') pane.scrollTop = 0;
    else if (move === 'earlier') pane.scrollTop += roomBelow(pane) - roomBefore;
    const wantsEnd = move === 'news' ? place.current.isFollowing : move === 'end' || (typeof move === 'object' && !hit);
    follow((wantsEnd && stretch?.reachesEnd) || isAtEnd());
  }, [shown]);

  // A question or a keyboard takes room from below.
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      if (entry && place.current.isFollowing) entry.target.scrollTop = entry.target.scrollHeight;
      place.current.top = entry?.target.scrollTop ?? 0;
    });
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);

  const steps = useMemo(() => {
    const hit = find && stretch?.found !== undefined ? { number: stretch.found, query: find } : undefined;
    return stretch && <Steps steps={stretch.steps} hit={hit} />;
  }, [stretch]);
  const unseen = stretch?.steps.filter(({ number, type }) => number >= place.current.seen && type !== 'result').length;
  return (
    <div class="conversation">
      <section
        class="pane"
        aria-label="Conversation"
        ref={scroller}
        onScroll={onScroll}
        // Whoever opens a fold wants to read it.
        onToggleCapture={() => requestAnimationFrame(() => isAtEnd() || follow(false))}
      >
        <div class="view">
          {stretch && stretch.first > 0 && (
            <button type="button" class="more" onClick={() => go('earlier')}>
              Show earlier
            </button>
          )}
          {steps || (!failure && <p class="hint">Loading…</p>)}
          {stretch?.steps.length === 0 && <p class="hint">Its agent has stored no messages on this machine.</p>}
          {stretch && !stretch.reachesEnd && (
            <button type="button" class="more" onClick={() => go('later')}>
              Show later
            </button>
          )}
        </div>
      </section>
      <div class="jumps">
        {stretch && (stretch.first > 0 || stretch.steps.length > 10) && (
          <button type="button" aria-label="Go to the start" title="Go to the start" onClick={() => go('start')}>
            <Icon name="top" />
          </button>
        )}
        {isAway && (
          <button type="button" class={unseen ? 'primary' : ''} onClick={() => go('end')}>
            <Icon name="down" />
            {unseen ? `${unseen} new` : 'Go to the end'}
          </button>
        )}
        <Notices texts={[failure]} />
      </div>
    </div>
  );
}
