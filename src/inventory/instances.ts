import { resolve } from 'node:path';
import { realPath } from '../kit/files.ts';
import type { Handler, Variables } from '../kit/handler.ts';
import { Failure, type Problem, UsageError } from '../model/errors.ts';
import type { Environment } from '../model/process.ts';
import type { Config } from './config.ts';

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
