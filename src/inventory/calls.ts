// The tool calls of a running session that have no result yet, and which of them a dialog is about.
import { statSync } from 'node:fs';
import { basename, relative } from 'node:path';
import { strictStoreOf } from '../config/instances.ts';
import type { Transcript } from '../kit/handler.ts';
import type { ToolCall } from '../model/event.ts';
import { abbreviateHome, absoluteIn } from '../model/paths.ts';
import { asDrawn } from '../model/question.ts';
import type { Step } from '../model/steps.ts';
import { lastSteps, lineageOf, transcriptsOf } from './conversation.ts';
import type { Row } from './row.ts';

export interface Pending {
  /** Of the conversation itself, oldest first. Waiting for a sub-agent is none. */
  own: ToolCall[];
  /** Of its sub-agents. */
  delegated: ToolCall[];
  lastStep: Pick<Step, 'type' | 'time'> | undefined;
}

const NONE: Pending = { own: [], delegated: [], lastStep: undefined };
const MOST_SUBAGENTS = 8;

function unanswered(steps: readonly Step[]): ToolCall[] {
  let calls: ToolCall[] = [];
  for (const step of steps) {
    if (step.type === 'tool') calls = [...calls.filter(({ call }) => !call || call !== step.call), step];
    else if (step.type === 'result') calls = calls.filter(({ call }) => call !== step.call);
    // A call that was interrupted may never get a result.
    else if (step.type === 'prompt' || step.type === 'rewind') calls = [];
  }
  return calls;
}

type End = Pick<Pending, 'lastStep'> & { stamp: string; calls: ToolCall[] };

/** A view that stays open asks every few seconds, and a blocked session's transcript seldom changes. */
const ends = new Map<string, End>();
const MOST_ENDS = 200;

function endOf(row: Row, transcript: Transcript): End {
  const { path, key, stamp } = transcript;
  const name = `${row.id} ${path} ${key}`;
  const known = ends.get(name);
  // A database can change a call under the same stamp.
  if (transcript.appendOnly && known?.stamp === stamp) return known;
  const steps = lastSteps(
    row,
    transcript,
    (read) => unanswered(read).length > 0 || read.some(({ type }) => type === 'prompt'),
  );
  const last = steps.at(-1);
  const end = { stamp, calls: unanswered(steps), lastStep: last && { type: last.type, time: last.time } };
  if (ends.size >= MOST_ENDS) ends.clear();
  ends.set(name, end);
  return end;
}

/** The calls that a killed process left open, before `since`, are none. */
export function pendingCalls(row: Row, since: number): Pending {
  const { instance, session } = row;
  if (!session || !instance.handler.events) return NONE;
  const callsIn = (transcript: Transcript): ToolCall[] =>
    endOf(row, transcript).calls.filter(({ time = Infinity, activity }) => time >= since && activity !== 'delegating');
  // A database's file does not tell when one of its sessions was written.
  const writtenOf = ({ subagent, path }: Transcript): number =>
    session.subagents.find(({ id }) => id === subagent)?.source.modified ?? statSync(path).mtimeMs;
  try {
    const store = strictStoreOf(instance);
    const main = lineageOf(instance, session, store).at(-1);
    const subagents = transcriptsOf(instance, session, store)
      .flatMap((transcript) => (transcript.subagent ? { transcript, written: writtenOf(transcript) } : []))
      .filter(({ written }) => written >= since)
      .sort((a, b) => a.written - b.written)
      .slice(-MOST_SUBAGENTS);
    const delegated = subagents.flatMap(({ transcript }) => callsIn(transcript));
    return { own: main ? callsIn(main) : [], delegated, lastStep: main && endOf(row, main).lastStep };
  } catch {
    // The screen may still tell. `show` says what is wrong with the conversation.
    return NONE;
  }
}

/** The command, the paths or the question of a call. */
export function textOfCall({ subject, paths, activity, name }: ToolCall): string {
  const files = paths?.join('\n');
  return (activity === 'writing' || activity === 'reading' ? files || subject : (subject ?? files)) || name;
}

/** With no dialog to go by: agents ask in the order of their calls, and let a look go ahead beside the others. */
export function likeliest({ own, delegated }: Pending, asked: string | undefined): ToolCall | undefined {
  const calls = [...own, ...delegated];
  const isLook = ({ activity }: ToolCall): boolean => activity === 'reading' || activity === 'searching';
  return calls.find(({ call }) => call && call === asked) ?? calls.find((call) => !isLook(call)) ?? calls[0];
}

export interface Match {
  call: ToolCall;
  text: string;
}

/** The calls whose command, path or question the screen shows. A file's name alone counts only if nothing else fits. */
export function callsShown(
  calls: readonly ToolCall[],
  pieces: readonly string[],
  { cwd, home, isChoice }: { cwd: string | null; home: string; isChoice: boolean },
): Match[] {
  const isShown = (text: string): boolean => asDrawn(text).some((drawn) => shows(pieces, drawn));
  const byPath = (call: ToolCall, formsOf: (path: string) => string[]): Match | [] =>
    call.paths?.flatMap(formsOf).some(isShown) ? { call, text: call.paths.join('\n') } : [];
  const formsOf = (path: string): string[] => {
    const whole = absoluteIn(cwd, path);
    return [path, whole, abbreviateHome(whole, home), ...(cwd ? [relative(cwd, whole)] : [])];
  };
  const exact = calls.flatMap((call) => {
    // One call can hold several questions, which are asked in turn.
    const texts = call.subject ? [call.subject, ...(isChoice ? call.subject.split('\n') : [])] : [];
    const text = texts.find(isShown);
    return text === undefined ? byPath(call, formsOf) : { call, text };
  });
  return exact.length > 0 ? exact : calls.flatMap((call) => byPath(call, (path) => [basename(path)]));
}

const plain = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** Whether these pieces are all of this text, but for what lies between them. A line may have been wrapped anywhere. */
function shows(pieces: readonly string[], text: string): boolean {
  let rest = plain(text);
  for (const [at, piece] of pieces.entries()) {
    const lines = piece.split('\n').map(plain).filter(Boolean);
    const source = lines.map((line) => line.replace(/[^\w\s]/g, '\\$&')).join(' ?');
    const found = new RegExp(`${at === 0 ? '^' : ''}${source}${at === pieces.length - 1 ? '$' : ''}`).exec(rest);
    if (!found) return false;
    rest = rest.slice(found.index + found[0].length);
  }
  return pieces.some((piece) => piece.trim() !== '');
}
