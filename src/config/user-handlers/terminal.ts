// Checks a handler's description of its agent's terminal against src/kit/terminal.ts.
import { types } from 'node:util';
import * as z from 'zod/mini';
import type { DialogShape, InputBox, OptionRule, Terminal } from '../../kit/terminal.ts';
import { MEANINGS, QUESTION_KINDS } from '../../model/question.ts';
import { listOf, maybe, number, object, oneOf, truthy, word } from './schemas.ts';

/** With those flags, a pattern would remember where it last matched. */
const pattern = z.custom<RegExp>(
  (value) => types.isRegExp(value) && !value.global && !value.sticky,
  'a regular expression without the flags g and y',
);
const keys = listOf(z.custom<string>((value) => typeof value === 'string' && /^\w[\w-]*$/.test(value), "a key's name"));

const input = object<InputBox>({
  above: pattern,
  prompt: pattern,
  below: maybe(pattern),
  side: maybe(pattern),
  hint: maybe(pattern),
  hintsLike: maybe(pattern),
  unless: maybe(pattern),
  showsCursor: truthy,
  parksCursor: truthy,
  painted: truthy,
  clear: maybe(keys),
});
const option = object<OptionRule>({
  label: pattern,
  means: maybe(oneOf(MEANINGS)),
  keys: maybe(keys),
  unnumbered: truthy,
});
const dialog = object<DialogShape>({
  kind: oneOf(QUESTION_KINDS),
  box: maybe(pattern),
  top: pattern,
  titled: truthy,
  asks: maybe(pattern),
  subject: maybe(pattern),
  quoted: truthy,
  gap: z.optional(pattern),
  scrolls: truthy,
  aboutCall: truthy,
  grantsMore: truthy,
  tool: maybe(word),
  foot: pattern,
  buttons: maybe(listOf(word)),
  list: maybe(listOf(word)),
  described: truthy,
  listAfter: maybe(pattern),
  ragged: truthy,
  options: maybe(listOf(option)),
  confirmsNo: truthy,
  arrows: truthy,
  typing: maybe(pattern),
  cursor: maybe(oneOf(['on mark', 'hidden'])),
});

export const TERMINAL = object<Terminal>({
  frame: maybe(pattern),
  sideBar: maybe(number),
  divider: maybe(word),
  input,
  dialogs: z.optional(listOf(dialog)),
  working: maybe(pattern),
  failed: maybe(pattern),
  queued: maybe(pattern),
  attached: maybe(pattern),
  storesLate: truthy,
  pasteMenu: maybe(object<NonNullable<Terminal['pasteMenu']>>({ shows: pattern, keys })),
  cannotTake: maybe(pattern),
  interrupt: z.optional(keys),
  commands: maybe(pattern),
  picksCommands: truthy,
});
