import type { Workspace } from '../config/workspace.ts';
import { labelOf, type Row } from '../inventory/row.ts';
import { Failure } from '../model/errors.ts';
import { oneLine } from '../model/text.ts';
import { platform } from '../platform/index.ts';
import { readNames, writeNames } from '../storage/lists.ts';

/** The agent's own store is not touched. An empty name gives the session its own title back. */
export async function rename({ places }: Workspace, row: Row, typed: string): Promise<void> {
  const { id: session, instance } = row;
  if (session === null) throw new Failure(`${labelOf(row)} has no session to name yet`);
  const [handler, name] = [instance.handler.name, oneLine(typed)];
  await platform.lock(places.data, () => {
    const others = readNames(places.data).filter((entry) => entry.handler !== handler || entry.session !== session);
    writeNames(places.data, name ? [...others, { handler, session, name }] : others);
  });
}
