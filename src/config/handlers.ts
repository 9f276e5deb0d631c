// The one door to the handlers: the built-in ones, and the user's own.
import { readdirSync, statSync } from 'node:fs';
import { BUILT_IN_HANDLERS } from '../../handlers/index.ts';
import type { Handler } from '../kit/handler.ts';
import { errorMessage, type Problem } from '../model/errors.ts';
import { ownEnvironment } from './instances.ts';
import type { Places } from './places.ts';

export { BUILT_IN_HANDLERS };

export interface Handlers {
  all: Handler[];
  /** The file that each of the user's own came from. */
  files: ReadonlyMap<Handler, string>;
  /** One for each module that could not be used. */
  problems: Problem[];
}

/** Editors leave lock files and backups that begin with a dot or a hash. */
const MODULE = /^[^.#].*(?<!\.d)\.(m?js|ts)$/s;

export async function loadHandlers({ config, home }: Places): Promise<Handlers> {
  const byName = new Map(BUILT_IN_HANDLERS.map((handler) => [handler.name, handler]));
  const files = new Map<Handler, string>();
  const problems: Problem[] = [];
  const attempt = async (path: string, work: () => Promise<void>): Promise<void> =>
    work().catch((error: unknown) => {
      const [cause] = errorMessage(error).split('\n');
      problems.push({ agent: null, message: `${path} was not loaded: ${cause}`, incomplete: true });
    });

  const add = async (path: string): Promise<void> => {
    const handler = await (await import('./user-handlers/load.ts')).loadHandler(path, ownEnvironment(home));
    const rival = files.get(byName.get(handler.name) ?? handler);
    if (rival) throw new Error(`${rival} has the name "${handler.name}" already`);
    byName.set(handler.name, handler);
    files.set(handler, path);
  };
  const directory = `${config}/handlers`;
  await attempt(directory, async () => {
    const names = statSync(directory, { throwIfNoEntry: false }) ? readdirSync(directory).sort() : [];
    for (const path of names.filter((name) => MODULE.test(name)).map((name) => `${directory}/${name}`)) {
      await attempt(path, () => add(path));
    }
  });
  return { all: [...byName.values()], files, problems };
}
