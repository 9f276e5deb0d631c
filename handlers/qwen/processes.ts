// Recognises Qwen's processes, and finds the sessions that they have open.
import type { Agent, Hold, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asNumber, asText } from '../../src/kit/index.ts';
import { decoder } from './records.ts';
import { runtimeDirs } from './store.ts';

const PROGRAM: kit.Program = {
  path: /(^|\/)qwen$|\/qwen-code\/(dist\/)?(cli|cli-entry|index)\.js$/,
  runtime: 'node',
  valueOptions: `-p --prompt -i --prompt-interactive -m --model -r --resume -o --output-format --approval-mode
    --session-id --worktree`,
  flags: '-d --debug -y --yolo -s --sandbox',
  headless: '-p --prompt',
  restrictions: '-s --sandbox --core-tools --exclude-tools --allowed-mcp-server-names',
  helperCommands: 'auth board channel extensions hooks mcp review sandbox serve sessions update',
  helperOptions: '-l --list-extensions -v --version -h --help',
};
const recogniseProgram = kit.program(PROGRAM);

/**
 * Qwen relaunches itself twice, and marks the process that does the work. A launcher is given other arguments than its
 * child, so that it is no part of the agent and gets no signal: if it ended first, the shell would take back the
 * terminal, and the child would crash or hang in restoring it. Another user's marks cannot be read.
 */
export function recognise(process: kit.Process): kit.Recognition | null {
  const found = recogniseProgram(process);
  const isLauncher = found && process.env('HOME') && !process.env('QWEN_CODE_NO_RELAUNCH') && !process.env('SANDBOX');
  return isLauncher ? { role: 'helper', args: process.argv } : found;
}

/** An entry also holds a token, which is not taken from it. */
export function registry(store: Store): kit.RegistryEntry[] {
  return kit.pidFilesIn(store, `${store.dir}/sessions`, /^\d[\w-]*\.json$/).map(({ text, written }) => {
    const { sessionId, pid, procStart, pidNs, cwd } = kit.parseObject(text);
    const startTicks = Number(asText(procStart)?.match(/:(\d+)$/)?.[1]);
    const namespace = asNumber(pidNs) ? `pid:[${pidNs}]` : undefined;
    return { session: asText(sessionId), pid, startTicks, written, namespace, cwd: asText(cwd) };
  });
}

/** An editor's Qwen, or its server, locks the sessions that it writes. */
function writerLocks(running: kit.Running, store: Store): Hold[] {
  const roots = kit.unique([store.dir, ...runtimeDirs(store)]);
  const locks = roots.flatMap((root) => kit.pidFilesIn(store, `${root}/tmp/session-writer-locks`, /\.lock$/));
  return locks.flatMap(({ text, written }) => {
    const { state = 'active', session_id, pid } = kit.parseObject(text);
    return state === 'active' ? kit.holdByMarker(asText(session_id) ?? '', pid, written, running) : [];
  });
}

/** A headless run does not register. Its prompt is there from the start, so its session begins at once. */
function beginsWithPrompt({ args }: Agent): boolean {
  const takingValues = kit.wordsOf(`${PROGRAM.valueOptions} -e --extensions --include-directories --add-dir`);
  const hasPrompt = kit.hasOption(args, '-p', '--prompt') || kit.firstWordOf(args, takingValues) !== undefined;
  return hasPrompt && !kit.hasOption(args, '-c', '--continue', '-r', '--resume');
}

/** An interruption, a retry and a sub-agent's question are not in the records. */
const fromRecords = kit.asGuess(kit.fromLastStep(decoder));

/** After /clear, the registry can name the old session for seconds on a busy machine. */
const byLateRegistry: kit.PairingRule = async (agents, scene) =>
  (await kit.byRegistry(registry)(agents, scene)).map((pair) =>
    'agent' in pair ? { ...pair, mayHaveMoved: true } : pair,
  );

export const claims = kit.claimsFrom({
  session: [
    byLateRegistry,
    kit.byArgument({ resume: '--resume -r', create: '--session-id', fork: '--fork-session' }),
    kit.byStart(decoder, beginsWithPrompt),
  ],
  // The title of an idle session that has a name says nothing.
  status: [kit.fromTitle({ '✳': 'blocked', '◐': 'working', 'Qwen - ': 'idle' }), fromRecords],
  holds: writerLocks,
});
