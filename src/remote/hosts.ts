// From the names that --host takes to machines.
import { type Host, THIS_MACHINE } from '../inventory/config.ts';
import { groupBy } from '../model/collections.ts';
import { UsageError } from '../model/errors.ts';
import { thisHost } from '../view/json.ts';

/** What ssh takes for a machine: an alias, user@name, an address or an ssh:// URL. Never one of its options. */
const DESTINATION = /^(?!-)[\p{L}\d_.@:%+=/[\]-]+$/u;

function hostCalled(name: string, configured: readonly Host[]): Host {
  const known = configured.find((host) => host.name === name);
  if (known) return known;
  // Without --host, JSON calls this machine by its own name.
  if (name === THIS_MACHINE || name === thisHost()) return { name, ssh: null };
  if (!DESTINATION.test(name))
    throw new UsageError(`"${name}" is not a host: give the name of a [[host]], or what ssh calls the machine`);
  return { name, ssh: name };
}

/** `timeout` overrides each host's own. A machine that is named twice is asked once, or its numbers would double. */
export function resolveHosts(names: readonly string[], configured: readonly Host[], timeout?: number): Host[] {
  const everyName = [THIS_MACHINE, ...configured.map(({ name }) => name)];
  const hosts = names
    .flatMap((name) => (name === 'all' ? everyName : name))
    .map((name) => hostCalled(name, configured));
  const machines = groupBy(hosts, ({ ssh, command }) => `${ssh ?? ''}\0${command ?? ''}`);
  return Array.from(machines.values(), ([host]) => ({ ...host, timeout: timeout ?? host.timeout }));
}
