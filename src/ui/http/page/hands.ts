// Knows when the user's hand is on the page, so that nothing moves under it.
import { useRef } from 'preact/hooks';
import { SECOND } from '../../../model/time.ts';
import { state, update } from './state.ts';

const HAND_LINGERS = 1.5 * SECOND;
let lastTouched = 0;

export function watchHands(): void {
  const listen = (names: string, react: () => void): void => {
    for (const name of names.split(' ')) addEventListener(name, react, { capture: true, passive: true });
  };
  listen('pointerdown pointermove pointerup touchmove wheel keydown', () => {
    lastTouched = Date.now();
  });
  listen('pointerdown', () => update({ isPressed: true }));
  // The click comes after the release, and must find things where they were.
  const release = (): void => void setTimeout(() => state.isPressed && update({ isPressed: false }));
  listen('pointerup pointercancel change', release);
  // A menu that opens under the mouse keeps the release to itself.
  addEventListener('pointermove', ({ buttons }) => buttons === 0 && state.isPressed && release());
}

export const isHandNear = (): boolean => state.isPressed || Date.now() - lastTouched < HAND_LINGERS;

/** The value, or during a press the one from before it. */
export function useSteady<T>(value: T): T {
  const steady = useRef(value);
  if (!state.isPressed) steady.current = value;
  return steady.current;
}
