import { asObject, asText, asTime, latestOf, type Source, type Summary } from '../../src/kit/index.ts';
import { readDocument, typedPrompt } from './document.ts';

/** Forks, reviews and recoveries have a parent too, and are sessions of their own. */
const SWARM_TITLE = /\(@[^()]+ swarm\)$/;
/** A copy of another agent's session. */
const IMPORTED = /^imported_(cc|codex|pi|opencode|cursor)_/;

export function summarise({ id, path }: Source): Summary {
  const { meta, messages, environments } = readDocument(path);
  const prompt = messages.map(typedPrompt).findLast(Boolean);
  const isEmpty = prompt === undefined && !messages.some(({ role }) => role === 'assistant');
  return {
    cwd: asText(meta.working_dir),
    title: asText(meta.custom_title) ?? asText(meta.title) ?? prompt,
    model: asText(meta.model),
    branch: environments.map(({ working_git }) => asText(asObject(working_git).branch)).findLast(Boolean),
    lastUsed:
      messages.map(({ timestamp }) => asTime(timestamp)).reduce((a, b) => latestOf(a, b), undefined) ??
      asTime(meta.updated_at),
    parent: SWARM_TITLE.test(asText(meta.title) ?? '') ? asText(meta.parent_id) : undefined,
    hidden: meta.is_debug || IMPORTED.test(id) ? 'archived' : isEmpty ? 'empty' : undefined,
  };
}
