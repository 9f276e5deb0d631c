// The page of one session: its conversation, details or screen, with its question or a prompt box below.
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { asObject, asObjects, asText, type Fields } from '../../../../kit/json.ts';
import { MINUTE, SECOND } from '../../../../model/time.ts';
import { linkTo, queryOf, replaceAddress } from '../address.ts';
import { submit } from '../api.ts';
import { useLoaded, useRepeated } from '../loading.ts';
import { draftFor, setDraft } from '../prompts.ts';
import { costOf, routeOf, type Session, sessionOf } from '../session.ts';
import { asNow, runningAs, state } from '../state.ts';
import { Conversation } from './conversation.tsx';
import { Badge, Choices, chosenOf, Icon, Notices, Place } from './parts.tsx';
import { PromptBox } from './prompt.tsx';
import { QuestionCard } from './question.tsx';
import { ResumeLine, Summary } from './summary.tsx';

function Screen({ selector }: { selector: string }): VNode {
  const route = `${routeOf(selector)}/screen`;
  const { value, problems } = useLoaded(route, ({ body }) => asText(asObject(body).screen), { every: SECOND });
  return (
    <div class="pane">
      <Notices texts={problems} />
      {value && <pre class="screen">{value}</pre>}
    </div>
  );
}

/**
 * The session that this one's agent has gone on to, as after /clear. A PID names whatever its process has open, so
 * the address of an agent that had no session becomes that of its first.
 */
function useSuccessor(selector: string, running: Session | undefined): Session | undefined {
  const pid = useRef(Number(/^pid:(\d+)$/.exec(selector)?.[1]));
  pid.current = running?.pids[0] ?? pid.current;
  const successor = running ? undefined : state.inbox?.sessions.find(({ pids }) => pids.includes(pid.current));
  const draft = draftFor(selector);
  useLayoutEffect(() => {
    if (!successor || !selector.startsWith('pid:') || draft.isSending) return;
    if (draft.text) setDraft(successor.selector, draft);
    setDraft(selector, { text: '' });
    replaceAddress({ selector: successor.selector });
  });
  return successor;
}

function Foot({ session, detail, successor }: { session: Session; detail?: Fields; successor?: Session }): VNode {
  const { selector, standing } = session;
  const card = state.cards.find(({ asker }) => asker.selector === selector);
  const { text } = draftFor(selector);
  return (
    <div class="view">
      {card && <QuestionCard card={card} />}
      {standing && (!card || text) && <PromptBox session={session} />}
      {!standing && text && <p class="quiet typed">It has ended, and this was not sent: {text}</p>}
      {successor && (
        <p class="quiet">
          Its agent has gone on to <a href={linkTo('sessions', successor.selector)}>another session</a>.
        </p>
      )}
      {!standing && !successor && detail && state.address.params.tab !== 'details' && (
        <ResumeLine session={session} detail={detail} />
      )}
    </div>
  );
}

export function Detail({ selector }: { selector: string }): VNode {
  const running = runningAs(selector);
  const successor = useSuccessor(selector, running);
  const hasScreen = running?.hasPane && state.inbox?.control;
  const tab = chosenOf('tab', ['conversation', 'details', ...(hasScreen ? ['screen'] : [])]);
  const { find } = state.address.params;

  // The details take a pass over the conversation and the index. The row comes at once.
  const route = selector.startsWith('pid:') && successor ? null : routeOf(selector);
  const pace = { every: MINUTE, on: `${running?.standing} ${tab === 'details' && running?.lastUsed}` };
  const { value: detail, problems } = useLoaded(route, ({ body }) => asObject(body), pace);
  const rowRoute = route && !running && !detail ? `sessions${queryOf({ selector })}` : null;
  const { value: row } = useLoaded(rowRoute, ({ body }) => asObjects(body)[0], { every: MINUTE });
  const fields = detail ?? row;
  const session = running ?? (fields && asNow(sessionOf(fields)));

  const markSeen = (): Promise<void> => submit('PUT', `${routeOf(selector)}/seen`);
  useRepeated(running?.isUnseen ? selector : null, markSeen, { every: 5 * SECOND });

  const tabs: [string, string][] = [
    ['conversation', 'Conversation'],
    ['details', 'Details'],
  ];
  return (
    <section class="detail" aria-label="Session">
      <header>
        <div class="view">
          <div class="line">
            <a class="back" href={linkTo(running && !find ? 'inbox' : 'sessions')} aria-label="Back">
              <Icon name="back" />
            </a>
            <h1 class="title">{session?.title ?? (problems.length > 0 ? 'No such session' : 'Loading…')}</h1>
            {session?.standing && <Badge standing={session.standing} />}
          </div>
          <p class="about">
            {session && <Place session={session} />}
            <span class="numbers">
              {typeof session?.context === 'number' && <span>{Math.round(100 * session.context)}% ctx</span>}
              {detail && <span>{costOf(detail)}</span>}
            </span>
          </p>
          <Choices name="tab" chosen={tab} labels={hasScreen ? [...tabs, ['screen', 'Screen']] : tabs} />
          <Notices texts={problems} />
        </div>
      </header>
      {tab === 'screen' ? (
        <Screen selector={selector} />
      ) : tab === 'conversation' && session?.isStored ? (
        <Conversation key={find} session={session} find={find} />
      ) : (
        <div class="pane">
          <div class="view">
            {tab === 'details' && session && detail && <Summary session={session} detail={detail} />}
            {tab === 'details' && !detail && problems.length === 0 && <p class="hint">Counting…</p>}
            {tab === 'conversation' && session && <p class="hint">It has recorded no conversation yet.</p>}
          </div>
        </div>
      )}
      <footer>{session && <Foot session={session} detail={detail} successor={successor} />}</footer>
    </section>
  );
}
