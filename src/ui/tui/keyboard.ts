// From bytes to keys, through terminal-kit, and round its traps.
import type { Terminal as Kit } from 'terminal-kit';
import type { ViewMessage } from './state.ts';

type Input = ViewMessage & { kind: 'keys' | 'paste' };
/** The parts of terminal-kit's parser that its types leave out. */
type Parser = Kit & { onStdin(chunk: Buffer): void; prependStdinChunk: Buffer | null };

const [PASTE_START, PASTE_END] = ['\x1b[200~', '\x1b[201~'];
/** A paste whose end never comes must not swallow the keys for good. */
const PASTE_PATIENCE = 1000;
/** Nobody types this much between two reads. */
const LONGEST_BURST = 256;
/** More than a prompt may be, so that one that was cut here is refused. */
const LONGEST_PASTE = 2 ** 17;
const ALIASES: Readonly<Record<string, string>> = { ' ': 'SPACE', KP_ENTER: 'ENTER' };

export class Keyboard {
  private readonly decoder = new TextDecoder();
  private readonly parse: Parser['onStdin'];
  private keys: string[] = [];
  private paste: { text: string; at: number } | null = null;

  static async open(receive: (input: Input) => void): Promise<Keyboard> {
    const { default: kit } = await import('terminal-kit');
    // For a plain xterm it would first spend a third of a second matching 256 colours to 16.
    const name = 'xterm-256color';
    return new Keyboard(kit.createTerminal({ generic: name, appId: name, appName: name }) as Parser, receive);
  }

  private constructor(
    private readonly kit: Parser,
    private readonly receive: (input: Input) => void,
  ) {
    this.parse = kit.onStdin;
    // Its parser loops for ever on a stray continuation byte, so it is given only what has been decoded.
    kit.onStdin = (chunk) => this.read(this.decoder.decode(chunk, { stream: true }));
    kit.on('key', (key: string) => this.keys.push(ALIASES[key] ?? key));
  }

  listen(isOn: boolean): void {
    if (isOn) this.kit.grabInput({});
    else this.kit.grabInput(false);
  }

  private read(text: string): void {
    if (this.paste && Date.now() - this.paste.at > PASTE_PATIENCE) this.paste = null;
    const start = text.indexOf(PASTE_START);
    if (this.paste) this.readPasted(this.paste.text + text);
    else if (start >= 0) this.readPasted(text.slice(start + PASTE_START.length));
    else if (text.length > LONGEST_BURST) this.receive({ kind: 'paste', text });
    else if (!text.includes('\ufffd')) this.readKeys(text);
  }

  private readPasted(text: string): void {
    const end = text.indexOf(PASTE_END);
    // Only the start is of use, and enough of the rest to see an end that is split between reads.
    const kept =
      text.length > LONGEST_PASTE
        ? text.slice(0, LONGEST_PASTE) + text.slice(LONGEST_PASTE).slice(-LONGEST_BURST)
        : text;
    this.paste = end < 0 ? { text: kept, at: Date.now() } : null;
    if (end >= 0) this.receive({ kind: 'paste', text: text.slice(0, end) });
  }

  private readKeys(text: string): void {
    this.keys = [];
    try {
      this.parse(Buffer.from(text));
    } catch {
      // Junk that looks like a terminal's report can make it throw.
      return;
    } finally {
      // It would otherwise hold every later key while it waits for the end of such a report.
      this.kit.prependStdinChunk = null;
    }
    // It takes a sequence that it does not know for Esc and some letters.
    const unknown = this.keys.slice(0, -1).indexOf('ESCAPE');
    const keys = unknown < 0 ? this.keys : this.keys.slice(0, unknown);
    if (keys.length > 0) this.receive({ kind: 'keys', keys });
  }
}
