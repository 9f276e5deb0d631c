import { existsSync } from 'node:fs';
import {
  asCount,
  asObject,
  asText,
  isObject,
  tokensFromTotalInput,
  type Usage,
  withLines,
} from '../../src/kit/index.ts';
import { type Update, updateOf } from './updates.ts';

/** A turn's tokens, model by model. A fork's copy of the turn keeps its prompt id. */
export function usageOf({ body, time }: Update, fallbackId: string, lastModel: string | undefined): Usage[] {
  if (!isObject(body.usage)) return [];
  const split = Object.entries(asObject(body.usage.modelUsage));
  const parts = split.length > 0 ? split : [[lastModel, body.usage] as const];
  return parts.map(([model, counts]) => {
    const { inputTokens, outputTokens, cachedReadTokens, cacheCreationTokens } = asObject(counts);
    const tokens = tokensFromTotalInput(inputTokens, asCount(outputTokens), cachedReadTokens, cacheCreationTokens);
    return { type: 'usage', time, request: `${asText(body.prompt_id) ?? fallbackId} ${model}`, model, tokens };
  });
}

/** A turn's usage includes that of the sub-agents which finished within it. Otherwise it is marked incomplete. */
export function isBilledByParent(child: string, parentFolder: string): boolean {
  const path = `${parentFolder}/updates.jsonl`;
  if (!existsSync(path)) return false;
  return withLines(path, (file) => {
    let turn: unknown;
    for (const line of file.head(Infinity)) {
      if (!line.includes(turn === undefined ? '"subagent_spawned"' : '"turn_completed"')) continue;
      const { kind, body } = updateOf(line.record());
      if (kind === 'subagent_spawned' && body.child_session_id === child) turn = body.parent_prompt_id;
      if (kind === 'turn_completed' && body.prompt_id === turn)
        return isObject(body.usage) && !body.usage.usageIsIncomplete;
    }
    return false;
  });
}
