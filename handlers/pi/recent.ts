// What pairing needs to know of a session that was written while an agent ran.
import type { LineFile, Turn } from '../../src/kit/index.ts';
import { asTime, type Fields, findRecord, SECOND, type Session, textOf, withLines } from '../../src/kit/index.ts';
import { headerOf, messageOf } from './records.ts';

export interface Recent extends Turn {
  id: string;
  path: string;
  cwd: string | null;
  /** The same for all sessions that one process began. */
  maker: string;
  began: number;
  /** How long pi went on starting up after that. */
  loading: number;
  /** True when all that it holds is an answered prompt from the command line, as `pi -p` leaves. */
  mayBeOneShot: boolean;
}

/** pi's ids count up from a number that each process draws once, and its high bits stand here. */
const COUNTER = /^[0-9a-f]{8}-[0-9a-f]{4}-(7[0-9a-f]{3}-[0-9a-f]{4})-/;
const HANDOFF = /^<file name="[^\n]*\/handoffs\/\w+\/handoff\.md">/;
/** Nobody types a prompt this soon after pi is ready. */
const TYPING_TIME = SECOND / 2;

function promptTime(record: Fields): number | undefined {
  return messageOf(record).role === 'user' ? asTime(record.timestamp) : undefined;
}

/** Whether the model or a tool is at work after this record. Nothing for one that is no part of a turn. */
function continuesTurn(record: Fields): boolean | undefined {
  const { role, stopReason } = messageOf(record);
  if (role === 'assistant') return stopReason === 'toolUse';
  return role === 'user' || role === 'toolResult' ? true : undefined;
}

/** A handoff has its prompt on the command line too, and is never a one-shot run. */
function isHandoff(file: LineFile): boolean {
  const prompt = findRecord(file.head(), '"user"', (record) => (promptTime(record) ? messageOf(record) : undefined));
  return HANDOFF.test(textOf(prompt?.content) ?? '');
}

export function recentOf({ id, source: { path, modified }, cwd, lastUsed }: Session): Recent {
  return withLines(path, (file) => {
    const began = asTime(headerOf(file)?.timestamp) ?? 0;
    const ready = findRecord(file.head(), '"parentId"', (record) => asTime(record.timestamp)) ?? began;
    const lastPrompt = findRecord(file.tail(), '"user"', promptTime) ?? Infinity;
    const isMidTurn = findRecord(file.tail(), '"message"', continuesTurn) ?? false;
    const mayBeOneShot = !isMidTurn && lastPrompt - ready < TYPING_TIME && !isHandoff(file);
    const maker = COUNTER.exec(id)?.[1] ?? id;
    return {
      id,
      path,
      cwd,
      maker,
      began,
      loading: Math.max(0, ready - began),
      prompted: lastPrompt,
      // Without a message, `lastUsed` is the file's time, which a restore moves.
      active: lastUsed === modified && lastPrompt === Infinity ? began : lastUsed,
      isMidTurn,
      mayBeOneShot,
    };
  });
}
