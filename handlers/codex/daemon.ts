// The shared daemon, which runs every thread of a plain `codex` and alone knows when one waits for approval.
import {
  asObject,
  asText,
  asTexts,
  type Fields,
  type RpcPeer,
  SECOND,
  type Status,
  type Store,
  withRpc,
} from '../../src/kit/index.ts';

export interface DaemonThread {
  id: string;
  cwd?: string;
  name?: string;
  parent?: string;
  /** One of Codex's own errands, such as making a title. */
  ephemeral: boolean;
  status: Status;
  waitingFor?: string;
}

const PATIENCE = SECOND;
const WAITING_FOR: Readonly<Record<string, string>> = {
  waitingOnApproval: 'approval',
  waitingOnUserInput: 'an answer',
};

function withDaemon<T>(store: Store, signal: AbortSignal, talk: (daemon: RpcPeer) => Promise<T>): Promise<T> {
  return withRpc(`${store.dir}/app-server-control/app-server-control.sock`, signal, async (daemon) => {
    await daemon.call('initialize', { clientInfo: { name: 'agentps', version: '1' } });
    daemon.notify('initialized');
    return talk(daemon);
  });
}

/** What the daemon says of these threads. Empty if it does not answer in time: the rollouts then have to do. */
export function askDaemon(store: Store, ids: readonly string[]): Promise<DaemonThread[]> {
  return withDaemon(store, AbortSignal.timeout(PATIENCE), async (daemon) => {
    const answers = await Promise.allSettled(ids.map((threadId) => daemon.call('thread/read', { threadId })));
    return answers.flatMap((answer) => (answer.status === 'fulfilled' ? toThread(asObject(answer.value.thread)) : []));
  }).catch(() => []);
}

function toThread(thread: Fields): DaemonThread {
  const { type, activeFlags } = asObject(thread.status);
  const waitingFor = asTexts(activeFlags).flatMap((flag) => WAITING_FOR[flag] ?? [])[0];
  const active = waitingFor ? 'blocked' : 'working';
  return {
    id: asText(thread.id) ?? '',
    cwd: asText(thread.cwd),
    name: asText(thread.name),
    parent: asText(thread.parentThreadId),
    ephemeral: thread.ephemeral === true,
    status: type === 'active' ? active : type === 'idle' || type === 'systemError' ? 'idle' : 'unknown',
    waitingFor,
  };
}

export function interrupt(
  store: Store,
  turns: readonly { threadId: string; turnId: string }[],
  signal: AbortSignal,
): Promise<void> {
  return withDaemon(store, signal, async (daemon) => {
    const stop = (turn: (typeof turns)[number]): Promise<unknown> =>
      daemon.call('turn/interrupt', turn).catch(async (error: unknown) => {
        // A turn that a crash cut short never ends in the rollout, and another may have ended just now.
        const { thread } = await daemon.call('thread/read', { threadId: turn.threadId });
        if (toThread(asObject(thread)).status !== 'idle') throw error;
      });
    await Promise.all(turns.map(stop));
  });
}
