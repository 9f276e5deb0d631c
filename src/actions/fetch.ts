// Copies conversations from an agent's server into our own cache. Only `index --fetch` does this.
import { once } from 'node:events';
import { closeSync, openSync, unlinkSync, utimesSync } from 'node:fs';
import { basename } from 'node:path';
import { cleanText } from '../history/conversation.ts';
import type { Instance } from '../inventory/instances.ts';
import { storeOf } from '../inventory/store.ts';
import { readText } from '../kit/files.ts';
import { isObject, parseJson } from '../kit/json.ts';
import { errorMessage, Failure, type Problem } from '../model/errors.ts';
import { redact } from '../model/redact.ts';
import { MINUTE, SECOND } from '../model/time.ts';
import { type Launch, start } from '../system/programs.ts';
import { makePrivateDirectory, PRIVATE_FILE, randomHex, writeAtomically } from '../system/writing.ts';
import { invocationOf, requireLaunch } from './agent-programs.ts';

const PATIENCE = MINUTE;

/** Resolves to how many conversations were fetched. One that fails is added to `problems`, and keeps its old copy. */
export async function fetchChanged(instance: Instance, problems: Problem[]): Promise<number> {
  const { handler, name: agent } = instance;
  if (!handler.fetches)
    throw new Failure(
      `${agent} keeps its conversations on this machine, so there is nothing to fetch: leave out --fetch`,
    );
  const store = storeOf(instance, problems);
  let fetched = 0;
  // One at a time, to go easy on the server.
  for (const { command, name } of handler.fetches(await handler.discover(store, () => true), store)) {
    const launch = requireLaunch(invocationOf(instance, command));
    try {
      const began = new Date();
      const document = parseJson(await outputOf(launch, store.fetchDir));
      if (!isObject(document)) throw new Error('what it printed is not a JSON object');
      const path = `${store.fetchDir}/${basename(name)}`;
      writeAtomically(path, JSON.stringify(withoutSecrets(document)), { durable: false });
      // What changed while it was being fetched must count as newer than this copy.
      utimesSync(path, began, began);
      fetched++;
    } catch (error) {
      const message = `${[command.program, ...command.args].join(' ')} failed: ${cleanText(errorMessage(error))}`;
      problems.push({ agent, message, incomplete: true });
    }
  }
  return fetched;
}

/** A program may cut its output short in a pipe, so it gets files. They have no name, since they may hold secrets. */
async function outputOf(launch: Launch, directory: string): Promise<string> {
  makePrivateDirectory(directory);
  const files = [openNameless(directory), openNameless(directory)];
  try {
    const child = await start(launch, { stdio: ['ignore', ...files], timeout: PATIENCE, killSignal: 'SIGKILL' });
    const [code, signal] = await once(child, 'exit');
    if (child.killed) throw new Error(`no answer in ${PATIENCE / SECOND} s`);
    const [stdout = '', stderr = ''] = files.map((fd) => readText(`/proc/self/fd/${fd}`));
    if (code === 0) return stdout;
    throw new Error(stderr.trim().split('\n').at(-1) || `it ended with ${signal ?? `status ${code}`}`);
  } finally {
    for (const fd of files) closeSync(fd);
  }
}

function openNameless(directory: string): number {
  const path = `${directory}/${randomHex(8)}.tmp`;
  const fd = openSync(path, 'wx', PRIVATE_FILE);
  unlinkSync(path);
  return fd;
}

/** Goes string by string, since a pattern that ran over the document's text could take its quotes and brackets too. */
function withoutSecrets(value: unknown, key = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutSecrets(item, key));
  if (isObject(value))
    return Object.fromEntries(
      Object.entries(value).map(([name, item]) => [cleanText(name), withoutSecrets(item, name)]),
    );
  if (typeof value !== 'string') return value;
  return namesSecret(key) ? '[redacted]' : cleanText(value);
}

/** Some secrets are known only by the name that they stand under, as in {"password": "…"}. */
function namesSecret(key: string): boolean {
  return [`${key}=anything`, `${key}: Basic anything`].some((setting) => redact(setting) !== setting);
}
