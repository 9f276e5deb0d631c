import { asObject, asObjects, asText, type Fields } from '../../src/kit/index.ts';

export function partsOf(record: Fields): Fields[] {
  return asObjects(asObject(record.message).parts);
}

/** What a person typed, also in the middle of a turn. Later parts are the contents of the files that it mentions. */
export function typedPrompt(record: Fields): string | undefined {
  const { type, subtype, provenance = 'real_user', systemPayload } = record;
  const isTyped = subtype === 'mid_turn_user_message' || (subtype === undefined && provenance === 'real_user');
  if (type !== 'user' || !isTyped) return undefined;
  return asText(asObject(systemPayload).displayText) ?? asText(partsOf(record)[0]?.text);
}

export function isConversation({ type }: Fields): boolean {
  return type === 'user' || type === 'assistant' || type === 'tool_result';
}

export function modelOf({ type, model }: Fields): string | undefined {
  return type === 'assistant' ? asText(model) : undefined;
}

export function telemetryOf({ subtype, systemPayload }: Fields): Fields {
  return asObject(subtype === 'ui_telemetry' ? asObject(systemPayload).uiEvent : undefined);
}
