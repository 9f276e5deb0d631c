import { randomBytes } from 'node:crypto';

export const newId = (prefix) => `${prefix}_${randomBytes(12).toString('hex')}`;

/** What was typed in a message's content, without the context that agents wrap in tags. */
export function typedText(content = []) {
  const texts = typeof content === 'string' ? [content] : content.map((part) => part.text ?? '');
  // Cline wraps the prompt itself.
  const unwrapped = texts.map((text) => text.replace(/<\/?user_input\b[^>]*>/g, ''));
  return unwrapped.map((text) => text.replace(/<([\w-]+)>.*?<\/\1>/gs, '').trim()).findLast(Boolean);
}

/** The last prompt of a conversation, and whether a tool has been called since. */
export function lastTurn(messages, isToolCall) {
  const typed = messages.map(({ role, content, parts }) => role === 'user' && typedText(content ?? parts));
  const at = typed.findLastIndex(Boolean);
  // Kimi joins a prompt that got no answer with the next.
  const prompt = typed[at]?.split(/\n\n(?=topic-)/).at(-1);
  return { prompt, hasCalledTool: messages.slice(at + 1).some(isToolCall) };
}
