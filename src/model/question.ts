// What a blocked session asks, and how its text is made fit to be approved.
import { UsageError } from './errors.ts';
import { redactLiterals } from './redact.ts';

export const QUESTION_KINDS = ['permission', 'choice', 'other'] as const;
export const MEANINGS = ['yes', 'always', 'no'] as const;
export type Meaning = (typeof MEANINGS)[number];

/** `yes`, `no`, or the key of an option. */
export type Reply = string;

const SHORT_REPLIES: Readonly<Record<string, Reply>> = { y: 'yes', n: 'no' };

export function parseReply(typed: string): Reply {
  const reply = typed.toLowerCase();
  if (!/^(y|yes|n|no|[1-9]\d?)$/.test(reply))
    throw new UsageError(`"${typed}" is no answer: give yes, no, or the number of an option`);
  return SHORT_REPLIES[reply] ?? reply;
}

export type Option = {
  /** What `answer` takes to pick it. */
  key: string;
  label: string;
  means: Meaning | null;
};

/** A label need not say what it comes to, as that of a field for a reason does not. */
export const optionText = ({ label, means }: Option): string =>
  means === 'no' && !/^(No|Reject|Deny)\b/.test(label) ? `No (${label})` : label;

export type Question = {
  /** Changes whenever the question does. */
  id: string;
  kind: (typeof QUESTION_KINDS)[number];
  tool: string | null;
  text: string;
  /** None where there is no dialog to read. */
  options: Option[];
};

/** What is neither seen nor plain layout. The blank Braille cell passes for a space. */
const INVISIBLE = /[^\P{Cc}\n\t]|[^\P{Z} ]|[\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}\u2800]/gu;

const hexOf = (char: string): string => (char.codePointAt(0) ?? 0).toString(16);

function escaped(char: string): string {
  const hex = hexOf(char);
  if (hex.length <= 2) return `\\x${hex.padStart(2, '0')}`;
  return hex.length <= 4 ? `\\u${hex.padStart(4, '0')}` : `\\u{${hex}}`;
}

export const showingInvisible = (text: string): string => text.replace(INVISIBLE, escaped);

/** The ways in which agents put a text on the screen: without its invisible characters, or with an escape for each. */
export function asDrawn(text: string): string[] {
  if (text.search(INVISIBLE) < 0) return [text];
  return [
    text.replace(INVISIBLE, (char) => (/\s/.test(char) ? ' ' : '')),
    text.replace(INVISIBLE, (char) => `<U+${hexOf(char).toUpperCase().padStart(4, '0')}>`),
    text.replace(INVISIBLE, (char) => `\\u${hexOf(char).padStart(4, '0')}`),
    showingInvisible(text),
  ];
}

/** Nothing is dropped from a text that the user is about to approve, but the literal value of a secret. */
export function toApprove(text: string): string {
  return showingInvisible(redactLiterals(text));
}

/** The JSON contract's form, without whatever else the value holds. */
export function questionJson({ id, kind, tool, text, options }: Question): Question {
  return { id, kind, tool, text, options };
}

/** A key that comes sooner than this after a question has appeared was not meant for it. */
export const GLANCE_TIME = 500;
