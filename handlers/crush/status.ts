import { type Agent, type Claim, isAfterStart, type Running, SECOND } from '../../src/kit/index.ts';
import { type Address, latestMessages, type Message, partsOf } from './messages.ts';
import { mayAsk } from './processes.ts';

type State = Pick<Claim, 'status' | 'waitingFor'>;

/** Tools that are done in a moment once they are allowed, or else have a process to show for it. */
const QUICK_TOOLS = new Set<unknown>(['bash', 'edit', 'multiedit', 'write', 'view', 'ls']);
/** An edit waits up to five seconds for language servers, and times are cut to the second. */
const MOMENT = 7 * SECOND;

export function stateOf(session: Address, agent: Agent, running: Running): State {
  let hasResults = false;
  for (const message of latestMessages(session)) {
    // A killed process leaves its turn open for ever.
    if (!isAfterStart((message.updated ?? 0) + SECOND, agent)) break;
    if (message.role === 'user') return { status: partsOf(message, 'shell_command').length > 0 ? 'idle' : 'working' };
    if (message.role === 'tool') hasResults = true;
    if (message.role !== 'assistant') continue;
    const [finish] = partsOf(message, 'finish');
    if (finish && finish.reason !== 'tool_use') break;
    const isAsking = !hasResults && mayAsk(agent) && hasStalled(message, agent, running);
    return isAsking ? { status: 'blocked', waitingFor: 'permission' } : { status: 'working' };
  }
  return { status: 'idle' };
}

/** Crush records a wait for permission just as it does a running tool. */
function hasStalled(message: Message, { processes }: Agent, running: Running): boolean {
  const { created = 0, updated = 0 } = message;
  const calls = partsOf(message, 'tool_call');
  const areQuick = calls.length > 0 && calls.every(({ name, finished }) => finished && QUICK_TOOLS.has(name));
  const children = processes.flatMap(({ pid }) => running.children(pid));
  const hasCommand = children.some((child) => child.started >= created && !processes.includes(child));
  return areQuick && !hasCommand && Date.now() - updated > MOMENT;
}
