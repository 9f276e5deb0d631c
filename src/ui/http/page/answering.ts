// What happens to the cards: new inboxes, and the user's answers.
import { errorMessage } from '../../../model/errors.ts';
import { type Option, optionText } from '../../../model/question.ts';
import { Refused, submit } from './api.ts';
import { type Asker, type Card, nextCards } from './cards.ts';
import { isHandNear } from './hands.ts';
import { routeOf } from './session.ts';
import { update } from './state.ts';

export function advanceCards(): void {
  update(({ cards, inbox }) => {
    const askers = inbox?.sessions.filter((session): session is Asker => session.question !== undefined) ?? [];
    return { cards: nextCards(cards, askers, Date.now(), isHandNear()) };
  });
}

/** Does nothing once the card has another question. */
export function changeCard({ asker }: Card, change: (card: Card) => Card): void {
  update(({ cards }) => ({ cards: cards.map((card) => (card.asker === asker ? change(card) : card)) }));
}

/** The server takes it only for the question on the card, and only once. */
export async function answer(card: Card, option: Option): Promise<void> {
  const { selector, question } = card.asker;
  const report = (answer: Card['answer']): void => changeCard(card, (now) => ({ ...now, answer }));
  report({ stage: 'sending', text: 'Answering…' });
  try {
    await submit('POST', `${routeOf(selector)}/answer`, { answer: option.key, expect: question.id });
    report({ stage: 'done', text: `Answered: ${optionText(option)}` });
  } catch (error) {
    const advice = error instanceof Refused ? '' : ' Pressing again cannot answer twice.';
    report({ stage: 'failed', text: errorMessage(error) + advice });
  }
}
