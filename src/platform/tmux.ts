// Asks a tmux server about its panes.
import { SECOND } from '../model/time.ts';
import { runProgram } from './programs.ts';

export interface Pane {
  /** `work:1.0` */
  target: string;
  /** `%3`, which stays the same when windows are renamed or moved. */
  id: string;
  /** The names of its tmux session and its window. */
  session: string;
  window: string;
  title: string;
  /** True while some client shows it. */
  isVisible: boolean;
  /** The start of the second in which its window last had output, where that is known. */
  lastOutput?: number;
  /** The process that the pane was started with. */
  pid: number;
  server: TmuxServer;
}

export interface TmuxServer {
  pid: number;
  socket: string;
  program: string;
}

/** Whether what was read from it at this time is still what it shows. */
export const isQuietSince = ({ lastOutput = Infinity }: Pane, time: number): boolean =>
  time > lastOutput + SECOND && time <= Date.now();

const FORMAT = [
  '#{pane_pid}',
  '#{pane_id}',
  '#{&&:#{window_active_clients},#{?window_zoomed_flag,#{pane_active},1}}',
  '#{window_activity}',
  '#{session_name}',
  '#{window_index}.#{pane_index}',
  // A window can be created with any character in its name.
  '#{s/[\t\n]/ /:window_name}',
  '#{pane_title}',
].join('\t');
const PATIENCE = 3 * SECOND;

export async function listPanes(server: TmuxServer): Promise<Pane[]> {
  const launch = { path: server.program, args: ['-u', '-S', server.socket, 'list-panes', '-a', '-F', FORMAT] };
  const { ok, stdout, complaint } = await runProgram(launch, { timeout: PATIENCE });
  if (!ok) throw new Error(complaint);
  return stdout.split('\n').flatMap((line) => {
    const [pid, id, visible, activity, session = '', place, window = '', ...title] = line.split('\t');
    if (!id || !place) return [];
    const target = `${session}:${place}`;
    return {
      pid: Number(pid),
      id,
      target,
      session,
      window,
      title: title.join(' ').trim(),
      isVisible: visible === '1',
      lastOutput: Number(activity) * SECOND || undefined,
      server,
    };
  });
}
