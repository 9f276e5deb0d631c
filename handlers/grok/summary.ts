import type { Line } from '../../src/kit/index.ts';
import {
  asNumber,
  asObject,
  asText,
  asTime,
  type Fields,
  findRecord,
  isObject,
  type LineFile,
  latestOf,
  latestTimeIn,
  NotUnderstood,
  parseJson,
  readText,
  requireRecords,
  SUMMARY_REACH,
  type Summary,
  withLines,
} from '../../src/kit/index.ts';
import type { GrokSource } from './store.ts';
import { hasUpdates, typedChunk, typedInChat, updateOf } from './updates.ts';

export function isSubagent({ session_kind }: Fields): boolean {
  return asText(session_kind)?.startsWith('subagent') === true;
}

export function summarise({ path, folder }: GrokSource): Summary {
  const about = parseJson(readText(`${folder}/summary.json`));
  if (!isObject(about)) throw new NotUnderstood('its summary.json is not a JSON object');
  const named = asText(about.generated_title) ?? asText(about.session_summary);
  const { title, hidden }: Summary = named ? { title: named } : withLines(path, (file) => fromHistory(file, path));
  return {
    cwd: asText(asObject(about.info).cwd),
    title,
    model: asText(about.current_model_id),
    branch: asText(about.head_branch),
    repo: asText(about.source_workspace_dir)?.replace(/(?<=.)\/$/, ''),
    lastUsed: lastUsedOf(about, path),
    hidden: (about.hidden ?? isSubagent(about)) ? 'archived' : hidden,
  };
}

/** The summary has the time of the last write, even one that a wrong clock has dated. */
function lastUsedOf(about: Fields, path: string): number | undefined {
  const stated = asTime(about.last_active_at) ?? asTime(about.updated_at);
  const timeOf = (line: Line): number | undefined =>
    line.includes('_message_chunk"') ? updateOf(line.record()).time : undefined;
  const read = (file: LineFile): number | undefined => latestTimeIn(file, timeOf, asTime(about.created_at));
  return latestOf(stated, hasUpdates(path) ? withLines(path, read) : undefined);
}

/** Every launch makes a session, whether or not a prompt follows. */
function fromHistory(file: LineFile, path: string): Summary {
  const title = hasUpdates(path) ? lastPrompt(file) : findRecord(file.tail(), '<user_query>', typedInChat);
  if (title === undefined) requireRecords(file);
  return { title, hidden: title === undefined && file.size <= SUMMARY_REACH ? 'empty' : undefined };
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
