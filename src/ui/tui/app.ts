// The loop: messages go to the reducer, its effects are run, and its state is drawn.

import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { successorsIn } from '../../config/commands.ts';
import type { Host } from '../../config/config.ts';
import type { Workspace } from '../../config/workspace.ts';
import { errorMessage } from '../../model/errors.ts';
import { EVERYTHING, liveOnly, type Selection } from '../../model/selection.ts';
import { MINUTE, SECOND } from '../../model/time.ts';
import type { SessionView } from '../../model/view.ts';
import { localMonitor, type Monitor, type Snapshot } from '../../queries/monitor.ts';
import { startableIn } from '../../queries/start.ts';
import { themeFor } from '../../view/theme.ts';
import { draw } from './draw.ts';
import { Jobs } from './jobs.ts';
import { readPage } from './pages.ts';
import { Refresher } from './refresher.ts';
import {
  blankState,
  type Effect,
  type PageRequest,
  type Pickable,
  type Task,
  type ViewMessage,
  type ViewState,
  warning,
} from './state.ts';
import { Terminal } from './terminal.ts';
import { update } from './update.ts';

export interface TopOptions {
  workspace: Workspace;
  monitor: Monitor;
  hosts: readonly Host[];
  /** Milliseconds between refreshes, or 0 for none. */
  delay: number;
  /** As the user gave it, for the child processes. */
  configPath: string | undefined;
  /** Whose spending the header shows. Without this it shows none. */
  counted?: Selection;
  /** Makes the view a picker, which ends by telling this function the user's choice. */
  onPick?(session: SessionView): void;
}

const PASSING_TIME = 80;
/** How long today's figures stand: while agents work, and while nothing changes. */
const TODAY_LIFE = { busy: 10 * SECOND, idle: 5 * MINUTE };

const statusFor = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];

class App {
  private readonly terminal = new Terminal((message) => this.receive(message));
  private readonly jobs: Jobs;
  private readonly refresher: Refresher;
  private readonly listeners = new Map<NodeJS.Signals, () => void>();
  private state: ViewState;
  private isOver = false;
  private lastCounted = { time: 0, stamps: '' };

  constructor(
    private readonly options: TopOptions,
    private readonly settle: (ending: number | Error) => void,
  ) {
    const { workspace, monitor, delay, configPath } = options;
    const { config, places } = workspace;
    const settings = {
      theme: themeFor(true),
      home: places.home,
      dateFormat: config.ui.date,
      successors: successorsIn(workspace),
      installed: startableIn(workspace),
      cwd: process.env.PWD ?? places.home,
      hasWindows: Boolean(process.env.TMUX),
    };
    this.state = blankState(settings, this.terminal.size, config.ui.sort);
    if (options.onPick) this.state.dialog = { kind: 'prompt', purpose: 'pick', text: '' };
    this.jobs = new Jobs(configPath, (message) => this.receive(message));
    this.refresher = new Refresher(monitor, delay, (message) => this.receive(message));
  }

  async start(): Promise<void> {
    const snapshot = await this.options.monitor.rescan();
    this.watchForEndings();
    this.terminal.take();
    this.receive({ kind: 'snapshot', snapshot });
    this.options.monitor.follow?.((later) => this.receive({ kind: 'snapshot', snapshot: later }));
    this.refresher.start();
    await this.terminal.listen();
  }

  private watchForEndings(): void {
    this.listeners.set('SIGTERM', () => this.end(statusFor('SIGTERM')));
    // While a child has the terminal, these two are meant for it.
    for (const signal of ['SIGINT', 'SIGQUIT'] as const)
      this.listeners.set(signal, () => this.terminal.isLent || this.end(statusFor(signal)));
    for (const [signal, listener] of this.listeners) process.on(signal, listener);
    const hangUp = (): void => this.end(statusFor('SIGHUP'));
    process.on('SIGHUP', hangUp);
    process.stdin.on('end', hangUp).on('error', hangUp);
    process.stdout.on('error', hangUp);
    process.on('uncaughtException', (error) => this.end(error));
  }

  /** A task that is under way runs to its end, since the process exits only when nothing is left to do. */
  end(ending: number | Error): void {
    if (this.isOver) return;
    this.isOver = true;
    this.refresher.stop();
    this.options.monitor.close?.();
    this.jobs.close();
    this.terminal.close();
    // A second signal then ends a task that hangs. The trash is safe against that, as against a crash.
    for (const [signal, listener] of this.listeners) process.off(signal, listener);
    this.settle(ending);
  }

  private receive(message: ViewMessage): void {
    if (this.isOver) return;
    if (message.kind === 'keys') this.refresher.noteKey();
    const { state, effects } = update(this.state, message);
    this.state = state;
    this.terminal.show(draw(state));
    for (const effect of effects) this.run(effect);
    if (message.kind === 'snapshot') this.keepTodayFresh(message.snapshot);
  }

  private keepTodayFresh({ live }: Snapshot): void {
    const { counted: selection } = this.options;
    const stamps = live.map(({ stamp }) => stamp).join();
    const isBusy = stamps !== this.lastCounted.stamps || this.state.today?.isPartial;
    if (!selection || Date.now() - this.lastCounted.time < TODAY_LIFE[isBusy ? 'busy' : 'idle']) return;
    this.lastCounted = { time: Date.now(), stamps };
    this.jobs.start({ kind: 'today', selection });
  }

  private run(effect: Effect): unknown {
    switch (effect.kind) {
      case 'quit':
        return this.end(0);
      case 'interrupt':
        return this.end(statusFor('SIGINT'));
      case 'suspend':
        return this.terminal.suspend();
      case 'redraw':
        return this.terminal.redraw();
      case 'rescan':
        return this.refresher.rescan();
      case 'start':
        return this.jobs.start(effect.job);
      case 'cancel':
        return this.jobs.cancel(effect.job);
      case 'read':
        return this.read(effect.request);
      case 'glimpse':
        return this.glimpse(effect.row);
      case 'picked':
        this.options.onPick?.(effect.row);
        return this.end(0);
      case 'task':
        return this.perform(effect.task);
    }
  }

  private async read(request: PageRequest): Promise<void> {
    const isWanted = (): boolean => !this.isOver && this.state.viewer?.awaited === request;
    const message = await readPage(request, this.options.monitor, this.state.settings.dateFormat, isWanted).then(
      (page): ViewMessage => ({ kind: 'page', request, page }),
      (error): ViewMessage => ({ kind: 'failed', work: 'read', reason: errorMessage(error) }),
    );
    if (isWanted()) this.receive(message);
  }

  /** A cursor that is only passing over a row reads nothing. */
  private async glimpse(row: SessionView): Promise<void> {
    await sleep(PASSING_TIME);
    if (this.isOver || this.state.pane?.key !== row.key) return;
    this.receive({ kind: 'glimpse', key: row.key, glimpse: await this.options.monitor.glimpseOf(row) });
  }

  private async perform(task: Task): Promise<void> {
    this.refresher.stop();
    const { perform } = await import('./tasks.ts');
    const message = await perform(task, this.options, this.terminal).catch(
      (error): ViewMessage => ({ kind: 'finished', notice: warning(errorMessage(error)) }),
    );
    if (this.isOver) return;
    if (task.kind === 'answer' || task.kind === 'send') await this.refresher.refresh();
    else if (task.kind !== 'plan' && task.kind !== 'copy' && message.kind !== 'left') await this.refresher.rescan();
    if (this.isOver) return;
    this.refresher.start();
    this.receive(message);
  }
}

/** Resolves to the exit status. */
export function runTop(options: TopOptions): Promise<number> {
  return new Promise((resolve, reject) => {
    const app = new App(options, (ending) => (typeof ending === 'number' ? resolve(ending) : reject(ending)));
    app.start().catch((error: Error) => app.end(error));
  });
}

/** Lets the user pick a session, by typing a filter and moving with the arrows. Null if they leave without one. */
export async function pickSession(workspace: Workspace, offered: Pickable): Promise<SessionView | null> {
  const all = localMonitor(workspace, offered === 'live' ? liveOnly(EVERYTHING) : EVERYTHING);
  const narrowed = (snapshot: Snapshot): Snapshot => (offered === 'past' ? { ...snapshot, live: [] } : snapshot);
  const monitor = { ...all, refresh: () => all.refresh().then(narrowed), rescan: () => all.rescan().then(narrowed) };
  const picked: SessionView[] = [];
  const delay = workspace.config.ui.delay * SECOND;
  await runTop({ workspace, monitor, hosts: [], delay, configPath: undefined, onPick: (row) => picked.push(row) });
  return picked[0] ?? null;
}
