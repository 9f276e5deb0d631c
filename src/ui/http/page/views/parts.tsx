// The small pieces that several views draw.
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { unique } from '../../../../model/collections.ts';
import { errorMessage } from '../../../../model/errors.ts';
import type { Standing } from '../../../../model/view.ts';
import { formatDuration } from '../../../../view/format.ts';
import { replaceAddress } from '../address.ts';
import type { Session } from '../session.ts';
import { state } from '../state.ts';

export const durationSince = (time: number): string => formatDuration(Date.now() - time);

export const dateOf = (time: number): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export const folderName = (path: string): string => path.split('/').at(-1) || path;

export function fromHome(path: string): string {
  const home = state.inbox?.home;
  return home && `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
}

const ICONS = {
  inbox: 'M3 13h5l2 3h4l2-3h5M3 13l3-8h12l3 8v6H3z',
  sessions: 'M4 6h.01M9 6h11M4 12h.01M9 12h8M4 18h.01M9 18h10',
  log: 'M12 7v5l3 2M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0',
  usage: 'M5 20v-8M12 20V4M19 20V9',
  bell: 'M4 17h16l-2-3v-4a6 6 0 0 0-12 0v4zM10 21h4',
  back: 'M15 5l-7 7l7 7',
  top: 'M5 4h14M12 20V9M7 13l5-5l5 5',
  down: 'M12 5v14M6 13l6 6l6-6',
};

export const Icon = ({ name }: { name: keyof typeof ICONS }): VNode => (
  <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
    <path d={ICONS[name]} />
  </svg>
);

export const Badge = ({ standing, count }: { standing: Standing; count?: number }): VNode => (
  <span class={`badge ${standing}`}>{count === undefined ? standing : `${count} ${standing}`}</span>
);

export const Notices = ({ texts }: { texts: readonly (string | undefined)[] }): VNode => (
  <>
    {unique(texts.flatMap((text) => text || [])).map((text) => (
      <p key={text} class="notice" role="alert">
        {text}
      </p>
    ))}
  </>
);

export const Notes = ({ texts }: { texts: readonly string[] }): VNode => (
  <>
    {texts.map((text) => (
      <p key={text} class="quiet">
        {text}
      </p>
    ))}
  </>
);

export const ControlIsOff = (): VNode => (
  <p class="quiet">
    To answer and send prompts from here, start the server with <code>agentps serve --control</code>.
  </p>
);

/** Whose it is, and where it works. */
export function Place({ session }: { session: Session }): VNode {
  const { agent, repo, cwd, cwdMissing, branch } = session;
  const folder = repo ?? cwd;
  return (
    <>
      <span class="agent">{agent}</span>
      {folder && (
        <span class={cwdMissing ? 'folder gone' : 'folder'} title={cwdMissing ? `${cwd} is gone` : cwd}>
          {folderName(folder)}
        </span>
      )}
      {branch && <span class="branch">{branch}</span>}
    </>
  );
}

/** Labelled figures. Those that are unknown are left out. */
export const Figures = (props: { kind: string; entries: readonly [string, ComponentChildren][] }): VNode => (
  <dl class={props.kind}>
    {props.entries
      .filter(([, value]) => value)
      .map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
  </dl>
);

/** Bars side by side, the tallest at full height. Any amount above none shows. */
export function Bars(props: { amounts: readonly number[]; chosen?: number; onPoint?(at: number): void }): VNode {
  const most = Math.max(Number.MIN_VALUE, ...props.amounts);
  return (
    <div class="bars" aria-hidden="true">
      {props.amounts.map((amount, at) => (
        <span key={at} class={at === props.chosen ? 'chosen' : ''} onPointerEnter={() => props.onPoint?.(at)}>
          {amount > 0 && <i style={{ height: `${(100 * amount) / most}%` }} />}
        </span>
      ))}
    </div>
  );
}

/** The value of a parameter of the address, if it is one of these. Otherwise the first. */
export function chosenOf<Value extends string>(name: string, values: readonly [Value, ...Value[]]): Value {
  return values.find((value) => value === state.address.params[name]) ?? values[0];
}

/** Buttons of which one is on. The choice is kept in the address. */
export const Choices = (props: { name: string; chosen: string; labels: readonly [string, string][] }): VNode => (
  <div class="choices">
    {props.labels.map(([value, label]) => (
      <button
        key={value}
        type="button"
        aria-pressed={value === props.chosen}
        onClick={() => replaceAddress({ params: { [props.name]: value } })}
      >
        {label}
      </button>
    ))}
  </div>
);

/** Gives what went wrong with the last attempt, and the way to make one. */
export function useAttempt(): [failure: string | undefined, attempt: (work: () => Promise<void>) => void] {
  const [failure, setFailure] = useState<string>();
  const attempt = (work: () => Promise<void>): void => {
    setFailure(undefined);
    work().catch((error: unknown) => setFailure(errorMessage(error)));
  };
  return [failure, attempt];
}
