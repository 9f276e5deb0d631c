// Works out what a blocked session asks, from its store and from the dialog on its screen.
import type { Places } from '../config/places.ts';
import { only, unique } from '../model/collections.ts';
import type { ToolCall } from '../model/event.ts';
import { identityOf } from '../model/process.ts';
import { type Question, toApprove } from '../model/question.ts';
import { quickHash } from '../model/text.ts';
import { SECOND } from '../model/time.ts';
import { lastAnswered } from '../storage/notes.ts';
import { callsShown, likeliest, type Match, type Pending, pendingCalls, textOfCall } from './calls.ts';
import type { Live, Row } from './row.ts';
import type { Dialog } from './screen/dialog.ts';

/** A question, with what it takes to answer it. */
export interface Asking extends Question {
  dialog: Dialog | null;
  /** The id, but for how often one like it has been answered. */
  essence: string;
  /** When it came, as far as the store tells. */
  since: number;
  /** False when the text is not from the store. */
  isStored: boolean;
  /** False when the text is from a screen that leaves some of it out. */
  isWhole: boolean;
  /** True when the store waits for some call, and the screen shows another. */
  isDisputed: boolean;
}

const ASKS_USER = /ask_?user|question|user_?input/i;

/** 48 bits, without the time that node:crypto takes to load. */
function hashOf(...parts: unknown[]): string {
  const half = (order: unknown[]): string => quickHash(JSON.stringify(order)).toString(16).padStart(8, '0').slice(0, 6);
  return half(parts) + half(parts.toReversed());
}

export function questionOf(row: Row, live: Live, dialog: Dialog | null, places: Places): Asking {
  const started = live.processes[0]?.started ?? 0;
  // A session that a service runs can be older than its terminal. Some stores count in whole seconds.
  const recorded = pendingCalls(row, live.daemonPid === null ? started - SECOND : 0);
  const pending = { ...recorded, delegated: [...(live.asked.openCalls ?? []), ...recorded.delegated] };
  const match = dialog ? shownBy(dialog, pending, row, places) : guessed(pending, live);
  const { call } = match ?? {};
  const drawn = dialog?.pieces.join('…');
  const text =
    match && dialog?.shape.grantsMore ? `${match.text}\n${drawn}` : (match?.text ?? drawn ?? live.waitingFor ?? '');
  const asker = live.processes[0] ? identityOf(live.processes[0]) : row.id;
  const { askedCall, askedAt } = live.asked;
  const place = call?.call ?? [pending.lastStep?.type, pending.lastStep?.time];
  const essence = hashOf(asker, askedCall, askedAt, place, text, dialog?.fingerprint);
  const answered = live.pane && lastAnswered(places, live.pane);
  return {
    id: answered?.question === essence && answered.count > 0 ? hashOf(essence, answered.count) : essence,
    kind: dialog?.shape.kind ?? (call ? (ASKS_USER.test(call.name) ? 'choice' : 'permission') : 'other'),
    tool: (call && toApprove(call.name)) ?? dialog?.shape.tool ?? null,
    text: toApprove(text),
    options: dialog?.options.map(({ key, label, means }) => ({ key, label: toApprove(label), means })) ?? [],
    dialog,
    essence,
    since: Math.max(askedAt ?? 0, call?.time ?? 0, pending.lastStep?.time ?? 0) || (row.session?.lastUsed ?? started),
    isStored: match !== undefined,
    isWhole: match !== undefined || dialog?.pieces.length === 1,
    isDisputed: match === undefined && dialog !== null && isDisputed(dialog, pending),
  };
}

function guessed(pending: Pending, { asked }: Live): Match | undefined {
  const call = likeliest(pending, asked.askedCall);
  return call && { call, text: textOfCall(call) };
}

const INDENTS = ['', ' ', '  ', '   ', '    '];

/** Nothing, if calls with different texts fit: the screen then has to speak for itself. */
function shownBy({ shape, pieces }: Dialog, pending: Pending, { cwd }: Row, { home }: Places): Match | undefined {
  const calls = [...pending.own, ...pending.delegated];
  const showing = (shown: readonly string[]): Match[] =>
    callsShown(calls, shown, { cwd, home, isChoice: shape.kind === 'choice' });
  const ofTool = (call: ToolCall): Match | [] =>
    shape.aboutCall || (call.name === shape.tool && call.subject) ? { call, text: textOfCall(call) } : [];
  const matches = shape.subject ? showing(pieces) : calls.flatMap(ofTool);
  // Where nothing bounds a command, its later lines can pass for a whole dialog about another call.
  const quotesTop = ({ text }: Match): boolean =>
    text.split('\n').some((line) => INDENTS.some((indent) => shape.top.test(indent + line.trim())));
  const rivals = shape.subject && shape.scrolls ? showing(['', ...pieces]).filter(quotesTop) : [];
  return only(unique([...matches, ...rivals].map(({ text }) => text))) === undefined ? undefined : matches[0];
}

/** A question may be shown as Markdown, and then only its tool can be compared. */
function isDisputed({ shape }: Dialog, { own }: Pending): boolean {
  if (shape.kind === 'choice' && own.some(({ name }) => name === shape.tool)) return false;
  return shape.subject !== undefined && own.length > 0;
}
