// The rules that keep a question's card still. It keeps its place and its text until the user can afford a change.
import type { Question } from '../../../model/question.ts';
import { SECOND } from '../../../model/time.ts';
import type { Session } from './session.ts';

export type Asker = Session & { question: Question };

export interface Card {
  /** As it was when the card was made. */
  asker: Asker;
  /** True once it has been on the screen. */
  wasShown: boolean;
  /** When its question was found to be asked no longer. */
  endedAt?: number;
  /** What its session asks instead. */
  next?: Asker;
  /** What came of a press on it. */
  answer?: { stage: 'sending' | 'done' | 'failed'; text: string };
}

/** Long enough to read what became of it. */
const LINGERS = 2.5 * SECOND;

export const newCard = (asker: Asker): Card => ({ asker, wasShown: false });

/** New cards go last. A question that the user may have read is replaced only once they have answered it, or ask for that. */
export function nextCards(cards: readonly Card[], askers: readonly Asker[], now: number, isHandNear: boolean): Card[] {
  const kept = cards.flatMap((card): Card | [] => {
    const { asker, wasShown, answer, endedAt = now } = card;
    const next = askers.find(({ selector }) => selector === asker.selector);
    if (next?.question.id === asker.question.id) return { asker, wasShown, answer };
    const isSettled = next ? answer?.stage === 'done' : answer?.stage !== 'sending' && now - endedAt >= LINGERS;
    if (wasShown && (isHandNear || !isSettled)) return { ...card, endedAt, next };
    return next ? newCard(next) : [];
  });
  const added = askers.filter(({ selector }) => !cards.some(({ asker }) => asker.selector === selector));
  return [...kept, ...added.map(newCard)];
}
