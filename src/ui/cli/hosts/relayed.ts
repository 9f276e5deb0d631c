// The commands that take one host. Its own agentps plans, asks and acts; we only carry the words.

import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { isatty } from 'node:tty';
import { type Invocation, requireLaunch } from '../../../config/commands.ts';
import type { Host } from '../../../config/config.ts';
import { errorMessage, Failure } from '../../../model/errors.ts';
import { printableLines } from '../../../model/text.ts';
import { platform } from '../../../platform/index.ts';
import { ask, nonsense, readAll } from '../../remote/ask.ts';
import { nullable, record, text } from '../../remote/shapes.ts';
import { lacksAgentps, NOT_FOUND, SSH_FAILED, sshInvocation } from '../../remote/ssh.ts';
import type { Arguments } from '../arguments.ts';
import { launchOrPrint } from '../launch.ts';
import { print, printJson, warn } from '../output.ts';
import { type Request, wordsFor } from './request.ts';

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

async function relay(invocation: Invocation, host: Host, args: Arguments): Promise<number> {
  // A transcript may be endless, and it names no host.
  const isTranscript = args.flag('transcript') || args.flag('follow') || args.text('tail') !== undefined;
  const child = await platform.start(requireLaunch(invocation), { stdio: ['inherit', 'pipe', 'pipe'] });
  process.once('SIGTERM', () => child.kill());
  const [[code]] = await Promise.all([
    once(child, 'close'),
    args.flag('json') && !isTranscript ? copyJson(child.stdout, host) : copySafely(child.stdout, process.stdout),
    copySafely(child.stderr, process.stderr),
  ]).catch((error) => {
    child.kill();
    throw new Failure(`${host.name}: ${errorMessage(error)}`);
  });
  return code ?? SSH_FAILED;
}

/** The host's own command would be of no use here, so this gives the ssh that leads to it. */
async function printOpening(request: Request, host: Host): Promise<number> {
  const words = wordsFor(request, { print: undefined });
  const read = record({ agent: text, session: nullable(text) });
  const { value, status, notes } = await ask(host, { words, read: () => read });
  for (const note of notes) warn(`${host.name}: ${note}`);
  if (value) await launchOrPrint(sshInvocation(host, words, 'terminal'), request.args, { ...value, host: host.name });
  return status;
}

export async function runThere(request: Request, host: Host): Promise<number> {
  const { command, args } = request;
  const json = args.flag('json');
  if (args.flag('print') || (json && 'print' in command.options)) return printOpening(request, host);

  // A terminal over there would mix its errors into what a pipe or a script reads here.
  const hasTerminal = isatty(0) && isatty(1) && !json;
  // Where our terminal does not reach the host, it would take us for cron and go ahead.
  const mustAsk = 'ask' in command.options && isatty(0) && !args.flag('ask');
  const words = wordsFor(request).toSpliced(1, 0, ...(json ? ['--json'] : []), ...(mustAsk ? ['--ask'] : []));
  const status = hasTerminal
    ? await launchOrPrint(sshInvocation(host, words, 'terminal'), args, {})
    : await relay(sshInvocation(host, words, 'pipes'), host, args);
  if (status === SSH_FAILED) throw new Failure(`${host.name}: ssh could not reach it, or lost it on the way`);
  if (status === NOT_FOUND) throw new Failure(`${host.name}: ${lacksAgentps(host)}`);
  if (command.name === 'delete' && hasTerminal && status === 0 && !args.flag('dry-run') && !args.flag('purge'))
    warn(`that trash is on ${host.name}: restore takes --host ${host.name} too`);
  return status;
}
