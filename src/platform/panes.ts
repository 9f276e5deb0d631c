// Reads the screens of tmux panes, and types into one.
import { groupBy } from '../model/collections.ts';
import { parseLines, type Screen } from '../model/screen.ts';
import { SECOND } from '../model/time.ts';
import { runProgram } from './programs.ts';
import type { Pane } from './tmux.ts';
import { randomHex } from './writing.ts';

export interface PaneView {
  screen: Screen;
  /** Why keys would not reach its program, or not it alone. Completes "Its pane …". */
  obstacle: string | null;
}

/** A key by tmux's name for it, or text that is pasted as it is. */
export type Typing = { key: string } | { text: string };

const OBSTACLES = {
  pane_dead: 'has ended',
  pane_in_mode: 'is in copy mode',
  pane_input_off: 'has its input turned off',
  '&&:#{pane_synchronized},#{!=:#{window_panes},1}': 'is synchronised with others',
};
const FIELDS = ['pane_pid', 'pane_width', 'pane_height', 'cursor_x', 'cursor_y', 'cursor_flag'];
const FORMAT = [...FIELDS, ...Object.keys(OBSTACLES)].map((field) => `#{${field}}`).join(' ');
const PATIENCE = 3 * SECOND;
/** tmux takes about 16 KB of arguments. */
const PANES_AT_ONCE = 40;

const tmux = ({ server }: Pane, args: readonly string[], input?: string): ReturnType<typeof runProgram> =>
  runProgram({ path: server.program, args: ['-u', '-S', server.socket, ...args] }, { timeout: PATIENCE, input });

export async function viewPanes(panes: readonly Pane[]): Promise<Map<Pane, PaneView>> {
  const servers = [...groupBy(panes, ({ server }) => server.socket).values()];
  return new Map((await Promise.all(servers.map(viewOnServer))).flat());
}

async function viewOnServer(panes: readonly Pane[]): Promise<[Pane, PaneView][]> {
  const [first] = panes;
  if (!first) return [];
  const asked = panes.slice(0, PANES_AT_ONCE);
  const commands = asked.flatMap(({ id }) => [
    ...['display-message', '-p', '-t', id, FORMAT, ';'],
    ...['capture-pane', '-p', '-e', '-t', id, ';'],
  ]);
  const { stdout, status } = await tmux(first, commands);
  const lines = stdout.split('\n');
  const views: [Pane, PaneView][] = [];
  for (const pane of asked) {
    const [pid, width = 0, height = 0, x = 0, y = 0, isShown, ...flags] = (lines.shift() ?? '').split(' ').map(Number);
    if (pid !== pane.pid || lines.length <= height) break;
    const screen = { lines: parseLines(lines.splice(0, height)), width, cursor: { x, y, isShown: isShown === 1 } };
    views.push([pane, { screen, obstacle: Object.values(OBSTACLES)[flags.indexOf(1)] ?? null }]);
  }
  // tmux stops at a pane that it cannot find.
  const next = views.length + Number(views.length < asked.length);
  return status === 'late' ? views : [...views, ...(await viewOnServer(panes.slice(next)))];
}

/** Text goes through a buffer and never through arguments, so none of it can be taken for a key or a command. */
export async function typeInto(pane: Pane, typing: Typing): Promise<void> {
  const buffer = ['-b', `agentps-${randomHex(8)}`];
  const paste = ['load-buffer', ...buffer, '-', ';', 'paste-buffer', '-d', '-p', '-r', ...buffer, '-t', pane.id];
  const { ok, complaint } = await ('key' in typing
    ? tmux(pane, ['send-keys', '-t', pane.id, '--', typing.key])
    : tmux(pane, paste, typing.text));
  if (!ok) throw new Error(`tmux: ${complaint}`);
}
