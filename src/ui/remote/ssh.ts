// Resolves the names that --host takes, and builds the command line that runs agentps on a host.

import { quote } from 'shlex';
import type { Invocation } from '../../config/commands.ts';
import { type Host, THIS_MACHINE } from '../../config/config.ts';
import { groupBy } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { DAY, SECOND } from '../../model/time.ts';
import { thisHost } from '../../view/json.ts';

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

const USUAL_TIMEOUT = 20 * SECOND;
export const SSH_FAILED = 255;
export const NOT_FOUND = 127;

const MODES = {
  /** Several are asked at once, so none may prompt, or take the ports that the user's own logins forward. */
  question: ['-T', '-o', 'BatchMode=yes', '-o', 'ClearAllForwardings=yes'],
  pipes: ['-T'],
  terminal: ['-t'],
};

/** In milliseconds. This machine cannot be out of reach, so it gets all the time that it takes. */
export function timeoutOf({ ssh, timeout }: Host): number {
  return Math.min(timeout ?? (ssh === null ? DAY : USUAL_TIMEOUT), DAY);
}

/** One word for sh. csh cannot pass on a newline, so sh takes it from the end of its IFS. */
function shWord(text: string): string {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: this is the shell's syntax
  return text.split('\n').map(quote).join('"${IFS#??}"');
}

/** One word for any login shell. Inside single quotes fish still reads `\`, and csh `!`, so those go outside. */
function loginWord(text: string): string {
  return `'${text.replace(/['\\!]/g, "'\\$&'")}'`;
}

export function sshInvocation(host: Host, words: readonly string[], mode: keyof typeof MODES): Invocation {
  const script = `${host.command ?? 'agentps'} ${words.map(shWord).join(' ')}`;
  const options = ['-o', 'RemoteCommand=none', '-o', `ConnectTimeout=${Math.ceil(timeoutOf(host) / SECOND)}`];
  return {
    program: 'ssh',
    args: [...MODES[mode], ...options, '--', host.ssh ?? host.name, `sh -c ${loginWord(script)}`],
  };
}

export function lacksAgentps({ command }: Host): string {
  return command === undefined
    ? 'agentps is not on its PATH: install it there, or set command in a [[host]]'
    : `it cannot run "${command}": correct command in its [[host]]`;
}
