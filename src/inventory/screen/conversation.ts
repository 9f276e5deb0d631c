// Tells whether a screen shows the conversation that its agent is thought to have open.

import { basename } from 'node:path';
import { TERMINAL_TICK } from '../../kit/pairing.ts';
import { sum } from '../../model/collections.ts';
import { textOf } from '../../model/screen.ts';
import { isMessage, type Step } from '../../model/steps.ts';
import { latestSteps } from '../conversation.ts';
import type { Row } from '../row.ts';
import type { Sight } from './sight.ts';

/** Markdown is not drawn as it is written, so most of a message's last words have to do. */
const LAST_WORDS = 8;
const MOST = 0.75;

const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];

function textsOf(step: Step): string[] {
  if (isMessage(step)) return [step.text];
  return step.type === 'tool' ? [step.subject ?? [], step.paths?.map((path) => basename(path)) ?? []].flat() : [];
}

/**
 * Some pairings follow the user to another session only with its next prompt. So once they have typed in the terminal,
 * such an agent at rest has to show something of the session's last turn.
 */
export function mayShowAnother(row: Row, { screen, input }: Sight): boolean {
  const { live, session } = row;
  if (!session || !input || !live?.mayHaveMoved || live.status !== 'idle') return false;
  // An agent can take an unfinished turn off its screen. Its own word then has to do.
  if (live.match === 'exact' && session.lastTurn !== 'done') return false;
  const typed = Math.max(...live.processes.map((process) => process.terminalUse()?.input ?? Infinity));
  if (typed + TERMINAL_TICK < session.lastUsed) return false;

  const isPrompt = ({ type }: Step): boolean => type === 'prompt';
  const steps = latestSteps(row, (read) => read.some(isPrompt));
  const endings = steps
    .slice(Math.max(0, steps.findLastIndex(isPrompt)))
    .flatMap(textsOf)
    .map((text) => wordsOf(text.slice(-1000)).slice(-LAST_WORDS))
    .filter((words) => words.length > 0);
  const shown = wordsOf(textOf(screen).slice(0, input.top).join(' ')).join('');
  const lengthOf = (words: readonly string[]): number => sum(words, ({ length }) => length);
  const isShown = (words: readonly string[]): boolean =>
    lengthOf(words.filter((word) => shown.includes(word))) >= MOST * lengthOf(words);
  return endings.length > 0 && !endings.some(isShown);
}
