// Tells what a person typed and what the model said from what Gemini writes in their names.
import type { Fields } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObjects, asText } from '../../src/kit/index.ts';

const NOT_TYPED =
  /^\s*(<session_context>|I ran the following shell command:|Here is (the|a summary of changes in the) user's editor context)/;
/** What Gemini tells a model that has stopped short, or is in a loop. */
const NUDGE = /^(\[System: [^\n]*\]|System: Potential loop detected\.[\s\S]*|(System: )?Please continue\.)$/;
/** A compaction's summary. The model may put its notes first, or fence it as code. */
const SNAPSHOT = /^\s*(```\w*\s*)?<(scratchpad>[\s\S]*<)?state_snapshot>/;
const HOOK_CONTEXT = /<hook_context>[\s\S]*?(<\/hook_context>\s*|$)/g;
/** Words typed during a turn are sent within instructions, beside the results of tools. */
const STEERING = /^User (?:steering update|hints):\n<user_input>\n([\s\S]*)\n<\/user_input>/;
const FILE_CONTENTS = '--- Content from referenced files ---';
const STAND_IN_REPLY = '[The previous response was interrupted before it completed.]';

export function contentText(content: unknown): string | undefined {
  return kit.textOf(typeof content === 'string' ? content : asObjects(content).filter(({ thought }) => !thought));
}

export const isNudge = ({ type, content }: Fields): boolean =>
  type === 'user' && NUDGE.test(contentText(content) ?? '');

export const isSnapshot = ({ type, content }: Fields): boolean =>
  type === 'user' && SNAPSHOT.test(contentText(content) ?? '');

export function typedPrompt(message: Fields): string | undefined {
  // A nudge may be shown as the prompt that began its turn.
  if (message.type !== 'user' || isNudge(message) || isSnapshot(message)) return undefined;
  const sent = contentText(message.content) ?? '';
  const text = STEERING.exec(sent)?.[1] ?? contentText(message.displayContent) ?? sent.split(FILE_CONTENTS)[0] ?? '';
  return NOT_TYPED.test(text) ? undefined : asText(text.replace(HOOK_CONTEXT, '').trimEnd());
}

export function replyText({ type, content }: Fields): string | undefined {
  const text = type === 'gemini' ? contentText(content) : undefined;
  return text === STAND_IN_REPLY ? undefined : text;
}
