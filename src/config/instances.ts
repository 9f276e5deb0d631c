// Binds each handler to its store directories, and gives handlers their view of a store.

import { resolve } from 'node:path';
import { NotUnderstood, realPath } from '../kit/files.ts';
import type { Handler, Store, Variables } from '../kit/handler.ts';
import { errorMessage, Failure, isAbsent, type Problem, UsageError } from '../model/errors.ts';
import type { Environment } from '../model/process.ts';
import { debugError } from '../platform/debug.ts';
import type { Config } from './config.ts';
import { cacheFolder } from './places.ts';

/** A handler bound to one store directory. */
export interface Instance {
  name: string;
  handler: Handler;
  dir: string;
  enabled: boolean;
  /** The environment in which the agent uses this store. */
  env: Environment;
  /** What to change in our own environment to get that one. Throws `Failure` if the agent cannot be pointed there. */
  variables(): Variables;
}

export function ownEnvironment(home: string): Environment {
  return (name) => (name === 'HOME' ? home : process.env[name] || undefined);
}

/** The variables that point an agent at `dir`, whatever `inherited` says. */
function pointingVariables(handler: Handler, dir: string, inherited: Environment): Variables {
  const isUsual = dir === resolve(handler.locate((name) => (name === 'HOME' ? inherited(name) : undefined)));
  // Naming the usual directory is not the same as leaving it unnamed: Claude then looks for its login elsewhere.
  const entries = Object.entries(handler.pointAt?.(dir) ?? {});
  const isNamed = (name: string, value: string | null): boolean => {
    const given = inherited(name);
    return given !== undefined && resolve(given) === value;
  };
  return Object.fromEntries(entries.map(([name, value]) => [name, isUsual && !isNamed(name, value) ? null : value]));
}

/** The instance that an environment leads to: ours, for the default instance, or that of a running agent. */
export function instanceIn(handler: Handler, env: Environment, dir = resolve(handler.locate(env))): Instance {
  const variables = (): Variables => {
    const entries = Object.entries(pointingVariables(handler, dir, env));
    // What the environment says beside the directory, such as where the databases are, stays as it is.
    return Object.fromEntries(entries.map(([name, value]) => [name, value ?? env(name) ?? null]));
  };
  return { name: handler.name, handler, dir, enabled: true, env, variables };
}

function extraInstance(
  name: string,
  handler: Handler,
  dir: string,
  added: Variables,
  inherited: Environment,
): Instance {
  const variables = (): Variables => ({ ...added, ...withoutUnset(pointingVariables(handler, dir, inherited), added) });
  const env: Environment = (variable) => {
    const changes = variablesOrNone(variables);
    return variable in changes ? (changes[variable] ?? undefined) : inherited(variable);
  };
  return { name, handler, dir, enabled: true, env, variables };
}

/** A variable that is only being cleared may still be set by `[extra.env]`. */
function withoutUnset(pointing: Variables, added: Variables): Variables {
  return Object.fromEntries(Object.entries(pointing).filter(([name, value]) => value !== null || !(name in added)));
}

/** A store that its agent cannot be pointed at can still be read. */
export function variablesOrNone(variables: () => Variables): Variables {
  try {
    return variables();
  } catch (error) {
    if (error instanceof Failure) return {};
    throw error;
  }
}

/** Every configured instance, also those that are turned off. */
export function configureInstances(
  { all: handlers, problems }: { all: readonly Handler[]; problems: Problem[] },
  config: Config,
  home: string,
): Instance[] {
  const inherited = ownEnvironment(home);
  const instances = handlers.map((handler) => instanceIn(handler, inherited));
  for (const [at, extra] of config.extras.entries()) {
    const place = `${config.path}: extra[${at + 1}]`;
    const handler = handlers.find(({ name }) => name === extra.handler);
    const known = handlers.map(({ name }) => name).join(', ');
    if (!handler) {
      const message = `${place}.handler "${extra.handler}" is not one of ${known}`;
      if (problems.length === 0) throw new UsageError(message);
      // It may be the one whose module did not load, and that costs only its own rows.
      problems.push({ agent: null, message, incomplete: true });
      continue;
    }
    if (instances.some(({ name }) => name === extra.name)) {
      throw new UsageError(`${place}.name "${extra.name}" is taken: choose another`);
    }
    instances.push(extraInstance(extra.name, handler, extra.dir, extra.env, inherited));
  }
  for (const name of config.agents.keys()) {
    if (!instances.some((instance) => instance.name === name))
      config.warnings.push(`${config.path}: unknown key agents.${name}`);
  }
  return instances.map((instance) => ({ ...instance, enabled: config.agents.get(instance.name) ?? true }));
}

/** The instances to read. Of two on one directory the later is kept, since an `[[extra]]` says more than a default. */
export function distinctStores(instances: readonly Instance[]): Instance[] {
  const enabled = instances.filter((instance) => instance.enabled);
  return enabled.filter(
    (instance, at) => !enabled.slice(at + 1).some((later) => isStoreOf(later, instance.handler, instance.dir)),
  );
}

export function isStoreOf(instance: Instance, handler: Handler, dir: string): boolean {
  return instance.handler === handler && (instance.dir === dir || realPath(instance.dir) === realPath(dir));
}

const fetchDirOf = (name: string): string => `${cacheFolder()}/fetched/${name}`;

/** An instance as its handler sees it. What the handler cannot read is added to `problems`, once. */
export function storeOf({ name, dir, env }: Instance, problems: Problem[]): Store {
  return {
    dir,
    env,
    fetchDir: fetchDirOf(name),
    unreadable(path, error) {
      // A file that went away while we looked is no longer a session.
      if (isAbsent(error)) return;
      debugError(error);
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
