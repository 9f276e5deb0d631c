// Says whether a session has a tmux pane of its own, and whether the keys typed there would reach it.
import { Refusal } from '../model/plan.ts';
import type { Process } from '../model/process.ts';
import { platform } from '../platform/index.ts';
import type { Pane } from '../platform/tmux.ts';
import type { ProcessScan } from './live.ts';
import type { Row } from './row.ts';

/** The pane that shows a session, and who is on its terminal. */
export interface Seat {
  pane: Pane;
  /** The agent's own. */
  processes: readonly Process[];
  tools: readonly Process[];
}

export function seatOf({ live }: Row, { table, agents, sessions }: ProcessScan): Seat | Refusal {
  if (!live) return new Refusal('not_running', 'is not running');
  const none = (reason: string): Refusal => new Refusal('no_terminal', reason);
  const { pane } = live;
  if (!pane)
    return none(
      `has no tmux pane of its own${live.where ? ` (${live.where})` : ''}, and agentps can type only into one`,
    );

  const terminal = table.get(pane.pid)?.terminal;
  const processes = live.processes.filter((process) => process.terminal === terminal);
  if (processes.length === 0) return none('runs in the terminal of another program, inside its pane');
  if (live.match === 'loose' || agents.some(({ process, headless }) => headless && processes.includes(process)))
    return none('is headless');
  const sharers = sessions.filter((other) => other.live.processes.some((process) => processes.includes(process)));
  if (!live.isShown || sharers.filter((other) => other.live.isShown).length > 1)
    return none('may not be the session that its pane shows');
  const tools = live.tree.filter((process) => process.terminal === terminal && !live.processes.includes(process));
  return { pane, processes, tools };
}

/** Why the agent does not have the keyboard at this moment, if it does not. Completes "The session …". */
export function whyNotInFront({ processes, tools }: Seat): string | null {
  const now = processes.map(platform.reread);
  if (now.some((process) => !process || platform.hasBegunToEnd(process))) return 'has just exited';
  if (now.some((process) => process?.state.toUpperCase() === 'T')) return 'is stopped';
  if (!now.every((process) => process?.foreground)) return 'is in the background, and another program has its terminal';
  // An editor that the agent opens stays in the agent's process group.
  const reader = tools.find((tool) => platform.reread(tool)?.foreground && platform.traitsOf(tool).readsTerminal());
  return reader ? `has given its terminal to ${reader.name}` : null;
}
