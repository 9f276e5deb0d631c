import { asObject, asText, type Fields, type Line } from '../../src/kit/index.ts';

/** A record's type, without parsing it. System messages are most of a transcript's bytes. */
export function typeOf(line: Line): string | undefined {
  return /^\{"type":"([\w.]+)"/.exec(line.opening)?.[1] ?? asText(line.record()?.type);
}

/** Sub-agents write into their parent's transcript. */
export const isDelegated = (record: Fields): boolean => Boolean(record.agentId);

/** A message with a `source` came from an agent, a skill or Copilot itself. */
export function typedPrompt(record: Fields): string | undefined {
  const { content, source = 'user', isAutopilotContinuation } = asObject(record.data);
  const isTyped = source === 'user' && !isAutopilotContinuation && !isDelegated(record);
  return record.type === 'user.message' && isTyped ? asText(content) : undefined;
}
