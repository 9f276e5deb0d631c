// Opens a program in a tmux window. tmux reads syntax in its arguments, takes only 16 KB of them, and gives a window the
// server's environment. So the command, its directory and its environment go in a private script, which removes itself.

import { rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { quote } from 'shlex';
import { readOptional } from '../kit/files.ts';
import type { Variables } from '../kit/handler.ts';
import { Failure } from '../model/errors.ts';
import { SECOND } from '../model/time.ts';
import { platform } from './index.ts';
import type { Launch, Output } from './programs.ts';
import { makePrivateDirectory, PRIVATE_FILE, randomHex } from './writing.ts';

/** Where a window is, with the names as tmux gives them. */
export interface Place {
  socket: string;
  session: string;
  window: string;
}

export interface WindowRequest {
  launch: Launch;
  /** Without a socket and a session, it opens in the tmux around us, or else in the session "agentps". */
  place: Partial<Place> & Pick<Place, 'window'>;
  /** Stands in the script's command line, where the agent's own may say nothing of its session. */
  label: string;
  /** The changes to our environment for a server that has to be started. */
  serverEnv: Variables;
  /** Where the script is written. */
  folder: string;
}

export interface TmuxWindow {
  place: Place;
  /** `work:1.0` */
  target: string;
  /** Of the script, and of the server. */
  pid: number;
  serverPid: number;
  /** The program's exit status, once it has ended. The window then stays open. */
  ending(): number | null;
  /** What the program has printed. */
  screen(): Promise<string>;
  close(): Promise<void>;
  /** From then on, the window closes when the program ends well. */
  release(): void;
}

/** Among the arguments of a window's script once its program has ended. */
export const SCRIPT_IS_DONE = 'program-has-ended';

const OWN_SESSION = 'agentps';
const PATIENCE = 20 * SECOND;
const FORMAT = '#{pane_id}\t#{pane_pid}\t#{pid}\t#{session_name}\t#{window_index}.#{pane_index}\t#{socket_path}';
const HOLD_NOTICE = /\n.* Press Enter to close this window\.\s*$/;
/** A pane has its own of these. */
const OF_THE_PANE = ['TMUX', 'TMUX_PANE', 'TERM', 'TERM_PROGRAM', 'TERM_PROGRAM_VERSION'];
const OF_OUR_TERMINAL = ['COLUMNS', 'LINES', 'STY', 'WINDOW', 'PWD', 'OLDPWD', '_'];

/** An argument that ends in a semicolon would end the command. */
const literal = (argument: string): string => argument.replace(/;$/, '\\;');
/** tmux expands `#{…}` and runs `#(…)` in a name. It leaves alone the signs before a bracket. */
const asName = (name: string): string => name.replace(/#+(?![#[])/g, '$&$&');
/** tmux adds a backslash before these as it takes a session's name. */
const asSessionName = (shown: string): string => asName(shown.replace(/\\([\\$])/g, '$1'));

function scriptOf({ path, name = path, args, env, cwd = process.cwd() }: Launch, ended: string): string {
  const variables = Object.entries({ ...process.env, ...env }).flatMap(([key, value]) =>
    typeof value === 'string' && !OF_THE_PANE.includes(key) && !OF_OUR_TERMINAL.includes(key) ? `${key}=${value}` : [],
  );
  const isForShell = (variable: string): boolean => /^[A-Za-z_]\w*=/.test(variable);
  const odd = variables.filter((variable) => !isForShell(variable));
  const command = [...(odd.length > 0 ? ['/usr/bin/env', '--', ...odd] : []), path, ...args];
  const hold = `stty sane; printf '\\n%s ended with status %s. Press Enter to close this window.\\n' "$1" "$2"; read -r _`;
  return [
    `[ "$2" ] || exec /usr/bin/env -i ${OF_THE_PANE.map((key) => `\${${key}:+"${key}=$${key}"}`).join(' ')} PATH="$PATH" /bin/sh "$0" "$1" clean`,
    'rm -f -- "$0"',
    ...variables.filter(isForShell).map((variable) => `command export ${quote(variable)} 2>/dev/null`),
    'trap : INT QUIT',
    `cd -- ${quote(cwd)} && ${command.map(quote).join(' ')}`,
    'set -- $?',
    // The file can be written only until the window is released.
    `if ! { echo "$1" >${quote(ended)}; } 2>/dev/null; then`,
    // The server may end with this window. One more look, while it runs, tells that apart from a crash.
    `  case $1 in 0|129|130|137|143) exec ${[process.execPath, process.argv[1] ?? ''].map(quote).join(' ')} status >/dev/null 2>&1;; esac`,
    'fi',
    `exec /bin/sh -c ${quote(hold)} ${SCRIPT_IS_DONE} ${quote(name)} "$1"`,
    '',
  ].join('\n');
}

export function requireTmux(): string {
  const path = platform.findProgram('tmux');
  if (!path) throw new Failure('a window needs tmux, which is not on PATH: install it');
  return path;
}

export async function openWindow({ launch, place, label, serverEnv, folder }: WindowRequest): Promise<TmuxWindow> {
  const path = requireTmux();
  const tmux = (socket: string | undefined, ...args: string[]): Promise<Output> => {
    const all = ['-u', ...(socket ? ['-S', socket] : []), ...args.map(literal)];
    return platform.run({ path, args: all, env: serverEnv, cwd: launch.cwd }, { timeout: PATIENCE });
  };
  const own = `${folder}/${randomHex(12)}`;
  const [script, ended] = [`${own}/start`, `${own}/ended`];
  const release = (): void => rmSync(own, { recursive: true, force: true });
  const window = ['-d', '-P', '-F', FORMAT, '-n', asName(place.window), '--', '/bin/sh', script, label];

  async function create(): Promise<Output> {
    const { socket, session = OWN_SESSION } = place;
    const here = !place.session && process.env.TMUX && (await tmux(undefined, 'new-window', ...window));
    if (here && (here.ok || here.status === 'late')) return here;
    // As a target, a name would also be taken for a prefix, a pattern or an id.
    const sessions = await tmux(socket, 'list-sessions', '-F', '#{session_id}\t#{session_name}');
    const [id] =
      sessions.stdout
        .split('\n')
        .map((line) => line.split('\t'))
        .find(([, name]) => name === session) ?? [];
    if (id) return tmux(socket, 'new-window', '-t', `${id}:`, ...window);
    // A reboot empties /tmp, and tmux makes the folder only for a socket of its own choosing.
    const named = socket ?? process.env.TMUX?.split(',')[0];
    if (named) makePrivateDirectory(dirname(named));
    return tmux(socket, 'new-session', '-s', asSessionName(session), ...window);
  }

  try {
    makePrivateDirectory(own);
    writeFileSync(script, scriptOf(launch, ended), { mode: PRIVATE_FILE });
    const { ok, stdout, complaint } = await create();
    const [pane = '', pid, serverPid, session = '', index, socket] = stdout.replace(/\n$/, '').split('\t');
    if (!ok || !socket) throw new Failure(`tmux could not open a window: ${complaint}`);
    return {
      place: { socket, session, window: place.window },
      target: `${session}:${index}`,
      pid: Number(pid),
      serverPid: Number(serverPid),
      ending: () => (readOptional(ended) ? Number(readOptional(ended)) : null),
      screen: async () =>
        (await tmux(socket, 'capture-pane', '-p', '-J', '-S', '-', '-t', pane)).stdout.replace(HOLD_NOTICE, ''),
      close: async () => void (await tmux(socket, 'kill-pane', '-t', pane)),
      release,
    };
  } catch (error) {
    release();
    throw error;
  }
}
