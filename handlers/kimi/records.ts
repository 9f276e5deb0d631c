import { asObject, asText, type Fields, type Line, textOf } from '../../src/kit/index.ts';

/** The system prompt, the tools, and a mirror of each turn, which has its type last. */
const BULK = /^\{("type":"(profile\.bind|llm\.tools_snapshot)"|"message":)/;

/** A line's record, unless it is one of the large kinds that say nothing new. */
export function recordOf(line: Line): Fields | undefined {
  return BULK.test(line.opening) ? undefined : line.record();
}

/** What a person typed. A skill is recorded with its whole text, and its origin has the words that called it. */
export function typedPrompt({ type, origin, input }: Fields): string | undefined {
  if (type !== 'turn.prompt' && type !== 'turn.steer') return undefined;
  const { kind, trigger, skillName, skillArgs } = asObject(origin);
  if (kind === 'user') return textOf(input);
  const isTypedSkill = kind === 'skill_activation' && trigger === 'user-slash';
  return isTypedSkill ? `/skill:${asText(skillName) ?? ''} ${asText(skillArgs) ?? ''}`.trim() : undefined;
}

/** Other records have the user's alias for the model. */
export function modelOf({ type, model }: Fields): string | undefined {
  return type === 'llm.request' ? asText(model) : undefined;
}

export function permissionModeOf({ type, mode }: Fields): string | undefined {
  return type === 'permission.set_mode' ? asText(mode) : undefined;
}
