// Tells whether agentps itself runs under an agent.
import type { Workspace } from '../config/workspace.ts';
import { findAgents } from '../inventory/agents.ts';
import type { ProcessScan } from '../inventory/live.ts';
import { platform } from '../platform/index.ts';

/** The ids that agents have put in our environment. */
export function ownSessionIds({ instances }: Workspace): string[] {
  return instances.flatMap(({ handler }) => process.env[handler.sessionVariable ?? ''] || []);
}

/** Which one, in words. A tool that has left its agent's tree of processes still has that agent's variables. */
export async function agentAbove(workspace: Workspace, scan?: ProcessScan): Promise<string | null> {
  const table = scan?.table ?? platform.processes();
  const { agents } = scan ?? (await findAgents(workspace, table, [], []));
  const ancestors = table.ancestors(process.pid);
  const isAbove = (own: readonly unknown[]): boolean => ancestors.some((ancestor) => own.includes(ancestor));
  const agent =
    agents.find(({ processes }) => isAbove(processes)) ?? scan?.sessions.find(({ live }) => isAbove(live.processes));
  if (agent) return agent.instance.name;
  for (const { name, handler } of workspace.instances) {
    const variable = [handler.sessionVariable, handler.pidVariable].find((known) => known && process.env[known]);
    if (variable) return `${name}, as $${variable} says`;
  }
  return null;
}
