import { NotUnderstood } from '../kit/files.ts';
import type { Store } from '../kit/handler.ts';
import { errorMessage, isAbsent, type Problem } from '../model/errors.ts';
import { findPlaces } from '../system/places.ts';
import type { Instance } from './instances.ts';

const fetchDirOf = (name: string): string => `${findPlaces().cache}/fetched/${name}`;

/** An instance as its handler sees it. What the handler cannot read is added to `problems`, once. */
export function storeOf({ name, dir, env }: Instance, problems: Problem[]): Store {
  return {
    dir,
    env,
    fetchDir: fetchDirOf(name),
    unreadable(path, error) {
      // A file that went away while we looked is no longer a session.
      if (isAbsent(error)) return;
      const understood = !(error instanceof NotUnderstood);
      const cause = errorMessage(error).replace(/^E[A-Z]+: (.*?), \w+( '.*')?$/s, '$1');
      const message = `${understood ? 'cannot read' : 'skipped'} ${path}: ${cause}`;
      if (!problems.some((known) => known.message === message))
        problems.push({ agent: name, message, incomplete: understood });
    },
  };
}

/** For actions, where a part that cannot be read must stop the work and not be passed over. */
export function strictStoreOf({ name, dir, env }: Instance): Store {
  return {
    dir,
    env,
    fetchDir: fetchDirOf(name),
    unreadable(_path, error) {
      if (!isAbsent(error) && !(error instanceof NotUnderstood)) throw error;
    },
  };
}

/** The directories in which an instance may have sessions, and outside which nothing of it is removed. */
export function directoriesOf(instance: Instance): string[] {
  return [instance.dir, ...(instance.handler.otherDirs?.(strictStoreOf(instance)) ?? [])];
}
