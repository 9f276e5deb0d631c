// Asks a tmux server about its panes.
import { SECOND } from '../model/time.ts';
import { runProgram } from './programs.ts';

export interface Pane {
  /** `work:1.0` */
  target: string;
  /** `%3`, which stays the same when windows are renamed or moved. */
  id: string;
  title: string;
  /** The process that the pane was started with. */
  pid: number;
  server: TmuxServer;
}

export interface TmuxServer {
  pid: number;
  socket: string;
  program: string;
}

const FORMAT = ['#{pane_pid}', '#{pane_id}', '#{session_name}:#{window_index}.#{pane_index}', '#{pane_title}'].join(
  '\t',
);
const PATIENCE = 3 * SECOND;

export async function listPanes(server: TmuxServer): Promise<Pane[]> {
  const launch = { path: server.program, args: ['-u', '-S', server.socket, 'list-panes', '-a', '-F', FORMAT] };
  const { ok, stdout, complaint } = await runProgram(launch, { timeout: PATIENCE });
  if (!ok) throw new Error(complaint);
  return stdout.split('\n').flatMap((line) => {
    const [pid, id, target, ...title] = line.split('\t');
    return id && target ? [{ pid: Number(pid), id, target, title: title.join(' ').trim(), server }] : [];
  });
}
