// The route that the page lives on. An answer is held back until something changes, but never for long, so that
// silence tells of a lost connection. That takes no timer in the browser, which would slow it in a hidden tab.

import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { epochSeconds, SECOND } from '../../model/time.ts';
import type { JsonObject } from '../../model/view.ts';
import { createInbox, type InboxEntry } from '../../queries/inbox.ts';
import type { SharedReader } from '../../queries/shared-reader.ts';
import { sessionJson } from '../../view/json.ts';
import { text } from '../options.ts';
import { type Route, read, unwrap } from './requests.ts';
import { respond } from './responses.ts';

const LONGEST_WAIT = 1.5 * SECOND;
const PAUSE = SECOND / 4;

function entryJson(entry: InboxEntry): JsonObject {
  const since = entry.live?.waitingSince;
  // These two change all the time, and would make every look news.
  const { state, rss_bytes, ...row } = sessionJson(entry);
  return { ...row, waiting_since: since ? epochSeconds(since) : null, last_reply: entry.lastReply };
}

export function inboxRoute(reader: SharedReader, control: boolean): Route {
  const look = createInbox(reader);
  return async (context) => {
    const { after } = read(context, reader, { after: text('VERSION', '') }).options;
    for (const deadline = performance.now() + LONGEST_WAIT; performance.now() < deadline; await sleep(PAUSE)) {
      const answer = await look();
      const { configStamp, workspace } = reader;
      const inbox = {
        control,
        home: workspace.places.home,
        config: configStamp,
        sessions: answer.value.map(entryJson),
      };
      const version = createHash('sha256')
        .update(JSON.stringify([inbox, answer.problems]))
        .digest('hex');
      if (version === after) continue;
      unwrap(context, answer);
      return respond(context, { version, ...inbox });
    }
    return context.body(null, 204);
  };
}
