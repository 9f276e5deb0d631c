// Tells Grok's processes from others, and reads its registry and its event logs.
import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObjects, asText, asTime } from '../../src/kit/index.ts';
import { isSubagent, summaryFile } from './store.ts';

const OWN_EXECUTABLE = /\/\.?grok(-[^/]*)?( \(deleted\))?$/;
const OTHER_PACKAGE = /\/node_modules\/(?!.*@xai-official\/)/;

export const PROGRAM: kit.Program = {
  path: /(^|\/)(grok|agent|grok-(\d|linux)[\w.-]*)$/,
  runtime: 'node',
  valueOptions: '-p --single -r --resume -s --session-id -m --model --cwd --permission-mode',
  headless: '-p --single',
  restrictions: '--permission-mode=plan',
  helperCommands: `agent completions doctor du export inspect leader login logout mcp memory models plugin sessions
    setup share trace update version workspace worktree wrap`,
  helperOptions: '-v -V --version -h --help',
  // Cursor installs an `agent` too, and unrelated npm packages a `grok`.
  isNamesake(process, args) {
    const path = process.argv.at(-args.length - 1) ?? '';
    const isOtherAgent = basename(kit.unpackaged(path)) === 'agent' && !OWN_EXECUTABLE.test(process.executable() ?? '');
    return isOtherAgent || OTHER_PACKAGE.test(kit.realPath(path));
  },
};

export function registry({ dir }: Store): kit.RegistryEntry[] {
  const entries = asObjects(kit.parseJson(kit.readOptional(`${dir}/active_sessions.json`)));
  return entries.map(({ session_id, pid, cwd, opened_at }) => ({
    session: asText(session_id),
    pid,
    written: asTime(opened_at),
    cwd: asText(cwd),
  }));
}

/** A headless run does not register, and has its session's event log open. */
export function sessionOfLog(path: string): string | undefined {
  const isEventLog = /\/sessions\/[^/]+\/[^/]+\/events\.jsonl$/.test(path);
  return isEventLog && !isSubagent(summaryFile(dirname(path))) ? basename(dirname(path)) : undefined;
}

const PROGRESS = new Map<unknown, kit.TurnProgress>([
  ['turn_started', { status: 'working' }],
  ['turn_ended', { status: 'idle' }],
  ['permission_requested', { asks: { waitingFor: 'permission' } }],
  ['permission_resolved', { answers: {} }],
]);
const EVENT_LOG: kit.ProgressReader = {
  timeOf: ({ ts }) => asTime(ts) ?? 0,
  progress: ({ type }) => PROGRESS.get(type),
};

export function fromEventLog({ agent, session }: kit.Pair, { store }: kit.Scene): kit.State {
  const groups = kit.findPaths(store, store.dir, 'sessions/*');
  const log = groups.map(({ path }) => `${path}/${session}/events.jsonl`).findLast((path) => existsSync(path));
  if (!log) return { status: 'idle' };
  // A turn can be too long to read back to its start.
  const isLong = (kit.statFile(store, log)?.size ?? 0) > kit.SUMMARY_REACH;
  return kit.lastState(log, EVENT_LOG, agent) ?? { status: isLong ? 'working' : 'idle' };
}
