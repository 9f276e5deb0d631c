// Decodes the records of a chat, and summarises it.
import { basename } from 'node:path';
import type { Event, Fields, LineFile, Origin, Source, Summary } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asCount, asList, asObject, asObjects, asText, asTime } from '../../src/kit/index.ts';
import { folderNameOf, projectOf, sideFile } from './store.ts';

const partsOf = ({ message }: Fields): Fields[] => asObjects(asObject(message).parts);
const isConversation = ({ type }: Fields): boolean => type === 'user' || type === 'assistant' || type === 'tool_result';
export const modelOf = ({ type, model }: Fields): string | undefined =>
  type === 'assistant' ? asText(model) : undefined;
const payloadOf = (record: Fields, subtype: string): Fields =>
  asObject(record.subtype === subtype && record.systemPayload);
const nameOf = (record: Fields): string | undefined => asText(payloadOf(record, 'custom_title').customTitle);
export const telemetryOf = (record: Fields): Fields => asObject(payloadOf(record, 'ui_telemetry').uiEvent);

/** What a person typed, also in the middle of a turn. Later parts are the contents of the files that it mentions. */
export function typedPrompt(record: Fields): string | undefined {
  const { type, subtype, provenance = 'real_user', systemPayload } = record;
  const isTyped = subtype === 'mid_turn_user_message' || (subtype === undefined && provenance === 'real_user');
  if (type !== 'user' || !isTyped) return undefined;
  return asText(asObject(systemPayload).displayText) ?? asText(partsOf(record).find((part) => !isReminder(part))?.text);
}

const isReminder = ({ text }: Fields): boolean =>
  /^<system-reminder>[\s\S]*<\/system-reminder>\s*$/.test(asText(text) ?? '');

/** A slash command or a skill as it was typed. The prompt that follows is what it stands for. */
function typedCommand(record: Fields): string | undefined {
  const { phase, sentToModel, rawCommand } = payloadOf(record, 'slash_command');
  return phase === 'invocation' && sentToModel === true ? asText(rawCommand) : undefined;
}

function stepsOf(part: Fields, record: Fields, time: number | undefined): Event | Event[] {
  const { id, name, args, response } = asObject(part.functionCall ?? part.functionResponse);
  if (part.functionCall) return kit.toolCall(name, args, time, id);
  if (part.functionResponse) {
    const { output, error } = asObject(response);
    const { status } = asObject(record.toolCallResult);
    const failed = error !== undefined || status === 'error' || status === 'cancelled';
    return kit.toolResult(id, asText(error) ?? asText(output), failed, time);
  }
  return record.type === 'assistant' && !part.thought ? kit.message('reply', time, asText(part.text)) : [];
}

/** The main file's telemetry has every request, the sub-agents' too. The counts on replies repeat it. */
function usageOf(record: Fields, time: number | undefined): Event[] {
  const event = telemetryOf(record);
  const request = asText(record.uuid);
  if (event['event.name'] !== 'qwen-code.api_response' || !request) return [];
  // Google's APIs count thoughts apart from the output, and the others within it.
  const isGoogle = event.auth_type === 'gemini' || event.auth_type === 'vertex-ai';
  const output = asCount(event.output_token_count) + (isGoogle ? asCount(event.thoughts_token_count) : 0);
  const tokens = kit.tokensFromTotalInput(event.input_token_count, output, event.cached_content_token_count);
  const [model, branch] = [asText(event.model), asText(record.gitBranch)];
  return [{ type: 'usage', time, request, copy: record.forkedFrom !== undefined, model, branch, tokens }];
}

/** A turn's own requests are numbered within their session, unlike an errand's or a sub-agent's. */
const TURN_REQUEST = /#{8}\d+$/;

/** A request that the user stops leaves no record, and so its turn seems to be open. */
function turnEnd(record: Fields): kit.TurnEnd | null | undefined {
  const { 'event.name': name, prompt_id, subagent_name } = telemetryOf(record);
  if (name === 'qwen-code.api_error' && !subagent_name && TURN_REQUEST.test(asText(prompt_id) ?? '')) return 'failed';
  if (!isConversation(record)) return undefined;
  if (record.type === 'assistant') return partsOf(record).some((part) => part.functionCall) ? null : 'done';
  return asObject(record.toolCallResult).status === 'cancelled' ? 'interrupted' : null;
}

function contextTokens(record: Fields): number | null | undefined {
  if (record.subtype === 'rewind') return null;
  if (record.subtype === 'chat_compression')
    return asCount(asObject(asObject(record.systemPayload).info).newTokenCount) || null;
  return (record.type === 'assistant' && asCount(asObject(record.usageMetadata).promptTokenCount)) || undefined;
}

const KINDS = `user assistant tool_result agent_bootstrap agent_launch_prompt agent_retry agent_session_ready at_command
  attribution_snapshot background_task_completed branch_checkpoint chat_compression cron custom_title
  file_history_snapshot goal_runtime goal_state goal_turn_end managed_session_* mid_turn_user_message notification
  omni_recall parent_session realtime_message rewind session_artifact_* session_model session_source
  session_sources_snapshot slash_command turn_result ui_telemetry user_text_elements`;

export const decoder: kit.Decoder = {
  kinds: kit.kinds(KINDS, ({ type, subtype }) => subtype ?? type),
  contextTokens,
  timeOf: ({ timestamp }) => asTime(timestamp),
  isConversation,
  about: (record) => ({
    cwd: asText(record.cwd),
    model: modelOf(record),
    contextWindow: asCount(record.contextWindowSize) || undefined,
    branch: isConversation(record) ? (asText(record.gitBranch) ?? '') : undefined,
  }),
  decode(record, time) {
    if (record.subtype === 'chat_compression') return [{ type: 'compaction', time }];
    const steps = partsOf(record).flatMap((part) => stepsOf(part, record, time));
    return [...kit.message('prompt', time, typedPrompt(record)), ...steps, ...usageOf(record, time)];
  },
  follow({ path }, { state }) {
    // The record before each prompt. A rewind names the one that it goes back to.
    const turns = [...asList(state.turns)];
    state.turns = turns;
    // A reading may end between a command and its prompt, so the place of the command is noted.
    return ({ record, time, events, offset }) => {
      const parent = asText(record.parentUuid) ?? null;
      if (events[0]?.type === 'prompt') {
        turns.push(parent);
        if (typeof state.command === 'number') events[0].text = commandAt(path, state.command) ?? events[0].text;
      }
      if (typedCommand(record)) state.command = offset;
      else if (isConversation(record)) state.command = undefined;
      const rewoundTo = record.subtype === 'rewind' ? turns.indexOf(parent) : -1;
      if (rewoundTo >= 0) events.unshift({ type: 'rewind', time, prompts: turns.splice(rewoundTo).length });
      const version = asText(record.version);
      if (version && version !== state.version) events.unshift({ type: 'facts', facts: { version } });
      state.version = version ?? state.version;
      return events;
    };
  },
  turnEnd,
  progress(record) {
    const end = turnEnd(record);
    if (end !== null) return end && { status: 'idle' };
    // A call that waits for approval and one that runs are recorded alike.
    return { status: record.type === 'assistant' ? 'unknown' : 'working' };
  },
};

const commandAt = (path: string, offset: number): string | undefined =>
  kit.withLines(path, (file) => kit.findRecord(file.head(offset + 1, offset), '{', typedCommand));

/** The last prompt that no rewind has withdrawn, as it was typed. */
function lastPrompt(file: LineFile): string | undefined {
  let prompt: string | undefined;
  let rewoundTo: unknown;
  for (const line of file.tail()) {
    const record = line.record();
    if (!record || (rewoundTo !== undefined && record.uuid !== rewoundTo)) continue;
    if (prompt && (isConversation(record) || typedCommand(record))) return typedCommand(record) ?? prompt;
    rewoundTo = record.subtype === 'rewind' ? record.parentUuid : undefined;
    prompt ??= typedPrompt(record);
  }
  return prompt;
}

const FIRST_SEEN_TO_SNAPSHOT = [0, 24, 0];

/** Qwen takes a snapshot of files before its first answer, unless it runs headless. */
function originOf(file: LineFile): Origin | undefined {
  const record = kit.findRecord(file.head(), '{', (it) =>
    it.subtype === 'file_history_snapshot' || it.type === 'assistant' ? it : undefined,
  );
  if (record?.subtype === 'file_history_snapshot') return 'terminal';
  return kit.isAtLeast(kit.parseVersion(asText(record?.version)), FIRST_SEEN_TO_SNAPSHOT) ? 'headless' : undefined;
}

/** Qwen writes a session's title again as its file grows, so that it stays within this much of the end. */
const TITLE_REACH = 64 * 1024;
const OWN_WORKTREE = /^(.+)\/\.qwen\/worktrees\/[^/]/;

export function summarise(source: Source): Summary {
  return kit.withLines(source.path, (file) => {
    const first = kit.findRecord(file.head(), '"cwd"', (record) => (asText(record.cwd) ? record : undefined));
    const title = kit.findRecord(file.tail(TITLE_REACH), '"custom_title"', nameOf) ?? lastPrompt(file);
    const latest = kit.summariseTail(file, decoder, asTime(first?.timestamp), title);
    if (!first && !latest.lastUsed && file.size > 0) throw new kit.NotUnderstood('no line is a record of a chat');
    const cwd = directoryOf(source, asText(first?.cwd), latest.lastCwd);
    const forkedFrom = asText(asObject(first?.forkedFrom).sessionId);
    return {
      ...kit.inDirectory(latest, cwd),
      forkedFrom,
      origin: originOf(file),
      title,
      repo: OWN_WORKTREE.exec(cwd ?? '')?.[1],
    };
  });
}

/** /cd moves a session to the folder of another directory, and leaves its earlier records as they are. */
function directoryOf(source: Source, first: string | undefined, last: string | undefined): string | undefined {
  const folder = basename(projectOf(source));
  const isFiledUnder = (dir: string | undefined): boolean => dir !== undefined && folderNameOf(dir) === folder;
  if (isFiledUnder(last)) return last;
  if (isFiledUnder(first)) return first;
  const current = asText(kit.readOptionalObject(sideFile(source, 'runtime.json')).work_dir);
  return isFiledUnder(current) ? current : first;
}
