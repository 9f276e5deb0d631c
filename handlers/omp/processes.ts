// Recognises oh-my-pi's processes, and finds the sessions that they have open.
import type { Agent, Pair, Scene } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { timeOf } from '../pi/decoder.ts';
import { decoder } from './records.ts';
import { foldersOf, sessionIn } from './store.ts';

export const recognise = kit.program({
  path: /(^|\/)omp$|\/@oh-my-pi\/pi-coding-agent\/(dist\/cli\.js|src\/cli\.ts)$/,
  runtime: 'node',
  valueOptions: `--cwd --config --add-dir --mode --fork --provider --model --smol --slow --plan --profile --session-dir
    --models --tools --thinking --hook --extension -e --approval-mode --resume -r --session`,
  flags: '--no-tools --no-extensions --no-skills --no-lsp --no-pty --allow-home --yolo --auto-approve',
  headless: '-p --print --mode acp',
  restrictions: '--approval-mode=always-ask --approval-mode=write --tools --no-tools --no-extensions --config',
  helperCommands: `agents auth-broker auth-gateway bench browser-relay cleanse collab commit completions compress config
    dry-balance gallery gc git grep grievances if-bench images img install models plugin plugins ps q read render say
    search setup share shell ssh stats tiny-models token ttsr update usage worktree wt`,
  helperOptions: '-h --help -v --version --export --alias',
  isHelper: ([first]) => first?.startsWith('__') ?? false,
});

const REOPENING = ['-c', '--continue', '-r', '--resume', '--session', '--no-session'];

/** As omp names them: `pts-1` for /dev/pts/1. */
function terminalNamesOf(agent: Agent): string[] {
  const devices = kit.openFilesOf(agent).filter((path) => /^\/dev\/(pts\/|ttys?)\d+$/.test(path));
  return devices.map((path) => path.slice('/dev/'.length).replace('/', '-'));
}

function hasExitedSince(path: string, time: number): boolean {
  const exitOf = (record: kit.Fields): number => (record.customType === 'session_exit' && timeOf(record)) || 0;
  return (kit.lastRecord(path, '{', exitOf) ?? 0) >= time;
}

/**
 * omp notes for each terminal which session it shows. The note has no PID and outlives the process. So it is the word
 * of the last omp to start there before it was written, unless that was suspended and another has come and gone.
 */
function byTerminalNote(agents: readonly Agent[], { running, store }: Scene): Pair[] {
  const folders = agents.length > 0 ? foldersOf(store, 'XDG_STATE_HOME') : [];
  return agents.flatMap((agent): Pair | [] => {
    const { terminal, started } = agent.process;
    const name = kit.only(terminalNamesOf(agent));
    const isLater = ({ process }: Agent): boolean => process.terminal === terminal && process.started > started;
    if (!name || running.agents.some(isLater)) return [];
    const notes = folders.flatMap((folder) =>
      kit.pidFilesIn(store, `${folder}/terminal-sessions`, RegExp(`^${name}$`)),
    );
    const [note] = notes.sort((a, b) => b.written - a.written);
    const [cwd, path = ''] = note?.text.split('\n') ?? [];
    const session = sessionIn(path);
    if (!note || !session || !kit.isAfterStart(note.written, agent)) return [];
    if (kit.statFile(store, path) && hasExitedSince(path, note.written)) return [];
    return { agent, session, match: 'exact', evidence: 'its note for this terminal', cwd };
  });
}

/** The title goes on showing a question while the approved command runs. */
const fromTitle: kit.StatusRule = ({ agent: { title } }) => {
  if (/^π [\u2800-\u28ff]/.test(title ?? '')) return { status: 'working' };
  if (title?.startsWith('π !')) return { status: 'blocked', isGuess: true };
  return title?.startsWith('π >') ? { status: 'idle' } : undefined;
};

/** A session has no file until its first reply, and a call is recorded alike while it waits and while it runs. */
const fromRecords = kit.asGuess(kit.fromLastStep(decoder));

export const claims = kit.claimsFrom({
  session: [
    byTerminalNote,
    kit.byOpenFile('has its file open', sessionIn),
    kit.byArgument(({ args }) => {
      const named = kit.optionValue(args, '--resume', '-r', '--session') ?? '';
      return sessionIn(named) ?? /^[0-9a-f-]{36}$/.exec(named)?.[0];
    }),
    kit.byStart(decoder, ({ args }) => kit.hasOption(args, '-p', '--print') && !kit.hasOption(args, ...REOPENING)),
    kit.withoutSession,
  ],
  status: [fromTitle, fromRecords],
});
