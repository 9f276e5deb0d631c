// Taking the terminal, writing to it, and giving it back.

import { SECOND } from '../../model/time.ts';
import { type Ending, handOver } from '../../platform/hand-over.ts';
import { platform } from '../../platform/index.ts';
import type { Launch } from '../../platform/programs.ts';
import { Keyboard } from './keyboard.ts';
import type { Size, ViewMessage } from './state.ts';

// The alternate screen, no cursor, no wrapping, and marked pastes. terminal-kit takes as long to load as the whole
// first frame takes to make, so these are written without it.
const TAKE = '\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h';
const GIVE_BACK = '\x1b[0m\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l';

const { stdin, stdout } = process;

export class Terminal {
  private keyboard: Keyboard | undefined;
  /** What the screen shows. Null while it is not ours. */
  private shown: readonly string[] | null = null;
  private isClosed = false;
  isLent = false;

  constructor(private readonly receive: (message: ViewMessage) => void) {
    stdout.on('resize', () => this.redraw());
  }

  get size(): Size {
    return { columns: stdout.columns || 80, rows: stdout.rows || 24 };
  }

  async listen(): Promise<void> {
    this.keyboard = await Keyboard.open(this.receive);
    if (this.shown) this.keyboard.listen(true);
  }

  take(): void {
    if (this.shown || this.isClosed) return;
    stdin.setRawMode(true);
    this.keyboard?.listen(true);
    stdout.write(TAKE);
    this.shown = [];
    process.on('SIGTSTP', this.suspend);
  }

  private giveBack(): void {
    if (!this.shown) return;
    this.shown = null;
    process.off('SIGTSTP', this.suspend);
    this.keyboard?.listen(false);
    stdin.setRawMode(false);
    stdout.write(GIVE_BACK);
  }

  close(): void {
    this.isClosed = true;
    this.giveBack();
  }

  /** Writes the lines that differ from those on the screen. */
  show(lines: readonly string[]): void {
    const { shown } = this;
    if (!shown) return;
    const changes = lines.map((line, at) => (line === shown[at] ? '' : `\x1b[${at + 1};1H\x1b[2K${line.trimEnd()}`));
    this.shown = lines;
    if (changes.some(Boolean)) stdout.write(changes.join(''));
  }

  redraw(): void {
    this.shown &&= [];
    this.receive({ kind: 'size', size: this.size });
  }

  private takeAgain(): void {
    this.take();
    // A change of size while we were stopped was told to someone else.
    process.kill(process.pid, 'SIGWINCH');
    this.redraw();
  }

  /** Stops our whole job, as the terminal itself would. With no shell to continue it, the kernel ignores this. */
  readonly suspend = (): void => {
    this.giveBack();
    process.kill(0, 'SIGTSTP');
    this.takeAgain();
  };

  /** Runs a program on the ordinary screen, after these lines. */
  async lend(launch: Launch, lines: readonly string[]): Promise<Ending> {
    if (this.isClosed) throw new Error('the view has closed');
    this.giveBack();
    this.isLent = true;
    try {
      for (const line of lines) stdout.write(`${line}\n`);
      return await handOver(launch);
    } finally {
      this.isLent = false;
      this.takeAgain();
    }
  }

  /** By default tmux drops a program's OSC 52, but it sends one of its own for a buffer that is loaded with -w. */
  async copy(text: string): Promise<void> {
    stdout.write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
    const tmux = process.env.TMUX && platform.findProgram('tmux');
    if (tmux) await platform.run({ path: tmux, args: ['load-buffer', '-w', '-'] }, { timeout: SECOND, input: text });
  }
}
