// Gives a session a name of the user's own.

import type { Workspace } from '../config/workspace.ts';
import { labelOf } from '../inventory/row.ts';
import { Failure } from '../model/errors.ts';
import { oneLine, titleFromName } from '../model/text.ts';
import type { SessionView } from '../model/view.ts';
import { platform } from '../platform/index.ts';
import type { Found } from '../queries/reader.ts';
import { isAbout, readNames, writeNames } from '../storage/lists.ts';

/** The agent's own store is not touched. An empty name gives the session its own title back. */
export async function rename({ places }: Workspace, found: Found, typed: string): Promise<SessionView> {
  const { row } = found;
  const { id: session, birth, instance } = row;
  if (session === null) throw new Failure(`${labelOf(row)} has no session to name yet`);
  const [handler, name] = [instance.handler.name, oneLine(typed)];
  await platform.lock(places.data, () => {
    const others = readNames(places.data).filter((entry) => !isAbout(entry, row));
    writeNames(places.data, name ? [...others, { handler, session, birth, name }] : others);
  });
  return { ...found.session, title: titleFromName(name) ?? row.session?.title ?? null };
}
