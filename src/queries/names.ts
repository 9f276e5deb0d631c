// The names that the user has given to sessions.
import type { Workspace } from '../config/workspace.ts';
import { nameKey } from '../model/selection.ts';
import { readNames } from '../storage/lists.ts';

export const isGivenName = ({ places }: Workspace, word: string): boolean =>
  readNames(places.data).some(({ name }) => nameKey(name) === nameKey(word));
