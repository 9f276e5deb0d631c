import { expect, test } from 'vitest';
import { newCard, nextCards } from '../../../src/ui/http/page/cards.ts';

const asker = (selector, id) => ({ selector, question: { id } });
const [A1, A2, B1] = [asker('a', 1), asker('a', 2), asker('b', 1)];
const shown = (asked, fields) => ({ ...newCard(asked), wasShown: true, ...fields });
const DONE = { answer: { stage: 'done' } };

test('a new card goes last, however long it has waited', () => {
  expect(nextCards([shown(B1)], [A1, B1], 0, false)).toMatchObject([{ asker: B1 }, { asker: A1, wasShown: false }]);
});

test.for([
  ['was shown', shown(A1), false, { asker: A1, next: A2 }],
  ['was never shown', newCard(A1), true, { asker: A2 }],
  ['was answered here', shown(A1, DONE), false, { asker: A2, wasShown: false }],
  ['was answered here, by a hand that is still near', shown(A1, DONE), true, { asker: A1, next: A2 }],
])('the next question, on a card that %s', ([, card, isHandNear, after]) => {
  expect(nextCards([card], [A2], 60_000, isHandNear)).toMatchObject([after]);
});

test('a card that is no longer asked keeps its place for a moment, and for as long as a hand is near', () => {
  const ended = nextCards([shown(A1), shown(B1)], [B1], 1000, false);
  expect(ended).toMatchObject([{ asker: A1, endedAt: 1000 }, { asker: B1 }]);
  expect(nextCards(ended, [B1], 60_000, true)).toHaveLength(2);
  expect(nextCards(ended, [B1], 60_000, false)).toMatchObject([{ asker: B1 }]);
  expect(nextCards(ended, [A1, B1], 2000, false)[0].endedAt).toBeUndefined();
});
