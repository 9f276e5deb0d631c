// Summarises a Grok session from its summary.json and the end of its history.
import type { Fields, LineFile, Summary } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asNumber, asObject, asText, asTime, isObject } from '../../src/kit/index.ts';
import { hasUpdates, typedChunk, typedInChat, updateOf } from './records.ts';
import { type GrokSource, isSubagent } from './store.ts';

export function summarise({ path, folder }: GrokSource): Summary {
  const about = kit.parseJson(kit.readText(`${folder}/summary.json`));
  if (!isObject(about)) throw new kit.NotUnderstood('its summary.json is not a JSON object');
  const named = asText(about.generated_title) ?? asText(about.session_summary);
  const { title, hidden }: Summary = named ? { title: named } : kit.withLines(path, (file) => fromHistory(file, path));
  const signals = kit.readOptionalObject(`${folder}/signals.json`);
  const context = hasUpdates(path) ? kit.withLines(path, contextIn) : undefined;
  return {
    cwd: asText(asObject(about.info).cwd),
    title,
    model: asText(about.current_model_id),
    branch: asText(about.head_branch),
    repo: asText(about.source_workspace_dir)?.replace(/(?<=.)\/$/, ''),
    origin: originOf(folder),
    contextTokens: kit.asCount(context === undefined ? signals.contextTokensUsed : context) || undefined,
    contextWindow: kit.asCount(signals.contextWindowTokens) || undefined,
    lastUsed: lastUsedOf(about, path),
    lastTurn: hasUpdates(path) ? kit.withLines(path, lastTurnIn) : undefined,
    forkedFrom: isSubagent(about) ? undefined : asText(about.parent_session_id),
    hidden: (about.hidden ?? isSubagent(about)) ? 'archived' : hidden,
  };
}

/** Grok notes what its system prompt was made from. */
function originOf(folder: string): kit.Origin | undefined {
  const { is_non_interactive: isHeadless } = kit.readOptionalObject(`${folder}/prompt_context.json`);
  if (typeof isHeadless !== 'boolean') return undefined;
  return isHeadless ? 'headless' : 'terminal';
}

/** Null where a compaction or a rewind has left it unknown. Every step has the figure, unless the build is old. */
function contextIn(file: LineFile): number | null | undefined {
  for (const line of file.tail()) {
    const { kind, body, contextTokens } = updateOf(line.record());
    if (kind === 'auto_compact_completed') return asNumber(body.tokens_after) ?? null;
    if (kind === 'compaction_checkpoint' || kind === 'rewind_marker') return null;
    if (contextTokens || kind === 'user_message_chunk') return contextTokens;
  }
  return undefined;
}

/** The summary has the time of the last write, even one that a wrong clock has dated. */
function lastUsedOf(about: Fields, path: string): number | undefined {
  const stated = asTime(about.last_active_at) ?? asTime(about.updated_at);
  const timeOf = (line: kit.Line): number | undefined =>
    line.includes('_message_chunk"') ? updateOf(line.record()).time : undefined;
  const read = (file: LineFile): number | undefined => kit.latestTimeIn(file, timeOf, asTime(about.created_at));
  return kit.latestOf(stated, hasUpdates(path) ? kit.withLines(path, read) : undefined);
}

const TURN_ENDS = new Map<unknown, kit.TurnEnd>([
  ['cancelled', 'interrupted'],
  ['error', 'failed'],
]);

/** Old builds do not record the end of a turn. */
function lastTurnIn(file: LineFile): kit.TurnEnd | undefined {
  for (const line of file.tail()) {
    const { kind, body } = updateOf(line.record());
    if (kind === 'turn_completed') return TURN_ENDS.get(body.stop_reason) ?? 'done';
    if (/_chunk$|^tool_call$/.test(asText(kind) ?? '')) break;
  }
  return undefined;
}

/** Every launch makes a session, whether or not a prompt follows. */
function fromHistory(file: LineFile, path: string): Summary {
  const title = hasUpdates(path) ? lastPrompt(file) : kit.findRecord(file.tail(), '"user"', typedInChat);
  if (title === undefined) kit.requireRecords(file);
  return { title, hidden: title === undefined && file.size <= kit.SUMMARY_REACH ? 'empty' : undefined };
}

/** The last prompt that stands. If all were withdrawn, the last of those. */
function lastPrompt(file: LineFile): string | undefined {
  const blocks: string[] = [];
  let withdrawnFrom = Infinity;
  let withdrawn: string | undefined;
  for (const line of file.tail()) {
    const update = updateOf(
      line.includes('"user_message_chunk"') || line.includes('"rewind_marker"') ? line.record() : {},
    );
    if (blocks.length > 0 && update.kind !== 'user_message_chunk') break;
    withdrawnFrom = Math.min(withdrawnFrom, asNumber(update.body.target_prompt_index) ?? Infinity);
    const text = typedChunk(update);
    // One that was typed during a turn has no index, and any later rewind may have taken it.
    if ((asNumber(update.meta.promptIndex) ?? Number.MAX_SAFE_INTEGER) >= withdrawnFrom) withdrawn ??= text;
    else if (text) blocks.unshift(text);
  }
  return asText(blocks.join('\n')) ?? withdrawn;
}
