import {
  asObject,
  asText,
  type Fields,
  findRecord,
  isObject,
  type Line,
  type LineFile,
  parseJson,
  textOf,
} from '../../src/kit/index.ts';

/** Context that Codex sends in the user's name. */
const INJECTED = /^\s*(# AGENTS\.md instructions|<(environment_context|user_instructions|user_action|turn_aborted)>)/;

const INSTRUCTIONS = '"base_instructions":{"text":"';

/** A thread's description is nearly all instructions, which are cut out unparsed. A wrong cut leaves no valid JSON. */
function recordWithoutInstructions(line: Line): Fields | undefined {
  const content = line.content();
  const start = content.indexOf(INSTRUCTIONS);
  const end = start < 0 ? -1 : content.indexOf('"}', start);
  const rest =
    end < 0 ? undefined : parseJson(content.toString('utf8', 0, start) + INSTRUCTIONS + content.toString('utf8', end));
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
    const text = textOf(record.content);
    return text && !INJECTED.test(text) ? text : undefined;
  }
  if (record.type !== 'event_msg') return undefined;
  const payload = asObject(record.payload);
  if (payload.type === 'user_message') return asText(payload.message);
  const item = asObject(payload.item);
  return payload.type === 'item_completed' && item.type === 'UserMessage' ? textOf(item.content) : undefined;
}

export function lastTurnContext(file: LineFile): Fields | undefined {
  return findRecord(file.tail(Infinity), '"turn_context"', (record) =>
    record.type === 'turn_context' ? asObject(record.payload) : undefined,
  );
}

/** The payload of the last record that begins or ends a turn, with that record's `timestamp`. */
export function lastTurnMark(file: LineFile): Fields | undefined {
  for (const line of file.tail(Infinity)) {
    if (!/"(task_started|task_complete|turn_aborted)"/.test(line.opening)) continue;
    const record = line.record();
    if (record?.type === 'event_msg') return { ...asObject(record.payload), timestamp: record.timestamp };
  }
  return undefined;
}
