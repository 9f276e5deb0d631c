import { setTimeout as sleep } from 'node:timers/promises';
import { changesBetween } from '../../queries/changes.ts';
import { changeJson } from '../../view/json.ts';
import { queryOf, type Route } from './backend.ts';
import { servedText, streamOf } from './responses.ts';
import { FRESH_FOR, type SharedInventory } from './shared-inventory.ts';

/** A comment, to a reader of server-sent events. */
const NOTHING_NEW = ':\n\n';

/** Each listener compares for itself, so one that falls behind gets fewer events, and none are queued for it. */
async function* eventChunks(inventory: SharedInventory): AsyncGenerator<string> {
  let { running } = changesBetween([], await inventory.current());
  yield NOTHING_NEW;
  for (;;) {
    await sleep(FRESH_FOR);
    const comparison = changesBetween(running, await inventory.current());
    running = comparison.running;
    yield comparison.changes.map((change) => `data: ${servedText(changeJson(change))}\n\n`).join('') || NOTHING_NEW;
  }
}

export const sendEvents: Route = async (context, { parse, inventory }) => {
  parse.options(queryOf(context), []);
  return context.body(await streamOf(context, eventChunks(inventory)), 200, { 'Content-Type': 'text/event-stream' });
};
