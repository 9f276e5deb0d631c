import type { ProcessTable } from '../system/processes.ts';
import type { Row } from './row.ts';

/** The id that an agent gave agentps in its environment, if agentps is one of its tools. */
export function ownSessionIn({ instance }: Row): string | undefined {
  return process.env[instance.handler.sessionVariable ?? ''];
}

/** Whether agentps runs under this session. */
export function isOwnSession(row: Row, table: ProcessTable): boolean {
  const ours = table.ancestors(process.pid);
  return (
    [row, ...(row.session?.subagents ?? [])].some(({ id }) => id === ownSessionIn(row)) ||
    (row.live?.tree.some((member) => ours.includes(member)) ?? false)
  );
}
