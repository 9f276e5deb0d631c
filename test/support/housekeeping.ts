import { expect } from 'vitest';
import { act, contentsOf } from './actions.ts';

/** The bytes and rows of some stores. Kimi removes its marks of a stale index once it has seen them. */
export function stateOf(machine, stores) {
  const entries = stores.flatMap((store) =>
    Object.entries(contentsOf(machine, store)).map(([name, content]) => [`${store}/${name}`, content]),
  );
  return Object.fromEntries(entries.filter(([name]) => !name.includes('/.index-dirty/')));
}

/** What neither mv nor compact may change. */
export async function invariantsOf(machine) {
  const [rows, { total }] = await Promise.all([machine.json('list'), machine.json('usage')]);
  expect(total.tokens.output).toBeGreaterThan(0);
  return {
    total,
    rows: Object.fromEntries(rows.map(({ session, title, last_used }) => [session, [title, last_used]])),
  };
}

/** Runs a command, which has to succeed with just these sessions. */
export async function actsOn(machine, sessions, ...args) {
  const { done, ...rest } = await act(machine, ...args);
  const ids = sessions.map(({ id }) => id);
  expect({ ...rest, done: done.sort() }).toEqual({ status: 0, done: ids.sort(), skipped: {}, failed: {} });
}
