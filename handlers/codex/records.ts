// Reads single records of a rollout, and summarises a thread from a few of them.
// A listing does that for thousands, so most lines are passed over unparsed.
import type { Fields, Line, LineFile, Summary, ToolCall, TurnEnd } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asText, asTime, isObject } from '../../src/kit/index.ts';
import type { CodexSource } from './store.ts';

/** Context that Codex sends in the user's name. */
const INJECTED = /^\s*(# AGENTS\.md instructions|<(environment_context|user_instructions|user_action|turn_aborted)>)/;

const INSTRUCTIONS = '"base_instructions":{"text":"';

/** A thread's description is nearly all instructions, which are cut out unparsed. A wrong cut leaves no valid JSON. */
function recordWithoutInstructions(line: Line): Fields | undefined {
  const content = line.content();
  const start = content.indexOf(INSTRUCTIONS);
  const end = start < 0 ? -1 : content.indexOf('"}', start);
  const rest =
    end < 0
      ? undefined
      : kit.parseJson(content.toString('utf8', 0, start) + INSTRUCTIONS + content.toString('utf8', end));
  return isObject(rest) ? rest : line.record();
}

/** The first record describes the thread. A later `session_meta` is a copy of its parent's. */
export function metaOf(file: LineFile): Fields | undefined {
  for (const line of file.head()) {
    const record = recordWithoutInstructions(line);
    if (record?.type === 'session_meta') return asObject(record.payload);
    // 0.20 has no envelope.
    if (record?.type === undefined && asText(record?.id)) return record;
    if (record?.type) return {};
  }
  return undefined;
}

export function parentOf(meta: Fields): string | undefined {
  const { subagent } = asObject(meta.source);
  if (subagent === undefined) return undefined;
  const spawn = asObject(asObject(subagent).thread_spawn);
  // A sub-agent of 0.130 may name no parent. It is no row even so.
  return asText(meta.parent_thread_id) ?? asText(spawn.parent_thread_id) ?? 'unknown';
}

export function typedPrompt(record: Fields): string | undefined {
  if (record.type === 'message' && record.role === 'user') {
    const text = kit.textOf(record.content);
    return text && !INJECTED.test(text) ? text : undefined;
  }
  if (record.type !== 'event_msg') return undefined;
  const payload = asObject(record.payload);
  if (payload.type === 'user_message') return asText(payload.message);
  const item = asObject(payload.item);
  return payload.type === 'item_completed' && item.type === 'UserMessage' ? kit.textOf(item.content) : undefined;
}

export function lastTurnContext(file: LineFile): Fields | undefined {
  return kit.findRecord(file.tail(Infinity), '"turn_context"', (record) =>
    record.type === 'turn_context' ? asObject(record.payload) : undefined,
  );
}

/** The payload of the last record that begins or ends a turn, with that record's `timestamp`. */
export function lastTurnBoundary(file: LineFile): Fields | undefined {
  for (const line of file.tail(Infinity)) {
    if (!/"(task_started|task_complete|turn_aborted)"/.test(line.opening)) continue;
    const record = line.record();
    if (record?.type === 'event_msg') return { ...asObject(record.payload), timestamp: record.timestamp };
  }
  return undefined;
}

/** The plan that the last turn proposed. Codex then asks whether to carry it out, and records nothing of that. */
export function proposedPlan(file: LineFile): ToolCall | undefined {
  for (const line of file.tail()) {
    if (line.opening.includes('"task_started"')) break;
    const record = line.opening.includes('"item":{"type":"Plan"') ? line.record() : undefined;
    const { id, text } = asObject(asObject(record?.payload).item);
    if (record) return kit.toolCall('plan', { plan: text }, asTime(record.timestamp), id);
  }
  return undefined;
}

const MARK = /"type": ?"(task_started|task_complete|turn_aborted)"/;
const REPLY = /"type": ?"agent_message", ?"message"|^\{"type": ?"message",.*"role": ?"assistant"/;
const STEP = /"type": ?"(user_message|function_call|custom_tool_call|local_shell_call)"|^\{"type": ?"message"/;

/** Is given a rollout's lines, last first. Early versions mark no turns, and there a last reply ends one. */
class LastTurn {
  end: TurnEnd | null | undefined;
  private isSettled = false;

  note(line: Line, opening: string): void {
    if (this.isSettled) return;
    const mark = MARK.exec(opening)?.[1];
    if (mark === 'task_started') this.end = null;
    if (this.end === undefined) this.end = endOf(line, opening, mark);
    this.isSettled = mark !== undefined || this.end === null;
  }
}

function endOf(line: Line, opening: string, mark: string | undefined): TurnEnd | null | undefined {
  if (mark === 'turn_aborted') return 'interrupted';
  if (mark) return line.includes('"error":') && asObject(line.record()?.payload).error ? 'failed' : 'done';
  if (REPLY.test(opening)) return 'done';
  return STEP.test(opening) ? null : undefined;
}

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
    kit.withLines(path, (file) => {
      const meta = metaOf(file);
      if (!meta && file.size > 0) throw new kit.NotUnderstood('no line is a JSON record');
      const lastTurn = new LastTurn();
      readTail(file, summary, lastTurn);
      if (path === files[0]) summary.lastTurn = lastTurn.end ?? undefined;
      // The clock was wrong for all of the tail, so the latest record may be anywhere.
      if (kit.isMisdated(summary.lastUsed, asTime(meta?.timestamp)))
        for (const line of file.tail(Infinity)) noteTime(line, summary);
      noteDescription(meta ?? {}, summary);
    });
  }
  return summary;
}

/** Reads to the end of the turn before the last one too, in case the clock was set back between the two. */
function readTail(file: LineFile, summary: Summary, lastTurn: LastTurn): void {
  let isInEarlierTurn = false;
  for (const line of file.tail()) {
    const complete = summary.title !== undefined && summary.model !== undefined;
    if (isInEarlierTurn && file.size - line.offset > TIME_REACH) return;
    const { opening } = line;
    isInEarlierTurn ||= complete && TURN_END.test(opening);
    noteTime(line, summary, opening);
    lastTurn.note(line, opening);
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
  summary.lastUsed = kit.latestOf(summary.lastUsed, asTime(record.timestamp));
}

function noteDescription(meta: Fields, summary: Summary): void {
  summary.cwd ??= asText(meta.cwd);
  summary.branch ??= asText(asObject(meta.git).branch);
  summary.parent ??= parentOf(meta);
  // A rewind begins a file that continues the thread itself.
  if (meta.forked_from_id !== meta.id) summary.forkedFrom ??= asText(meta.forked_from_id);
  const base = asText(asObject(meta.history_base).thread_id);
  if (base) summary.builtOn = [...(summary.builtOn ?? []), base];
}
