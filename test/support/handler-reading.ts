// Calls a handler by itself, for what it tells that no command shows as it is.

/** The store that the handler finds in this machine's home. What cannot be read fails the test. */
export function storeOf(handler, machine) {
  const env = (name) => machine.env[name];
  const unreadable = (_path, error) => {
    throw error;
  };
  return { dir: handler.locate(env), env, fetchDir: machine.path('fetched'), unreadable };
}

/** One session's summary, its events of any types, and the texts of its prompts. */
export async function readWith(handler, machine, { id }) {
  const store = storeOf(handler, machine);
  const source = (await handler.discover(store, (other) => other === id)).find((found) => found.id === id);
  const known = Object.entries(source.known ?? {}).filter(([, value]) => value !== undefined);
  const events = handler
    .transcripts(source, store)
    .flatMap((transcript) => [...handler.events(transcript, { offset: 0, until: Infinity, state: {}, outputs: true })]);
  const ofType = (...types) => events.filter(({ type }) => types.includes(type));
  return {
    summary: { ...(await handler.summarise(source, store)), ...Object.fromEntries(known) },
    events: ofType,
    prompts: ofType('prompt').map(({ text }) => text),
  };
}
