// Calls the user from a tab that they are not looking at: by its title, its icon, and notifications.
import { abridge } from '../../../model/text.ts';
import { linkTo } from './address.ts';
import type { Session } from './session.ts';
import { state, update } from './state.ts';

const LARGEST_COUNT = 99;
const LONGEST_BODY = 200;
const DEEDS: Readonly<Record<string, string>> = { blocked: 'asks', failed: 'has failed', done: 'is done' };

export const isNotifying = (): boolean =>
  localStorage.getItem('notify') !== null && globalThis.Notification?.permission === 'granted';

/** Throws with the reason where they cannot be had. */
export async function toggleNotifications(): Promise<void> {
  if (isNotifying()) localStorage.removeItem('notify');
  else {
    if ((await globalThis.Notification?.requestPermission()) !== 'granted')
      throw new Error('This browser does not allow notifications from this page.');
    // Some phones refuse only here.
    try {
      new Notification('agentps', { body: 'You will be told when an agent needs you, while this tab runs.' });
    } catch {
      throw new Error('This browser cannot show notifications from a tab.');
    }
    localStorage.setItem('notify', 'on');
  }
  update({});
}

function notify({ selector, agent, title, standing = 'idle', question, lastReply }: Session): void {
  const body = abridge(question?.text ?? lastReply ?? '', LONGEST_BODY);
  // With one tag, several tabs give one notification.
  const notification = new Notification(`${agent} ${DEEDS[standing]}: ${title}`, {
    body,
    tag: question?.id ?? selector,
  });
  notification.addEventListener('click', () => {
    location.hash = question ? linkTo('inbox') : linkTo('sessions', selector);
    focus();
    notification.close();
  });
}

const needOf = ({ selector, standing, question }: Session): string => `${selector} ${standing} ${question?.id}`;
let known: ReadonlySet<string> | null = null;

export function callUser(): void {
  const { connection, inbox } = state;
  const needy = inbox?.sessions.filter(({ standing = 'idle' }) => standing in DEEDS) ?? [];
  const count = connection === 'live' ? needy.filter(({ standing }) => standing === 'blocked').length : 0;
  const mark = connection === 'lost' || connection === 'locked' ? 'offline' : count;
  const title = mark ? `(${mark}) agentps` : 'agentps';
  if (document.title !== title) {
    document.title = title;
    const icon = count > 0 ? `count/${Math.min(count, LARGEST_COUNT)}` : 'icon.svg';
    document.querySelector('link[rel=icon]')?.setAttribute('href', icon);
  }

  if (!inbox) return;
  const isAway = document.hidden || !document.hasFocus();
  if (isAway && isNotifying()) needy.filter((session) => known && !known.has(needOf(session))).forEach(notify);
  known = new Set(needy.map(needOf));
}
