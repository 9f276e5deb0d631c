// The box in which a prompt is written.
import type { VNode } from 'preact';
import { draftFor, interrupt, sendDraft, setDraft } from '../prompts.ts';
import type { Session } from '../session.ts';
import { canAct, state } from '../state.ts';
import { ControlIsOff } from './parts.tsx';

const MOST_ROWS = 6;

export function PromptBox({ session: { selector, standing, hasPane, agent } }: { session: Session }): VNode {
  if (!state.inbox?.control) return <ControlIsOff />;
  if (!hasPane) return <p class="quiet">It runs in no tmux pane, so it takes prompts only in its own terminal.</p>;
  const { text, isSending, report } = draftFor(selector);
  const isFree = canAct() && !isSending;
  const canSend = isFree && text.trim() !== '';
  const send = (event: Event): void => {
    event.preventDefault();
    if (canSend) void sendDraft(selector);
  };
  return (
    <form class="prompt-box" onSubmit={send}>
      <textarea
        aria-label="Prompt"
        placeholder={standing === 'working' ? 'Queue a prompt' : `Prompt ${agent}`}
        rows={Math.min(MOST_ROWS, text.split('\n').length)}
        value={text}
        readOnly={isSending}
        onInput={({ currentTarget }) => setDraft(selector, { text: currentTarget.value })}
        onKeyDown={(event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && send(event)}
      />
      {standing === 'working' && (
        <button type="button" aria-disabled={!isFree} onClick={() => isFree && void interrupt(selector)}>
          Interrupt
        </button>
      )}
      <button type="submit" class="primary" aria-disabled={!canSend} title="Ctrl-Enter">
        Send
      </button>
      <p class={report?.isFailure ? 'report failed' : 'report'} role="status">
        {isSending ? 'Sending…' : report?.text}
      </p>
    </form>
  );
}
