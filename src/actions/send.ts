// Gives a session a prompt, by pasting it into the agent's input box.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Workspace } from '../config/workspace.ts';
import { isOwnSession, keyOf } from '../inventory/row.ts';
import { mayShowAnother } from '../inventory/screen/conversation.ts';
import type { Input } from '../inventory/screen/input-box.ts';
import type { Sight } from '../inventory/screen/sight.ts';
import { UsageError } from '../model/errors.ts';
import { type Outcome, Refusal } from '../model/plan.ts';
import { squeezed, textOf } from '../model/screen.ts';
import type { Selector } from '../model/selection.ts';
import { SECOND } from '../model/time.ts';
import type { SessionView } from '../model/view.ts';
import { type Found, findRunning } from '../queries/reader.ts';
import { type Sent, stepsSince } from '../queries/reply.ts';
import { noteSeen } from '../storage/notes.ts';
import { afterTyping, EFFECT_TIME, type Keyboard, type Typist, typeSafely } from './typing.ts';

export const LONGEST_PROMPT = 100 * 1024;

export interface SendRequest {
  /** Null only to interrupt. */
  text: string | null;
  /** Allows text that the agent runs as a command of its own. */
  raw?: boolean;
  /** What to do instead, for a front end that cannot allow that. */
  withoutRaw?: string;
  interrupt?: boolean;
  dryRun?: boolean;
}

const COMMAND = /^\s*[/!]/;
const CONTROL = /[^\P{Cc}\n\t]/u;

/** A prompt as it is pasted. An escape character could end the paste, and the rest would then be keys. */
export function cleanPrompt(typed: string): string {
  if (Buffer.byteLength(typed) > LONGEST_PROMPT)
    throw new UsageError('the prompt is over 100 KiB: put it in a file, and name that');
  const text = typed
    .replaceAll('\r\n', '\n')
    .trimEnd()
    .replace(/^\uFEFF/, '');
  const code = CONTROL.exec(text)?.[0].charCodeAt(0);
  if (code !== undefined)
    throw new UsageError(`the prompt has the control character 0x${code.toString(16).padStart(2, '0')}: take it out`);
  if (text === '') throw new UsageError('the prompt is empty');
  return text;
}

/** Also gives what was sent, for whoever waits for the reply. */
export async function send(
  workspace: Workspace,
  session: Selector | SessionView,
  {
    text: typed,
    raw = false,
    withoutRaw = 'add --raw if that is meant',
    interrupt = false,
    dryRun = false,
  }: SendRequest,
): Promise<{ outcome: Outcome; sent: Sent | null }> {
  const text = typed === null ? null : cleanPrompt(typed);
  const refuseCommand = (pattern: RegExp | undefined): void => {
    if (text !== null && !raw && pattern?.test(text))
      throw new UsageError(`the agent would run this text as a command of its own: ${withoutRaw}`);
  };
  refuseCommand(COMMAND);
  let sent: Sent | null = null;
  let isWorking = false;
  const typist: Typist = {
    async check({ row, inventory }, keyboard) {
      refuseCommand(keyboard.terminal.commands);
      const sight = await keyboard.look();
      if (mayShowAnother(row, sight))
        throw new Refusal('no_terminal', 'may not be the session that its pane shows: its last turn is not there');
      const status = row.live?.status;
      if (status === 'blocked' || status === 'unknown') throw blocked(status === 'unknown' && !sight.dialog);
      isWorking = emptyBox(sight).isWorking === true || status === 'working';
      if (interrupt && !keyboard.terminal.interrupt)
        throw new Refusal('unsupported', 'has no known key to interrupt it');
      if (text !== null && keyboard.terminal.cannotTake?.test(text))
        throw new Refusal('unsupported', 'would not send a prompt that ends as this one does');
      if (isOwnSession(row, inventory.scan.table))
        throw new Refusal('own_session', 'is the session that agentps runs under');
      return { interrupted: interrupt && isWorking };
    },
    async type(found, keyboard) {
      if (interrupt && isWorking) await stopTurn(workspace, found, keyboard);
      noteSeen(workspace.places, keyOf(found.row));
      if (text === null) return;
      const prompt = { session: found.session, text, time: Date.now() };
      const isCommand = [COMMAND, keyboard.terminal.commands].some((pattern) => pattern?.test(text));
      await submit(keyboard, text, isCommand);
      if (!isCommand)
        await afterTyping('was given the prompt', () => confirm(workspace, keyboard, prompt, isWorking && !interrupt));
      sent = prompt;
    },
  };
  return { outcome: await typeSafely(workspace, session, typist, dryRun), sent };
}

function blocked(isUnsure: boolean): Refusal {
  const reason = isUnsure ? 'may be asking something' : 'is asking something';
  return new Refusal('blocked', `${reason}, and Enter would answer that`);
}

function emptyBox({ input, dialog }: Sight): Input {
  if (dialog) throw blocked(false);
  if (!input) throw new Refusal('unsupported', 'does not show its input box: a menu may be open');
  if (input.draft !== null) throw new Refusal('draft', 'has unsent text in its input box');
  return input;
}

/** Two keys that come at once can be read as one. */
const KEY_GAP = 300;

async function stopTurn(workspace: Workspace, found: Found, keyboard: Keyboard): Promise<void> {
  const { interrupt = [], input } = keyboard.terminal;
  const isOver = async (sight: Sight): Promise<boolean> =>
    sight.input !== null &&
    sight.input.isWorking !== true &&
    (await findRunning(workspace, found.session))?.row.live?.status === 'idle';
  const [first, ...further] = interrupt;
  if (!first || (emptyBox(await keyboard.look()).isWorking === false && (await isOver(await keyboard.look())))) return;
  await afterTyping('was interrupted', async () => {
    await keyboard.type({ key: first });
    for (const key of further) {
      await sleep(KEY_GAP);
      // Once the turn is over the same key does something else, such as open a menu.
      const box = (await keyboard.look()).input;
      if (!box || box.draft !== null || box.isWorking === false) break;
      await keyboard.type({ key });
    }
    if (!(await isOver(await keyboard.watch(isOver, EFFECT_TIME)))) throw new Error('it has not come to rest');
    // The box was empty, so what it holds now is the prompt that the agent has put back.
    if (!(await keyboard.look()).input?.draft || !input.clear) return;
    for (const key of input.clear) await keyboard.type({ key });
    await keyboard.watch((sight) => sight.input?.draft === null, EFFECT_TIME);
  });
}

/** After these, Enter would pick a completion or begin a new line. Agents drop the space that prevents it. */
const OPEN_ENDED = /(?:\\|(?<!\S)[@$#/:]\S*)$/;
/** Agents take an Enter that follows a paste at once for a part of it. */
const PASTE_REST = 200;

async function submit(keyboard: Keyboard, text: string, isCommand: boolean): Promise<void> {
  emptyBox(await keyboard.look());
  const isPicked = keyboard.terminal.picksCommands && /^\/\S+$/.test(text);
  await keyboard.type({ text: !isPicked && OPEN_ENDED.test(text.slice(-1000)) ? `${text} ` : text });
  const cursorLine = ({ screen }: Sight): string =>
    squeezed(textOf(screen, keyboard.terminal.frame)[screen.cursor.y] ?? '');
  // A long text pushes the top of a box that ends the screen out of sight.
  const endsScreen = ({ screen }: Sight): boolean =>
    !keyboard.terminal.input.below && squeezed(textOf(screen).join('')).endsWith(squeezed(text).slice(-4 * ECHO));
  // A command can give the box another look, as a shell mode does.
  const holdsText = (sight: Sight): boolean =>
    Boolean(sight.input?.draft) ||
    (!sight.input && !sight.dialog && endsScreen(sight)) ||
    (isCommand && !sight.dialog && cursorLine(sight).includes(squeezed(text).slice(1).slice(-ECHO)));
  const pasted = await afterTyping('had the prompt pasted, and not sent', async () => {
    const { shows, keys = [] } = keyboard.terminal.pasteMenu ?? {};
    const showsMenu = ({ input, screen }: Sight): boolean => !input && shows?.test(textOf(screen).join('\n')) === true;
    if (showsMenu(await keyboard.watch((sight) => holdsText(sight) || showsMenu(sight), EFFECT_TIME))) {
      for (const key of keys) await keyboard.type({ key });
      await keyboard.watch(holdsText, EFFECT_TIME);
    }
    await sleep(PASTE_REST);
    const sight = await keyboard.look();
    if (!holdsText(sight)) throw new Error(sight.dialog ? 'a question came up' : 'its input box does not show it');
    return sight;
  });
  await afterTyping('was given the prompt', async () => {
    await keyboard.type({ key: 'Enter' });
    if (!isCommand) return;
    const isTaken = (sight: Sight): boolean => cursorLine(sight) !== cursorLine(pasted);
    // A command can end the agent, or open an editor.
    const sight = await keyboard.watch(isTaken, EFFECT_TIME).catch(() => null);
    if (sight && !isTaken(sight)) throw new Error('it is still in its input box');
  });
}

/** So much of a text is enough to know it on the screen. */
const ECHO = 16;
/** An agent that has just started can take long over its first prompt. */
const STORING_TIME = 30 * SECOND;
const STORE_POLL = 200;

/** The store has the last word. The screen speaks only for a queue, a late store, and an agent whose session is unknown. */
async function confirm(workspace: Workspace, keyboard: Keyboard, sent: Sent, mayQueue: boolean): Promise<void> {
  for (const deadline = performance.now() + STORING_TIME; performance.now() < deadline; await sleep(STORE_POLL)) {
    const found = await findRunning(workspace, sent.session);
    if (found && stepsSince(found.row, sent)) return;
    const { input, dialog, screen } = await keyboard.glance();
    // A pairing can lapse for a moment, as when the session gets its title.
    const isStoredAtOnce = !mayQueue && !keyboard.terminal.storesLate;
    if (!found || (isStoredAtOnce && found.row.session && found.row.instance.handler.events)) continue;
    const shown = textOf(screen, keyboard.terminal.frame).join('\n');
    const isShown =
      squeezed(shown).includes(squeezed(sent.text).slice(0, ECHO)) || keyboard.terminal.queued?.test(shown);
    if (isShown && (dialog || input?.draft === null)) return;
  }
  throw new Error('it is neither in its conversation nor in its queue');
}
