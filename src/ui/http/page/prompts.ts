// The prompts that the user is writing, and their sending. A draft outlasts a reload of its tab.
import { asText, parseObject } from '../../../kit/json.ts';
import { errorMessage } from '../../../model/errors.ts';
import { Refused, submit } from './api.ts';
import { routeOf } from './session.ts';
import { state, update } from './state.ts';

export interface Draft {
  text: string;
  /** Stays from the first try until it is known what came of it, so that no retry sends the text twice. */
  requestId?: string;
  isSending?: boolean;
  report?: { text: string; isFailure: boolean };
}

export function draftFor(selector: string): Draft {
  const { text, requestId } = parseObject(sessionStorage.getItem(`draft ${selector}`));
  return state.drafts[selector] ?? { text: asText(text) ?? '', requestId: asText(requestId) };
}

export function setDraft(selector: string, draft: Draft): void {
  update(({ drafts }) => ({ drafts: { ...drafts, [selector]: draft } }));
  sessionStorage.setItem(`draft ${selector}`, JSON.stringify({ text: draft.text, requestId: draft.requestId }));
}

export async function sendDraft(selector: string): Promise<void> {
  const { text, requestId = crypto.randomUUID() } = draftFor(selector);
  setDraft(selector, { text, requestId, isSending: true });
  try {
    await submit('POST', `${routeOf(selector)}/send`, { text, request_id: requestId });
    setDraft(selector, { text: '', report: { text: 'Sent.', isFailure: false } });
  } catch (error) {
    const isUntyped = error instanceof Refused && error.status < 500 && error.code !== 'not_confirmed';
    const advice = isUntyped ? 'Nothing was typed.' : 'Sending it again unchanged cannot send it twice.';
    const report = { text: `${errorMessage(error)} ${advice}`, isFailure: true };
    // A refusal of this try says nothing of an earlier one, unless it is the action's own, which has a code.
    setDraft(selector, { text, requestId: isUntyped && error.code ? undefined : requestId, report });
  }
}

export async function interrupt(selector: string): Promise<void> {
  const draft = draftFor(selector);
  setDraft(selector, { ...draft, isSending: true, report: undefined });
  const report = await submit('POST', `${routeOf(selector)}/send`, { interrupt: true }).then(
    () => ({ text: 'Interrupted.', isFailure: false }),
    (error: unknown) => ({ text: errorMessage(error), isFailure: true }),
  );
  setDraft(selector, { ...draft, report });
}
