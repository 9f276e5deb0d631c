// Notes that the user has seen a session, so that it no longer counts as done.
import type { Workspace } from '../config/workspace.ts';
import type { SessionView } from '../model/view.ts';
import { noteSeen } from '../storage/notes.ts';

export function markSeen({ places }: Workspace, { key, live }: SessionView): void {
  if (live?.isUnseen) noteSeen(places, key);
}
