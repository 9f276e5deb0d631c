import {
  type Agent,
  asTime,
  findRecord,
  isAfterStart,
  type Session,
  type Status,
  withLines,
} from '../../src/kit/index.ts';
import { isConversation, partsOf } from './records.ts';

const STATUS_BY_TITLE_MARK: Readonly<Record<string, Status>> = { '✳': 'blocked', '◐': 'working' };
/** What the title begins with while Qwen waits for a prompt, unless the session has a name. */
const IDLE_TITLE = 'Qwen - ';

/** `session` is absent where nothing has been written since the agent started. */
export function statusOf(agent: Agent, session: Session | undefined): Status {
  const byTitle = STATUS_BY_TITLE_MARK[agent.title?.[0] ?? ''];
  if (byTitle) return byTitle;
  if (!session || agent.title?.startsWith(IDLE_TITLE)) return 'idle';
  const last = withLines(session.source.path, (file) =>
    findRecord(file.tail(), '"message"', (record) => (isConversation(record) ? record : undefined)),
  );
  if (!last || !isAfterStart(asTime(last.timestamp) ?? 0, agent)) return 'idle';
  if (last.type !== 'assistant') return 'working';
  // A call that waits for approval and one that runs are recorded alike.
  return partsOf(last).some((part) => part.functionCall) ? 'unknown' : 'idle';
}
