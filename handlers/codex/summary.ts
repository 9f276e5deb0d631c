import type { Line } from '../../src/kit/index.ts';
import {
  asObject,
  asText,
  asTime,
  type Fields,
  isMisdated,
  type LineFile,
  latestOf,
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
/** Early versions mark no end, and have only the reply. */
const TURN_END = /"type": ?"(task_complete|turn_aborted|agent_message|AgentMessage)"/;
const TIMESTAMP = /^\{"timestamp":"([^"]+)"/;
/** This much of the tail is always searched for the latest time. */
const TIME_REACH = 16 * 1024;

export function summarise({ files }: CodexSource): Summary {
  const summary: Summary = {};
  for (const path of files) {
    withLines(path, (file) => {
      const meta = metaOf(file);
      if (!meta && file.size > 0) throw new NotUnderstood('no line is a JSON record');
      readTail(file, summary);
      // The clock was wrong for all of the tail, so the latest record may be anywhere.
      if (isMisdated(summary.lastUsed, asTime(meta?.timestamp)))
        for (const line of file.tail(Infinity)) noteTime(line, summary);
      noteMeta(meta ?? {}, summary);
    });
  }
  return summary;
}

/** Reads to the end of the turn before the last one too, in case the clock was set back between the two. */
function readTail(file: LineFile, summary: Summary): void {
  let isInEarlierTurn = false;
  for (const line of file.tail()) {
    const complete = summary.title !== undefined && summary.model !== undefined;
    if (isInEarlierTurn && file.size - line.offset > TIME_REACH) return;
    const { opening } = line;
    isInEarlierTurn ||= complete && TURN_END.test(opening);
    noteTime(line, summary, opening);
    const record = complete || BULK.test(opening) ? undefined : line.record();
    if (!record) continue;
    summary.title ??= typedPrompt(record);
    if (record.type !== 'turn_context') continue;
    const payload = asObject(record.payload);
    summary.model ??= asText(payload.model);
    // A thread that was resumed in another directory goes on there.
    summary.cwd ??= asText(payload.cwd);
  }
}

/** A line is parsed only if it may be the latest so far. */
function noteTime(line: Line, summary: Summary, opening = line.opening): void {
  if (Date.parse(TIMESTAMP.exec(opening)?.[1] ?? '') <= (summary.lastUsed ?? 0)) return;
  const record = line.record();
  if (!record || NOT_CONVERSATION.has(record.type) || NOT_CONVERSATION.has(asObject(record.payload).type)) return;
  summary.lastUsed = latestOf(summary.lastUsed, asTime(record.timestamp));
}

function noteMeta(meta: Fields, summary: Summary): void {
  summary.cwd ??= asText(meta.cwd);
  summary.branch ??= asText(asObject(meta.git).branch);
  summary.parent ??= parentOf(meta);
  const base = asText(asObject(meta.history_base).thread_id);
  if (base) summary.builtOn = [...(summary.builtOn ?? []), base];
}
