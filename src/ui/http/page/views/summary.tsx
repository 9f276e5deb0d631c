// The figures and facts of one session, and what can be done with it.
import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { asList, asNumber, asObject, asText, type Fields } from '../../../../kit/json.ts';
import { SECOND } from '../../../../model/time.ts';
import { formatBytes, formatCount, formatShortCount } from '../../../../view/format.ts';
import { download, submit } from '../api.ts';
import { costNotes, costOf, routeOf, type Session, timeOf, tokenCount } from '../session.ts';
import { askAgain } from '../state.ts';
import { Bars, dateOf, Figures, fromHome, Notes, Notices, useAttempt } from './parts.tsx';

function formatted(value: unknown, format: (amount: number) => string): string | undefined {
  const amount = asNumber(value);
  return amount === undefined ? undefined : format(amount);
}

function Activity({ activity }: { activity: Fields }): VNode | null {
  const [from, to] = [timeOf(activity.from), timeOf(activity.to)];
  if (!from || !to || from === to) return null;
  return (
    <figure class="chart sparkline" aria-label="Activity">
      <Bars amounts={asList(activity.counts).map((count) => asNumber(count) ?? 0)} />
      <figcaption>
        <span>{dateOf(from)}</span>
        <span>{dateOf(to)}</span>
      </figcaption>
    </figure>
  );
}

export function ResumeLine({ session, detail }: { session: Session; detail: Fields }): VNode {
  const [label, setLabel] = useState('Copy');
  const code = useRef<HTMLElement>(null);
  const command = asText(detail.resume_command);
  const why = session.isStored ? `${session.agent} has no command for that` : 'it has no conversation yet';
  if (!command) return <p class="quiet">It cannot be resumed: {why}.</p>;
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(command);
      setLabel('Copied');
    } catch {
      // Over plain HTTP, only a page on this machine may use the clipboard.
      if (code.current) getSelection()?.selectAllChildren(code.current);
      setLabel('Selected');
    }
    setTimeout(() => setLabel('Copy'), 2 * SECOND);
  };
  return (
    <div class="resume">
      <code ref={code}>{command}</code>
      <button type="button" title="Copy the command that resumes this session" onClick={copy}>
        {label}
      </button>
    </div>
  );
}

function Actions({ session: { selector, title, isStored } }: { session: Session }): VNode {
  // What is typed, until it is saved.
  const [name, setName] = useState<string | null>(null);
  const [failure, attempt] = useAttempt();
  const save = async (): Promise<void> => {
    await submit('PUT', `${routeOf(selector)}/name`, { name });
    setName(null);
    askAgain();
  };
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    if (name !== null) attempt(save);
  };
  const exporter = (label: string, query: string): VNode => (
    <button type="button" onClick={() => attempt(() => download(`${routeOf(selector)}/export${query}`))}>
      {label}
    </button>
  );
  return (
    <>
      <form class="actions" onSubmit={onSubmit}>
        <input
          aria-label="Name"
          placeholder="Empty gives its own title back"
          value={name ?? title}
          onInput={({ currentTarget }) => setName(currentTarget.value)}
          onKeyDown={({ key }) => key === 'Escape' && setName(null)}
        />
        <button type="submit" aria-disabled={name === null}>
          Rename
        </button>
      </form>
      {isStored && (
        <div class="actions">
          {exporter('Export Markdown', '')}
          {exporter('Export HTML', '?html')}
        </div>
      )}
      <Notices texts={[failure]} />
    </>
  );
}

export function Summary({ session, detail }: { session: Session; detail: Fields }): VNode {
  const { id, agent, cwd, cwdMissing, repo, branch, isStored, standing, pids } = session;
  const [context, window] = [detail.context_tokens, detail.context_window].map((it) => formatted(it, formatShortCount));
  const process = [
    pids.length > 0 && `PID ${pids.join(', ')}`,
    asText(detail.where),
    formatted(detail.rss_bytes, formatBytes),
  ];
  const isUnmetered = isStored && detail.requests === null;
  return (
    <div class="summary">
      <Figures
        kind="totals"
        entries={[
          ['Prompts', formatted(detail.user_messages, formatCount)],
          ['Replies', formatted(detail.assistant_messages, formatCount)],
          ['Tokens', detail.tokens !== null && formatShortCount(tokenCount(detail))],
          ['Est. cost', costOf(detail)],
        ]}
      />
      <Notes texts={isUnmetered ? [`${agent} has recorded no tokens for it, so it has no cost.`] : costNotes(detail)} />
      <Activity activity={asObject(detail.activity)} />
      <Figures
        kind="facts"
        entries={[
          ['Directory', cwd && fromHome(cwd) + (cwdMissing ? ' (gone)' : '')],
          ['Repository', repo && repo !== cwd && fromHome(repo)],
          ['Branch', branch],
          ['Model', asText(detail.model)],
          ['Context', context && `${context}${window ? ` of ${window}` : ''} tokens`],
          ['Process', standing && process.filter(Boolean).join(' · ')],
          ['Last wrote', fromHome(asText(detail.last_file_written) ?? '')],
          ['Session', id],
        ]}
      />
      <ResumeLine session={session} detail={detail} />
      {id && <Actions session={session} />}
    </div>
  );
}
