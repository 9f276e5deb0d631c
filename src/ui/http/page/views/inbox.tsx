// The home screen: a card for each question, then the other running sessions.
import type { VNode } from 'preact';
import type { Standing } from '../../../../model/view.ts';
import { linkTo } from '../address.ts';
import { isNotifying, toggleNotifications } from '../calling.ts';
import type { Session } from '../session.ts';
import { state } from '../state.ts';
import { Icon, Notices, useAttempt } from './parts.tsx';
import { QuestionCard } from './question.tsx';
import { Rows } from './rows.tsx';

/** In the order in which they are shown. */
const HEADINGS: Readonly<Record<Standing, string>> = {
  blocked: 'Blocked',
  failed: 'Failed',
  done: 'Done',
  working: 'Working',
  idle: 'Idle',
  unknown: 'Status unknown',
};

const headingOf = ({ standing = 'unknown' }: Session): string => HEADINGS[standing];
const rankOf = (session: Session): number => Object.values(HEADINGS).indexOf(headingOf(session));

export function InboxView(): VNode {
  const { cards, inbox } = state;
  const { sessions = [], problems = [] } = inbox ?? {};
  const others = sessions.filter(({ question }) => !question).sort((a, b) => rankOf(a) - rankOf(b));
  const [failure, attempt] = useAttempt();
  return (
    <div class="pane">
      <div class="view inbox">
        <div class="heading">
          <h1>Inbox</h1>
          <button type="button" aria-pressed={isNotifying()} onClick={() => attempt(toggleNotifications)}>
            <Icon name="bell" />
            Notify me
          </button>
        </div>
        <section class="cards" aria-label="Questions">
          <Notices texts={[failure]} />
          {cards.map((card) => (
            <QuestionCard key={card.asker.selector} card={card} />
          ))}
          {cards.length === 0 && (
            <p class="calm">
              {sessions.length > 0 ? 'Nobody is waiting for an answer. ' : 'No agent is running. '}
              {sessions.length === 0 && <a href={linkTo('sessions')}>See past sessions</a>}
            </p>
          )}
        </section>
        <section aria-label="Other running sessions">
          <Rows
            sessions={others}
            headingOf={headingOf}
            costRoute={others.length > 0 ? 'sessions?live&cost' : null}
            withReplies
          />
          <Notices texts={problems} />
        </section>
      </div>
    </div>
  );
}
