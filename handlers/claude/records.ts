import { asObject, asObjects, asText, type Fields, textOf } from '../../src/kit/index.ts';

// The bulk of a transcript, told by the first bytes of a line as Claude writes it. Any other line gets parsed.
export const BOILERPLATE =
  /"type":"(api-request|file-history-|call-started)|"attachment":\{"type":"(?!queued_command)\w+"/;
export const TOOL_RESULT = /"tool_use_id":"|"type":"tool_result"/;

const NOT_TYPED =
  /^\s*(<(command-(name|message)>|local-command-|bash-|task-notification>|system-reminder>|ide_(opened_file|selection)>)|\[Request interrupted)/;

function typedText(content: unknown): string | undefined {
  const blocks = typeof content === 'string' ? [{ text: content }] : asObjects(content);
  if (blocks.some((block: Fields) => block.type === 'tool_result')) return undefined;
  return textOf(blocks.filter(({ text }) => !NOT_TYPED.test(asText(text) ?? '')));
}

/** What a person typed, if this record is that. A prompt typed while a tool runs is stored as an attachment. */
export function typedPrompt(record: Fields): string | undefined {
  if (record.type === 'attachment') {
    const { type, origin, prompt } = asObject(record.attachment);
    return type === 'queued_command' && asObject(origin).kind === 'human' ? typedText(prompt) : undefined;
  }
  if (record.type !== 'user' || record.isMeta || record.isCompactSummary || record.promptSource === 'system') {
    return undefined;
  }
  return typedText(asObject(record.message).content);
}

/** API errors are recorded as replies from the model `<synthetic>`. */
export function modelOf(record: Fields): string | undefined {
  const model = record.type === 'assistant' ? asText(asObject(record.message).model) : undefined;
  return model === '<synthetic>' ? undefined : model;
}

/** Outside a repository the branch is recorded as HEAD. */
export function branchOf(record: Fields): string | undefined {
  return record.gitBranch === 'HEAD' ? undefined : asText(record.gitBranch);
}
