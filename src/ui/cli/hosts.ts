// Runs a command that was given --host. One that merges answers gets a `RemoteCall` to ask with. Any other is run by
// that host's own agentps, which plans, asks and acts: we only carry the words.

import { once } from 'node:events';
import { isAbsolute } from 'node:path';
import type { Readable } from 'node:stream';
import { isatty } from 'node:tty';
import { type Invocation, requireLaunch } from '../../config/commands.ts';
import type { Host } from '../../config/config.ts';
import { asTexts, type Fields } from '../../kit/json.ts';
import { only } from '../../model/collections.ts';
import { errorMessage, Failure, UsageError } from '../../model/errors.ts';
import { isWithin } from '../../model/paths.ts';
import { printableLines } from '../../model/text.ts';
import { platform } from '../../platform/index.ts';
import { type Options, readOptions } from '../options.ts';
import { ask, nonsense, readAll } from '../remote/ask.ts';
import { RemoteCall } from '../remote/queries.ts';
import { readOpening } from '../remote/replies.ts';
import { lacksAgentps, NOT_FOUND, resolveHosts, SSH_FAILED, sshInvocation } from '../remote/ssh.ts';
import { isPath } from '../selection.ts';
import { type Call, type CommandModule, HOSTS } from './command.ts';
import { launchOrPrint } from './launch.ts';
import { print, printJson, warn } from './output.ts';

type AnyCall = Call<Options>;

const FROM_HERE = /^\.\.?(\/|$)/;

/** `given` has the options as they were typed. */
export async function runOnHosts(name: string, command: CommandModule, call: AnyCall, given: Fields): Promise<number> {
  const { host: typed = [], 'host-timeout': timeout } = readOptions(HOSTS, given);
  if (timeout === 0) throw new UsageError('--host-timeout must be more than 0');
  const hosts = resolveHosts(typed, call.workspace.config.hosts, timeout);
  const selectors = command.words?.includes('word')
    ? []
    : call.words.slice(0, command.words?.includes('text') ? 1 : undefined);
  if (hosts.some(({ ssh }) => ssh !== null)) checkPaths(selectors, given);

  const forwarded = Object.keys(command.options).filter((option) => !(option in HOSTS));
  const options = Object.fromEntries(forwarded.map((option) => [option, given[option]]));
  const remote = new RemoteCall(hosts, call.words, options, call.options.config);
  if (command.options.host === HOSTS.host) return command.run({ ...call, remote });

  const host = only(hosts);
  if (!host || typed.includes('all')) throw new UsageError(`${name} takes one host: give --host one name`);
  if (host.ssh === null) return command.run(call);
  const refusal = await command.beforeHost?.(call);
  if (refusal) return refusal;
  const opens = 'print' in command.options && !call.options.window && (call.options.print || call.options.json);
  return opens ? printOpening(remote.wordsFor(name, { print: false }), call, host) : runThere(name, remote, call, host);
}

/** Over there a relative path would start at the home directory, and `.` would be all of it. */
function checkPaths(selectors: readonly string[], given: Fields): void {
  const paths = [
    ...selectors.filter((word) => FROM_HERE.test(word) || isPath(word)),
    ...asTexts([given.cwd, given.repo, given.in]),
    // Any other relative --file is the end of a path, which means the same everywhere.
    ...asTexts([given.file]).filter((file) => FROM_HERE.test(file)),
  ];
  const relative = paths.find((path) => !isAbsolute(path) && !isWithin(path, '~'));
  if (relative !== undefined)
    throw new UsageError(
      `"${relative}" means nothing on another machine: give its full path there, or '~/…' in quotes`,
    );
}

/** The host's own command would be of no use here, so this gives the ssh that leads to it. */
async function printOpening(words: readonly string[], { options: { json } }: AnyCall, host: Host): Promise<number> {
  const { value, status, notes } = await ask(host, { words, read: readOpening });
  for (const note of notes) warn(`${host.name}: ${note}`);
  if (value) await launchOrPrint(sshInvocation(host, words, 'terminal'), { json, print: true }, value);
  return status;
}

async function runThere(name: string, remote: RemoteCall, { options }: AnyCall, host: Host): Promise<number> {
  const { json } = options;
  // A terminal over there would mix its errors into what a pipe or a script reads here.
  const hasTerminal = isatty(0) && isatty(1) && !json;
  // Where our terminal does not reach the host, it would take us for cron and go ahead.
  const words = remote.wordsFor(name, { json, ...('ask' in options && isatty(0) && { ask: true }) });
  // A transcript may be endless, and it names no host.
  const isTranscript = Boolean(options.transcript || options.follow) || options.tail !== undefined;
  const status = hasTerminal
    ? await launchOrPrint(sshInvocation(host, words, 'terminal'), { json }, {})
    : await relay(sshInvocation(host, words, 'pipes'), host, json && !isTranscript);
  if (status === SSH_FAILED) throw new Failure(`${host.name}: ssh could not reach it, or lost it on the way`);
  if (status === NOT_FOUND) throw new Failure(`${host.name}: ${lacksAgentps(host)}`);
  if (name === 'delete' && hasTerminal && status === 0 && !options['dry-run'] && !options.purge)
    warn(`that trash is on ${host.name}: restore takes --host ${host.name} too`);
  return status;
}

async function relay(invocation: Invocation, host: Host, namesHost: boolean): Promise<number> {
  const child = await platform.start(requireLaunch(invocation), { stdio: ['inherit', 'pipe', 'pipe'] });
  process.once('SIGTERM', () => child.kill());
  const [[code]] = await Promise.all([
    once(child, 'close'),
    namesHost ? copyJson(child.stdout, host) : copySafely(child.stdout, process.stdout),
    copySafely(child.stderr, process.stderr),
  ]).catch((error) => {
    child.kill();
    throw new Failure(`${host.name}: ${errorMessage(error)}`);
  });
  return code ?? SSH_FAILED;
}

/** When our reader goes, so do we as the host's reader, and it ends as it would in any closed pipe. */
async function copySafely(from: Readable | null, to: NodeJS.WriteStream): Promise<void> {
  print([], to);
  for await (const chunk of from?.setEncoding('utf8') ?? []) {
    if (await new Promise((written) => to.write(printableLines(chunk), written))) return;
  }
}

async function copyJson(from: Readable | null, host: Host): Promise<void> {
  const printed = await readAll(from);
  try {
    if (printed !== '') printJson(JSON.parse(printed, (key, value) => (key === 'host' ? host.name : value)));
  } catch {
    throw new Failure(nonsense('its output is not JSON'));
  }
}
