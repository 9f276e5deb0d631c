// Reads single records of a rollout.
import type { Fields, Line, LineFile, Origin, ToolCall } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asText, asTime, isObject } from '../../src/kit/index.ts';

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

/** The thread whose records this one may have copied. */
export function ancestorOf(meta: Fields): string | undefined {
  const ancestor = asText(meta.forked_from_id) ?? parentOf(meta);
  return ancestor === 'unknown' || ancestor === meta.id ? undefined : ancestor;
}

export function originOf({ source, originator }: Fields): Origin | undefined {
  if (source === 'exec' || source === 'mcp' || originator === 'codex_exec') return 'headless';
  // The daemon calls every client vscode, a terminal too.
  if (source === 'cli' || originator === 'codex-tui') return 'terminal';
  if (/desktop/i.test(asText(originator) ?? '')) return 'desktop';
  if (source === 'vscode' || originator === 'codex_vscode') return 'editor';
  return originator === 'codex_cli_rs' ? 'terminal' : undefined;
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

/** Whether a rollout has an event of this type near its start. */
export function hasEvent(file: LineFile, type: string): boolean {
  const isEvent = (record: Fields): boolean => record.type === 'event_msg' && asObject(record.payload).type === type;
  return kit.findRecord(file.head(), `"${type}"`, (record) => isEvent(record) || undefined) ?? false;
}
