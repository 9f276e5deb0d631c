import {
  asObject,
  asText,
  asTime,
  type Fields,
  type LineFile,
  NotUnderstood,
  type Summary,
  withLines,
} from '../../src/kit/index.ts';
import { metaOf, parentOf, typedPrompt } from './records.ts';
import type { CodexSource } from './store.ts';

/** Records that hold neither a prompt nor the turn's settings, told by their first bytes. */
const BULK =
  /"type":"(response_item|session_meta|world_state|compacted|token_usage_record|token_count|task_complete|AgentMessage|Reasoning|CommandExecution|FileChange)"/;
/** Written when a thread is merely opened. */
const NOT_CONVERSATION = new Set<unknown>(['session_meta', 'world_state', 'thread_settings_applied', 'token_count']);

export function summarise({ files }: CodexSource): Summary {
  const summary: Summary = {};
  for (const path of files) {
    withLines(path, (file) => {
      const meta = metaOf(file);
      if (!meta && file.size > 0) throw new NotUnderstood('no line is a JSON record');
      readTail(file, summary);
      noteMeta(meta ?? {}, summary);
    });
  }
  return summary;
}

function readTail(file: LineFile, summary: Summary): void {
  for (const line of file.tail()) {
    if (summary.title !== undefined && summary.model !== undefined) return;
    if (summary.lastUsed !== undefined && BULK.test(line.opening)) continue;
    const record = line.record();
    if (!record) continue;
    const payload = asObject(record.payload);
    if (!NOT_CONVERSATION.has(record.type) && !NOT_CONVERSATION.has(payload.type)) {
      summary.lastUsed ??= asTime(record.timestamp);
    }
    summary.title ??= typedPrompt(record);
    if (record.type !== 'turn_context') continue;
    summary.model ??= asText(payload.model);
    // A thread that was resumed in another directory goes on there.
    summary.cwd ??= asText(payload.cwd);
  }
}

function noteMeta(meta: Fields, summary: Summary): void {
  summary.cwd ??= asText(meta.cwd);
  summary.branch ??= asText(asObject(meta.git).branch);
  summary.parent ??= parentOf(meta);
  const base = asText(asObject(meta.history_base).thread_id);
  if (base) summary.builtOn = [...(summary.builtOn ?? []), base];
}
