// A pi extension: find any agent's session, and bring it into the current chat.
import type { ExtensionAPI, ExtensionContext } from '@earendil-works/pi-coding-agent';
import { Text } from '@earendil-works/pi-tui';
import { Agentps, printable, type Session, selectorOf } from './agentps.ts';
import { resumeNatively } from './native.ts';
import { pick, read } from './screens.ts';
import { registerTools } from './tools.ts';

const NAME = 'session-hub';
const MOST_HITS = 200;

/** One use of a command or of the shortcut. */
class Hub {
  private readonly agentps: Agentps;

  constructor(
    private readonly pi: ExtensionAPI,
    private readonly context: ExtensionContext,
  ) {
    this.agentps = new Agentps(pi);
  }

  async import(selector: string): Promise<void> {
    const handoff = await this.agentps.handoff(selector);
    const tokens = handoff.estimated_tokens.toLocaleString('en');
    const label = printable(`Imported ${selectorOf(handoff)}, about ${tokens} tokens`);
    this.pi.sendMessage({ customType: NAME, content: handoff.document, display: true, details: { label } });
  }

  async read(selector: string): Promise<void> {
    await read(this.context, await this.agentps.transcript(selector));
  }

  native(selector: string): Promise<void> {
    return resumeNatively(this.agentps, this.context, selector);
  }

  async search(typed: string): Promise<void> {
    const query = typed || (await this.askQuery());
    if (query !== undefined) await this.browse(query);
  }

  async browse(query: string): Promise<void> {
    const sessions = await this.find(query);
    for (let cursor = 0; ; ) {
      const { action, at } = await pick(this.context, query ? `Sessions with ${query}` : 'Sessions', sessions, cursor);
      const session = sessions[at];
      cursor = at;
      if (action === 'close') return;
      if (action === 'search') {
        const next = await this.askQuery();
        if (next !== undefined) return this.browse(next);
      } else if (session) {
        const isDone = await this.attempt(() => this[action](selectorOf(session)));
        if (isDone && action !== 'read') return;
      }
    }
  }

  /** Resolves to false after a failure, which the user has then been told. */
  async attempt(work: () => Promise<void>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      if (!this.context.hasUI) throw error;
      this.context.ui.notify(error instanceof Error ? error.message : String(error), 'error');
      return false;
    }
  }

  private async askQuery(): Promise<string | undefined> {
    return (await this.context.ui.input('Search all sessions'))?.trim();
  }

  private async find(query: string): Promise<Session[]> {
    const { ui, hasUI, sessionManager } = this.context;
    if (!hasUI) throw new Error("The picker needs pi's terminal: use /session-handoff ID");
    // The first search builds the index, which takes a while.
    ui.setStatus(NAME, 'Looking for sessions…');
    const { sessions, warning } = await this.agentps
      .find(query, query ? MOST_HITS : 'all')
      .finally(() => ui.setStatus(NAME, undefined));
    if (warning) ui.notify(warning, 'warning');
    return sessions.filter(({ session }) => session !== sessionManager.getSessionId());
  }
}

type Verb = 'browse' | 'search' | 'import' | 'read' | 'native';

const BROWSE: [Verb, string] = ['browse', "Pick from every agent's sessions"];
const COMMANDS: Readonly<Record<string, [verb: Verb, description: string]>> = {
  'session-hub': BROWSE,
  hub: BROWSE,
  'session-search': ['search', 'Pick from the sessions that have these words'],
  'session-open': ['read', 'Read the session with this id, at no cost in tokens'],
  'session-handoff': ['import', 'Import the session with this id into the chat'],
  'session-native': ['native', 'Resume the session with this id in its own agent'],
};

export default function sessionHub(pi: ExtensionAPI): void {
  const perform = async (verb: Verb, typed: string, context: ExtensionContext): Promise<void> => {
    const hub = new Hub(pi, context);
    await hub.attempt(() => hub[typed || verb === 'search' ? verb : 'browse'](typed));
  };
  for (const [name, [verb, description]] of Object.entries(COMMANDS)) {
    pi.registerCommand(name, { description, handler: (typed, context) => perform(verb, typed.trim(), context) });
  }
  pi.registerShortcut('alt+r', { description: BROWSE[1], handler: (context) => perform('browse', '', context) });
  pi.registerMessageRenderer<{ label: string }>(NAME, ({ content, details }, { expanded }, theme) => {
    return new Text(theme.fg('accent', `[${NAME}] ${details.label}`) + (expanded ? `\n\n${content}` : ''), 1, 0);
  });
  registerTools(pi);
}
