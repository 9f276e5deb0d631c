// Tells what a person typed from all else that Claude records in the user's name.

import type { Fields } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asObjects, asText } from '../../src/kit/index.ts';

/** What Claude or an editor puts before a prompt, in the same text or in a block of its own. */
const PREAMBLE = /^(?:\s*<(system-reminder|ide_\w+)>.*?(?:<\/\1>\s*|$))+/s;
const TAGS = kit.wordsOf(`local-command-\\w+ bash-\\w+ task-notification teammate-message agent-message
  cross-session-message channel tick user-memory-input [\\w-]+-hook`);
const NOTICES = [
  '\\[Request interrupted',
  'Caveat: The messages below were generated',
  'This session is being continued from a previous conversation',
  'Another Claude session sent a message',
  '\\w+ hook feedback:',
  'Tool loaded\\.$',
];
const NOT_TYPED = new RegExp(`^\\s*(<(${TAGS.join('|')})[ >]|${NOTICES.join('|')})`);

/** Claude puts these around a long paste. */
const PASTE_MARK = /\n{0,2}<\/?pasted_content id="\w+">\n?/g;

const COMMAND = /^\s*<command-(name|message)>/;
/** Claude's own commands whose arguments are a setting, and ask nothing of the model. */
const SETTINGS = new Set(
  kit.wordsOf(`add-dir advisor agents autocompact branch cd clear color compact config context copy cost effort exit
    export fast help hooks ide login mcp memory model output-style permissions plugin plugins remote-control rename
    resume rewind sandbox status tag theme tui usage voice`),
);

/** A slash command as it was typed. One that goes to the model has its message first, and counts with no arguments too. */
function commandIn(text: string): string | undefined {
  const [, slash, name] = /<command-name>(\/?)([^<]+)<\/command-name>/.exec(text) ?? [];
  const args = /<command-args>(.*)<\/command-args>/s.exec(text)?.[1]?.trim();
  const isForModel = COMMAND.exec(text)?.[1] === 'message';
  if (!name || (!isForModel && SETTINGS.has(name))) return undefined;
  if (args) return `/${name} ${args}`;
  // A skill that the model loads by itself has no slash.
  return isForModel && slash ? `/${name}` : undefined;
}

function typedPart(whole: unknown): string | undefined {
  const text = asText(whole)?.replace(PREAMBLE, '');
  if (!text || NOT_TYPED.test(text)) return undefined;
  return COMMAND.test(text) ? commandIn(text) : text;
}

/** What was typed in a message's content, which is a text or a list of blocks. */
export function typedText(content: unknown): string | undefined {
  const typed =
    typeof content === 'string'
      ? typedPart(content)
      : kit.textOf(asObjects(content).map(({ text }) => ({ text: typedPart(text) })));
  return typed?.includes('<pasted_content') ? asText(typed.replace(PASTE_MARK, '\n').trim()) : typed;
}

export const hasResult = (content: unknown): boolean => asObjects(content).some(({ type }) => type === 'tool_result');

/** Versions up to spring 2026 name no origin. */
const isFromPerson = ({ origin, isMeta }: Fields): boolean => !isMeta && (asObject(origin).kind ?? 'human') === 'human';

/** What a person typed, if this record is that. A prompt typed while a tool runs is stored as an attachment. */
export function typedPrompt(record: Fields): string | undefined {
  if (record.type === 'attachment') {
    const attachment = asObject(record.attachment);
    const isPrompt = attachment.type === 'queued_command' && (attachment.commandMode ?? 'prompt') === 'prompt';
    return isPrompt && isFromPerson(attachment) ? typedText(attachment.prompt) : undefined;
  }
  if (record.type !== 'user' || record.isCompactSummary || record.promptSource === 'system') return undefined;
  const { content } = asObject(record.message);
  return isFromPerson(record) && !record.sourceToolUseID && !hasResult(content) ? typedText(content) : undefined;
}

/** Whether a record is a command that Claude ran by itself, such as /plan or a shell command after `!`. */
export function isLocalCommand({ message }: Fields): boolean {
  return /^\s*<(command-name|bash-input)>/.test(kit.textOf(asObject(message).content) ?? '');
}

const REFUSAL =
  /^(?:The user doesn't want to proceed|Permission for this tool use was denied).*?(?:the user said|reason for the rejection):(.*?)(?:\n\nNote: The user's next message.*)?$/s;

/** What a person added as they answered for a tool. It follows the result of a yes, and is inside that of a no. */
export function wordsAtApproval(record: Fields): string | undefined {
  const { content } = asObject(record.message);
  if (record.type !== 'user' || !isFromPerson(record) || !hasResult(content)) return undefined;
  const refusal = kit.textOf(asObjects(content).find(({ is_error }) => is_error === true)?.content);
  return typedText(record.userFeedback ?? REFUSAL.exec(refusal ?? '')?.[1]?.trim() ?? content);
}
