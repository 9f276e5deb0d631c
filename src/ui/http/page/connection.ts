// Keeps the inbox up to date, also in a hidden tab, and says when it may not be.
import { asObject, asObjects, asText } from '../../../kit/json.ts';
import { SECOND } from '../../../model/time.ts';
import { queryOf, replaceAddress } from './address.ts';
import { advanceCards } from './answering.ts';
import { type ApiAnswer, get, Refused } from './api.ts';
import { sessionOf } from './session.ts';
import { askAgain, type Inbox, state, update } from './state.ts';

/** The server answers within two seconds, news or not. */
const LONGEST_SILENCE = 4 * SECOND;
const PATIENCE = 10 * SECOND;
const RETRY = SECOND;

function inboxOf({ body, problems }: ApiAnswer): Inbox {
  const { version, control, home, config, sessions } = asObject(body);
  return {
    version: asText(version) ?? '',
    control: control === true,
    home: asText(home) ?? '',
    config: asText(config) ?? '',
    sessions: asObjects(sessions).map(sessionOf),
    problems,
  };
}

async function hear(signal: AbortSignal): Promise<void> {
  const after = state.connection === 'live' ? state.inbox?.version : undefined;
  const asked = Date.now();
  const answer = await get(`inbox${queryOf({ after })}`, signal);
  const inbox = answer.body === null ? state.inbox : inboxOf(answer);
  // An answer that was held up, as by a phone's sleep, says little of now.
  if (Date.now() - asked > LONGEST_SILENCE && after !== undefined) update({ inbox, connection: 'lost' });
  else update({ inbox, connection: 'live', heardAt: Date.now() });
}

export async function keepConnected(): Promise<never> {
  addEventListener('offline', lose);
  // A server that was gone may be another now. One that was only slow must not be asked everything again.
  for (let wasGone = false; ; ) {
    const patience = AbortSignal.timeout(PATIENCE);
    try {
      await hear(patience);
      if (wasGone) askAgain();
      wasGone = false;
      checkConnection();
    } catch (error) {
      wasGone ||= !patience.aborted;
      // Another tab may yet be given a new link, so this one goes on trying.
      if (error instanceof Refused && error.status === 401) update({ connection: 'locked', inbox: null, cards: [] });
      else lose();
      await new Promise((resolve) => setTimeout(resolve, RETRY));
    }
  }
}

function lose(): void {
  if (state.connection !== 'locked') update({ connection: 'lost' });
}

/** Also settles what follows from the latest inbox. */
export function checkConnection(): void {
  const { connection, heardAt, inbox, address } = state;
  if (connection === 'live' && Date.now() - heardAt > LONGEST_SILENCE) lose();
  if (inbox && address.view === 'home') replaceAddress({ view: inbox.sessions.length > 0 ? 'inbox' : 'sessions' });
  advanceCards();
}
