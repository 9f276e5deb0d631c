// The frame of the page, and the view that the address names.
import type { VNode } from 'preact';
import type { Standing } from '../../../../model/view.ts';
import { linkTo, type View } from '../address.ts';
import { state } from '../state.ts';
import { Detail } from './detail.tsx';
import { InboxView } from './inbox.tsx';
import { SessionList } from './list.tsx';
import { LogView } from './log.tsx';
import { Badge, Icon } from './parts.tsx';
import { UsageView } from './usage.tsx';

const TABS: readonly [View, string][] = [
  ['inbox', 'Inbox'],
  ['sessions', 'Sessions'],
  ['log', 'Log'],
  ['usage', 'Usage'],
];
const STANDINGS: readonly Standing[] = ['blocked', 'failed', 'done', 'working', 'idle', 'unknown'];

/** The two take turns in one place, so that nothing below them moves. */
function Status(): VNode {
  const { connection, inbox, heardAt } = state;
  if (connection === 'lost')
    return (
      <p id="connection" role="alert">
        <b>No connection.</b> {inbox && `This is as of ${new Date(heardAt).toLocaleTimeString()}. `}Trying again…
      </p>
    );
  const countOf = (standing: Standing): number => inbox?.sessions.filter((it) => it.standing === standing).length ?? 0;
  return (
    <p id="counts" role="status">
      {STANDINGS.filter(countOf).map((standing) => (
        <Badge key={standing} standing={standing} count={countOf(standing)} />
      ))}
    </p>
  );
}

const Locked = (): VNode => (
  <div class="empty" role="alert">
    <h1>This page needs its link</h1>
    <p>
      Open the link that <code>agentps serve</code> printed. Each run has a new one, unless it is given{' '}
      <code>--token-file</code>.
    </p>
  </div>
);

function Content(): VNode {
  const { view, selector } = state.address;
  if (state.connection === 'locked') return <Locked />;
  if (!state.inbox || view === 'home') return <p class="empty">Connecting…</p>;
  if (view !== 'sessions') return view === 'inbox' ? <InboxView /> : view === 'log' ? <LogView /> : <UsageView />;
  return (
    <>
      <SessionList />
      {selector && <Detail key={selector} selector={selector} />}
    </>
  );
}

export function App(): VNode {
  const { address, connection } = state;
  return (
    <div class={`app ${connection} ${address.selector && connection !== 'locked' ? 'opened' : ''}`}>
      <header class="bar">
        <a class="brand" href="#/">
          <img src="icon.svg" alt="" width="24" height="24" />
          <span>agentps</span>
        </a>
        <Status />
      </header>
      <nav>
        {TABS.map(([view, label]) => (
          <a key={view} href={linkTo(view)} aria-current={view === address.view ? 'page' : undefined}>
            <Icon name={view} />
            {label}
          </a>
        ))}
      </nav>
      <main>
        <Content />
      </main>
    </div>
  );
}
