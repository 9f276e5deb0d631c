// Summarises a thread from a few of its records.
// A listing does that for thousands, so most lines are passed over unparsed.
import type { Fields, FileSource, Line, LineFile, Summary, TurnEnd } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asCount, asObject, asText, asTime } from '../../src/kit/index.ts';
import { promptInMessage, typedPrompt } from './prompts.ts';
import { hasEvent, metaOf, originOf, parentOf } from './records.ts';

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

const SIZE = /"type": ?"(token_count|token_usage_record|compacted)"/;

/** Is given a rollout's lines, last first. Codex shows the last request with its answer, or a compaction's estimate. */
class Context {
  /** Null where a compaction has left it unknown. */
  tokens: number | null | undefined;
  window: number | undefined;
  private isSettled = false;

  note(line: Line, opening: string): void {
    const kind = this.isSettled ? undefined : SIZE.exec(opening)?.[1];
    if (kind === 'compacted' && this.tokens === undefined) this.tokens = null;
    if (!kind || (this.tokens !== undefined && kind !== 'token_count')) return;
    const { info, usage = asObject(info).last_token_usage } = asObject(line.record()?.payload);
    const { total_tokens, input_tokens, output_tokens } = asObject(usage);
    if (usage && this.tokens === undefined)
      this.tokens = asCount(total_tokens) || asCount(input_tokens) + asCount(output_tokens);
    this.window = asCount(asObject(info).model_context_window) || undefined;
    this.isSettled = Boolean(info);
  }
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

export function summarise({ files }: FileSource): Summary {
  const summary: Summary = {};
  for (const path of files) {
    kit.withLines(path, (file) => {
      const meta = metaOf(file);
      if (!meta && file.size > 0) throw new kit.NotUnderstood('no line is a JSON record');
      const [lastTurn, context] = [new LastTurn(), new Context()];
      readTail(file, summary, lastTurn, context);
      if (path === files[0]) {
        summary.lastTurn = lastTurn.end ?? undefined;
        summary.contextTokens = context.tokens || undefined;
      }
      summary.contextWindow ??= context.window;
      // The clock was wrong for all of the tail, so the latest record may be anywhere.
      if (kit.isMisdated(summary.lastUsed, asTime(meta?.timestamp)))
        for (const line of file.tail(Infinity)) noteTime(line, summary);
      noteDescription(meta ?? {}, summary);
      if (meta?.history_mode !== 'paginated') noteMessages(file, summary);
    });
  }
  return summary;
}

/** Reads to the end of the turn before the last one too, in case the clock was set back between the two. */
function readTail(file: LineFile, summary: Summary, lastTurn: LastTurn, context: Context): void {
  let isInEarlierTurn = false;
  let withdrawn = 0;
  for (const line of file.tail()) {
    const complete = summary.title !== undefined && summary.model !== undefined;
    if (isInEarlierTurn && file.size - line.offset > TIME_REACH) return;
    const { opening } = line;
    isInEarlierTurn ||= complete && TURN_END.test(opening);
    noteTime(line, summary, opening);
    lastTurn.note(line, opening);
    context.note(line, opening);
    const record = complete || BULK.test(opening) ? undefined : line.record();
    if (!record) continue;
    const payload = asObject(record.payload);
    if (payload.type === 'thread_rolled_back') withdrawn += asCount(payload.num_turns);
    const prompt = typedPrompt(record);
    if (prompt && withdrawn > 0) withdrawn--;
    else summary.title ??= prompt;
    if (record.type !== 'turn_context') continue;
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

const STATED_DIRECTORY =
  /^\s*<environment_context>[\s\S]*?(?:<cwd>|Current working directory: )([^\n]+?)(?:<\/cwd>|\n)/;
const DIRECTORY_REACH = 256 * 1024;

/** Early rollouts have their directory, and some their prompts, only in the messages that the model got. */
function noteMessages(file: LineFile, summary: Summary): void {
  summary.cwd ??= kit.findRecord(file.head(DIRECTORY_REACH), '<environment_context>', (record) => {
    const { content } = asObject(record.payload ?? record);
    return STATED_DIRECTORY.exec(kit.textOf(content) ?? '')?.[1];
  });
  if (summary.title !== undefined || hasEvent(file, 'user_message')) return;
  summary.title = kit.findRecord(file.tail(), '"user"', ({ payload }) => promptInMessage(asObject(payload)));
}

function noteDescription(meta: Fields, summary: Summary): void {
  summary.cwd ??= asText(meta.cwd);
  summary.branch ??= asText(asObject(meta.git).branch);
  summary.origin ??= originOf(meta);
  summary.parent ??= parentOf(meta);
  // A rewind begins a file that continues the thread itself.
  if (meta.forked_from_id !== meta.id) summary.forkedFrom ??= asText(meta.forked_from_id);
  const base = asText(asObject(meta.history_base).thread_id);
  if (base) summary.builtOn = [...(summary.builtOn ?? []), base];
}
