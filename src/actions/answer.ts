// Answers the question that a session asks, with the key that the user would press.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Workspace } from '../config/workspace.ts';
import type { Asking } from '../inventory/questions.ts';
import type { Dialog } from '../inventory/screen/dialog.ts';
import type { Sight } from '../inventory/screen/sight.ts';
import { emptyPlan, NOBODY, type Outcome, outcomeOf, Refusal, refused, succeeded } from '../model/plan.ts';
import { type Option, type Question, questionJson, type Reply } from '../model/question.ts';
import type { Selector } from '../model/selection.ts';
import { SECOND } from '../model/time.ts';
import type { SessionView } from '../model/view.ts';
import { agentAbove } from '../queries/own.ts';
import { type Found, findRunning } from '../queries/reader.ts';
import { lastAnswered, noteAnswered } from '../storage/notes.ts';
import { afterTyping, EFFECT_TIME, type Keyboard, refuseObstacle, type Typist, typeSafely } from './typing.ts';

export interface AnswerRequest {
  reply: Reply;
  /** The id of the question that is meant. By default, the one that is seen first. */
  expect?: string;
  dryRun?: boolean;
}

/** The option to pick, in the dialog of a question. */
interface Pick {
  question: Asking;
  dialog: Dialog;
  at: number;
}

/** What was answered, or would have been. */
export interface Answered {
  session: SessionView;
  question: Question;
  option: Option;
}

export async function answer(
  workspace: Workspace,
  session: Selector | SessionView,
  request: AnswerRequest,
): Promise<Outcome & { answered?: Answered }> {
  let { expect } = request;
  let answered: Answered | undefined;
  const pickIn = ({ row }: Found, keyboard: Keyboard): Pick => {
    const question = row.live?.question;
    if (!question) throw new Refusal('not_blocked', 'is not asking anything');
    expect ??= question.id;
    if (question.id !== expect) throw new Refusal('changed', 'now asks another question');
    const last = lastAnswered(workspace.places, keyboard.seat.pane);
    if (last.question === question.essence && last.isOpen)
      throw new Refusal('changed', 'has been given an answer to this question already');
    return pickFor(question, request.reply);
  };
  const typist: Typist = {
    async check(found, keyboard) {
      const seen = found.row.live?.sight;
      if (seen) refuseObstacle(seen);
      const { input } = seen ?? (await keyboard.glance());
      if (input && found.row.live?.question)
        throw new Refusal('changed', 'is blocked by its record, but its screen shows no question');
      const { question, at } = pickIn(found, keyboard);
      const agent = await agentAbove(workspace, found.inventory.scan);
      if (agent) throw underAgent(agent);
      const option = question.options[at] ?? null;
      answered = option ? { session: found.session, question, option } : undefined;
      return { question: questionJson(question), option };
    },
    type: (found, keyboard) => press(workspace, found, keyboard, pickIn(found, keyboard)),
  };
  const outcome = await typeSafely(workspace, session, typist, request.dryRun ?? false);
  return succeeded(outcome) ? { ...outcome, answered } : outcome;
}

const underAgent = (agent: string): Refusal =>
  new Refusal('own_session', `only a person may answer, and agentps runs under ${agent}`);

/** For an answer that another machine is to give, since that one cannot see who is asking. */
export async function refusalUnderAgent(workspace: Workspace): Promise<Outcome | null> {
  const agent = await agentAbove(workspace);
  return agent ? { ...outcomeOf(emptyPlan([])), skipped: [refused(NOBODY, underAgent(agent))] } : null;
}

function pickFor(question: Asking, reply: Reply): Pick {
  const { dialog } = question;
  if (question.isDisputed)
    throw new Refusal('changed', 'shows one question, and has recorded another: go there with attach');
  if (dialog?.isTyping) throw new Refusal('draft', 'has a text field open in its question: go there with attach');
  const unsupported = (reason: string): Refusal => new Refusal('unsupported', `${reason}: go there with attach`);
  if (!dialog) throw unsupported('shows a screen that is not known, or its pane is too small');
  const at = dialog.options.findIndex(({ key, means }) => key === reply || means === reply);
  const option = dialog.options[at];
  if (!option) {
    const options = question.options.map(({ key, label }) => `${key} (${label})`).join(', ');
    throw new Refusal('unsupported', `has no option for "${reply}": pick ${options}`);
  }
  if (option.keys?.length === 0) throw unsupported(`wants text for option ${option.key}`);
  if (!option.keys && dialog.selected === null) throw unsupported('does not show which option is selected');
  if (!question.isWhole && option.means !== 'no') throw unsupported('shows only a part of what it asks');
  return { question, dialog, at };
}

/** Agents ignore a key that comes just as a question appears, since it was meant for something else. */
const DEAF_TIME = 500;

async function press(workspace: Workspace, found: Found, keyboard: Keyboard, pick: Pick): Promise<void> {
  const { question, dialog, at } = pick;
  const { places } = workspace;
  const { pane } = keyboard.seat;
  const age = Date.now() - question.since;
  if (age >= 0 && age < DEAF_TIME) {
    await sleep(DEAF_TIME - age);
    const now = await findRunning(workspace, found.session);
    if (now?.row.live?.question?.id !== question.id) throw new Refusal('changed', 'now asks another question');
  }
  const isSame = (sight: Sight): boolean => sight.dialog?.fingerprint === dialog.fingerprint && !sight.dialog.isTyping;
  const requireSame = (sight: Sight): Dialog => {
    if (!sight.dialog || !isSame(sight)) throw new Refusal('changed', 'no longer shows that question');
    return sight.dialog;
  };
  const own = dialog.options[at]?.keys;
  if (!own) await select(keyboard, at, requireSame);

  const last = lastAnswered(places, pane);
  const count = last.question === question.essence ? last.count : 0;
  const note = (more: number, isOpen: boolean): void =>
    noteAnswered(places, pane, { question: question.essence, count: count + more, isOpen });
  // If we die after the key, this keeps another from following it.
  note(0, true);
  let hasTyped = false;
  try {
    const { selected } = requireSame(await keyboard.look());
    if (!own && selected !== at) throw new Refusal('changed', 'has had its selection moved');
    hasTyped = true;
    await afterTyping('was given its key', async () => {
      for (const key of own ?? ['Enter']) await keyboard.type({ key });
      await confirm(workspace, found, keyboard, pick);
      if (dialog.options[at]?.means === 'no') await confirmNo(keyboard);
    });
  } finally {
    note(Number(hasTyped), false);
  }
}

async function confirmNo(keyboard: Keyboard): Promise<void> {
  const isAsked = ({ dialog }: Sight): boolean => dialog?.shape.confirmsNo === true && !dialog.isTyping;
  if (!keyboard.terminal.dialogs?.some(({ confirmsNo }) => confirmsNo)) return;
  const sight = await keyboard.look();
  if (!isAsked(sight)) return;
  for (const key of sight.dialog?.options.find(({ means }) => means === 'no')?.keys ?? []) await keyboard.type({ key });
  if (isAsked(await keyboard.watch((now) => !isAsked(now), EFFECT_TIME))) throw new Error('it still asks for a reason');
}

const MOVE_TIME = 2 * SECOND;

/** Moves one step at a time, and only while the same dialog is there. */
async function select(keyboard: Keyboard, at: number, requireSame: (sight: Sight) => Dialog): Promise<void> {
  let dialog = requireSame(await keyboard.look());
  const [back, forth] = dialog.shape.buttons ? ['Left', 'Right'] : ['Up', 'Down'];
  for (let steps = 0; dialog.selected !== at; steps++) {
    const from = dialog.selected;
    if (from === null || steps >= dialog.options.length)
      throw new Refusal('unsupported', 'does not let that option be selected: go there with attach');
    await keyboard.type({ key: from < at ? forth : back });
    const hasMoved = (sight: Sight): boolean => (sight.dialog?.selected ?? from) !== from;
    dialog = requireSame(await keyboard.watch(hasMoved, MOVE_TIME));
  }
}

/** A screen that is not known may be a dialog half drawn, unless it stays. */
const GONE_AFTER_GLANCES = 3;
const GLANCES_PER_READING = 5;

/** The next question can look the same, and then only the store tells them apart. */
async function confirm(
  workspace: Workspace,
  found: Found,
  keyboard: Keyboard,
  { question, dialog }: Pick,
): Promise<void> {
  let [glances, unknown, hasGone] = [0, 0, false];
  const look = async (sight: Sight): Promise<boolean> => {
    unknown = sight.dialog || sight.input ? 0 : unknown + 1;
    if (sight.dialog?.fingerprint !== dialog.fingerprint) hasGone = unknown === 0 || unknown >= GONE_AFTER_GLANCES;
    else if (++glances % GLANCES_PER_READING === 0)
      hasGone = (await findRunning(workspace, found.session))?.row.live?.question?.essence !== question.essence;
    return hasGone;
  };
  await keyboard.watch(look, EFFECT_TIME).catch(async (error: unknown) => {
    // An answer can end the agent, as a refusal to trust its directory does.
    hasGone = (await findRunning(workspace, found.session)) === null;
    if (!hasGone) throw error;
  });
  if (!hasGone) throw new Error('its question is still there');
}
