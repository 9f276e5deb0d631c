// The picker, and the reader. Neither adds anything to the chat.
import type { ExtensionContext } from '@earendil-works/pi-coding-agent';
import { matchesKey, type TUI, truncateToWidth, wrapTextWithAnsi } from '@earendil-works/pi-tui';
import { printable, type Session } from './agentps.ts';

export type Action = 'import' | 'read' | 'native' | 'search' | 'close';

const ACTIONS = {
  enter: 'import',
  v: 'read',
  n: 'native',
  '/': 'search',
  escape: 'close',
  q: 'close',
  'ctrl+c': 'close',
} as const;
const PICKER_HELP = 'enter import · v read · n resume in its own agent · / search · esc close';
/** Our heading and help, and what pi draws around them. */
const FRAME_ROWS = 9;
const PICKER_ROWS = 15;

const roomIn = (tui: TUI): number => Math.max(3, tui.terminal.rows - FRAME_ROWS);

function bound<T>(data: string, bindings: Readonly<Record<string, T>>): T | undefined {
  return Object.entries(bindings).find(([key]) => matchesKey(data, key))?.[1];
}

function moved(at: number, data: string, page: number, last: number): number {
  const steps = { up: -1, k: -1, down: 1, j: 1, pageUp: -page, pageDown: page, space: page, home: -at, end: last };
  return Math.max(0, Math.min(last, at + (bound(data, steps) ?? 0)));
}

function whenOf({ status, last_used }: Session): string {
  const minutes = Math.max(0, Math.floor(Date.now() / 1000 - (last_used ?? 0)) / 60);
  const [amount, unit] = minutes < 60 ? [minutes, 'm'] : minutes < 1440 ? [minutes / 60, 'h'] : [minutes / 1440, 'd'];
  return status ?? `${Math.floor(amount)}${unit} ago`;
}

/** Resolves to what was asked for, and the place of the cursor. */
export function pick(
  { ui }: ExtensionContext,
  heading: string,
  sessions: readonly Session[],
  start: number,
): Promise<{ action: Action; at: number }> {
  return ui.custom((tui, theme, _keys, done) => {
    let at = start;
    const page = (): number => Math.min(PICKER_ROWS, roomIn(tui));
    return {
      invalidate() {},
      handleInput(data) {
        const action = bound(data, ACTIONS);
        if (action) return done({ action, at });
        at = moved(at, data, page(), sessions.length - 1);
        tui.requestRender();
      },
      render(width) {
        const top = at - (at % page());
        const rows = sessions.slice(top, top + page()).map((session, offset) => {
          const line = printable(`${session.agent.padEnd(9)} ${whenOf(session).padEnd(8)} ${session.title ?? '-'}`);
          return top + offset === at ? theme.fg('accent', `> ${line}`) : `  ${line}`;
        });
        const { cwd, snippets = [] } = sessions[at] ?? {};
        const footer = [cwd ?? '', ...snippets.slice(0, 1), PICKER_HELP].map((line) =>
          theme.fg('dim', printable(line)),
        );
        const place = sessions.length > 0 ? `${at + 1} of ${sessions.length}` : 'none';
        return [printable(`${heading}: ${place}`), ...rows, ...footer].map((line) => truncateToWidth(line, width));
      },
    };
  });
}

export function read({ ui }: ExtensionContext, transcript: string): Promise<void> {
  const paragraphs = transcript.trimEnd().replaceAll('\t', '  ').split('\n');
  return ui.custom((tui, theme, _keys, done) => {
    let top = 0;
    let wrapped = { width: 0, lines: paragraphs };
    return {
      invalidate() {},
      handleInput(data) {
        if (bound(data, ACTIONS) === 'close') return done();
        top = moved(top, data, roomIn(tui), wrapped.lines.length - roomIn(tui));
        tui.requestRender();
      },
      render(width) {
        if (width !== wrapped.width)
          wrapped = { width, lines: paragraphs.flatMap((text) => wrapTextWithAnsi(text, width)) };
        const help = `line ${top + 1} of ${wrapped.lines.length} · the model sees none of this · esc back`;
        return [...wrapped.lines.slice(top, top + roomIn(tui)), theme.fg('dim', truncateToWidth(help, width))];
      },
    };
  });
}
