// The card of a question: all of its text, then a button for each option.
import type { RefObject, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { GLANCE_TIME, type Option, optionText, type Question } from '../../../../model/question.ts';
import { linkTo } from '../address.ts';
import { answer, changeCard } from '../answering.ts';
import { type Card, newCard } from '../cards.ts';
import { checkConnection } from '../connection.ts';
import { canAct, state } from '../state.ts';
import { ControlIsOff, durationSince, Place } from './parts.tsx';

/** Whether an element has been in one place, showing one thing, for long enough that a press can be meant for it. */
function useStill(element: RefObject<HTMLElement | null>, showing: string): boolean {
  const [sight, setSight] = useState('');
  const [stillSight, setStillSight] = useState<string | null>(null);
  useLayoutEffect(() => setSight(`${showing} ${element.current?.offsetTop}`));
  useLayoutEffect(() => {
    setStillSight(null);
    const timer = setTimeout(() => setStillSight(sight), GLANCE_TIME);
    return () => clearTimeout(timer);
  }, [sight]);
  return stillSight === sight;
}

/** The buttons are never `disabled`, which would take the keyboard's focus away. */
function Options({ card, onPick }: { card: Card; onPick(option: Option): void }): VNode {
  const { options } = card.asker.question;
  const isOpen = canAct() && card.endedAt === undefined && (card.answer?.stage ?? 'failed') === 'failed';
  const element = useRef<HTMLDivElement>(null);
  const isReady = useStill(element, `${isOpen} ${document.hidden}`) && isOpen;
  const wasPressedReady = useRef(false);
  wasPressedReady.current &&= isReady;

  const button = (option: Option): VNode => (
    <button
      key={option.key}
      type="button"
      class={option.means ?? 'pick'}
      aria-disabled={!isReady}
      onPointerDown={() => {
        wasPressedReady.current = isReady;
      }}
      // A click by a key has no detail.
      onClick={({ detail }) => isReady && (detail === 0 || wasPressedReady.current) && onPick(option)}
    >
      {optionText(option)}
    </button>
  );
  const lasting = options.filter(({ means }) => means === 'always');
  return (
    <div class="options" ref={element}>
      {options.filter(({ means }) => means !== 'always').map(button)}
      {lasting.length > 0 && (
        <fieldset>
          <legend>Allow more than this once</legend>
          {lasting.map(button)}
        </fieldset>
      )}
      {options.length === 0 && (
        <p class="quiet">
          Answer this in its terminal: {card.asker.hasPane ? 'its dialog cannot be read' : 'it has no tmux pane'}.
        </p>
      )}
    </div>
  );
}

const headingOf = ({ kind, tool }: Question): string =>
  kind !== 'permission' ? 'Asks' : tool ? `Asks to use ${tool}` : 'Asks for permission';

const Line = ({ text }: { text: string }): VNode => (
  <div>
    {text.split(/(\S+)/).map((part, at) =>
      at % 2 === 0 ? (
        part
      ) : (
        <span key={at} class="word">
          {part}
        </span>
      ),
    )}
    {'\n'}
  </div>
);

/** It lies over the options, so that the card keeps its size. */
function Ending({ card, onRead }: { card: Card; onRead(): void }): VNode | null {
  const { next, endedAt, answer } = card;
  const done = answer?.stage === 'done' ? answer.text : undefined;
  if (!done && (endedAt === undefined || answer?.stage === 'sending')) return null;
  return (
    <div class="ending" role="status">
      <p>{done ?? (next ? 'The question has changed.' : 'This is no longer asked.')}</p>
      {next && (
        <button type="button" onClick={onRead}>
          Read the new question
        </button>
      )}
    </div>
  );
}

export function QuestionCard({ card }: { card: Card }): VNode {
  const { asker, next, wasShown, answer: given } = card;
  const { question, title, selector, waitingSince } = asker;
  const element = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (!wasShown && !document.hidden) changeCard(card, (now) => ({ ...now, wasShown: true }));
  });

  // The focus goes to the card, so that a key which is held down cannot press anything else.
  const pick = (option: Option): void => {
    checkConnection();
    element.current?.focus({ preventScroll: true });
    if (canAct()) void answer(card, option);
  };
  const readNext = (): void => {
    element.current?.focus({ preventScroll: true });
    element.current?.scrollIntoView({ block: 'nearest' });
    if (next) changeCard(card, () => newCard(next));
  };
  return (
    <article class={card.endedAt === undefined ? 'card' : 'card ended'} ref={element} tabIndex={-1} aria-label={title}>
      <header>
        <a class="title" href={linkTo('sessions', selector)}>
          {title}
        </a>
        <p class="about">
          <Place session={asker} />
        </p>
      </header>
      <h3>
        {headingOf(question)}
        {waitingSince && <span class="age">waiting {durationSince(waitingSince)}</span>}
      </h3>
      <div class={`asked ${question.kind}`}>
        {question.text.split('\n').map((line, at) => (
          <Line key={at} text={line} />
        ))}
      </div>
      <div class="answers">
        <Options key={question.id} card={card} onPick={pick} />
        <Ending card={card} onRead={readNext} />
      </div>
      {state.inbox?.control ? (
        <p class={given?.stage === 'failed' ? 'report failed' : 'report'} role="status">
          {given?.stage !== 'done' && given?.text}
        </p>
      ) : (
        <ControlIsOff />
      )}
    </article>
  );
}
