// Finds Kimi's sessions, and reads their records.
import { basename, dirname } from 'node:path';
import type { Event, Fields, Store, Summary } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asCount, asList, asObject, asObjects, asText, asTime } from '../../src/kit/index.ts';

// The store. A session is a folder, with a state file and a wire file for each of its agents.

export interface KimiSource extends kit.Source {
  folder: string;
}

export interface KimiTranscript extends kit.Transcript {
  /** When its session was forked. What is older is a copy. */
  forked?: number;
}

export type KimiSession = kit.Session<KimiSource>;

export const wireOf = (folder: string, agent = 'main'): string => `${folder}/agents/${agent}/wire.jsonl`;
export const stateFile = (folder: string): Fields => kit.readOptionalObject(`${folder}/state.json`);
export const subagentsOf = (folder: string, store: Store): string[] =>
  kit.listNames(store, `${folder}/agents`).filter((name) => name !== 'main');

/** The folders are scanned, since the paths in Kimi's index break when a home moves. */
export function discover(store: Store, wanted: (id: string) => boolean): KimiSource[] {
  return kit.findPaths(store, store.dir, 'sessions/*/{id}', { id: /ses(sion)?_.*/, wanted }).flatMap((match) => {
    const source = kit.filesSource(store, match, [wireOf(match.path), `${match.path}/state.json`]);
    return source ? { ...source, folder: match.path } : [];
  });
}

export function transcripts({ folder }: KimiSource, store: Store): KimiTranscript[] {
  const { forkedFrom, createdAt } = stateFile(folder);
  return [undefined, ...subagentsOf(folder, store)]
    .flatMap((subagent) => kit.fileTranscript(store, wireOf(folder, subagent), { subagent }))
    .map((transcript) => ({ ...transcript, forked: forkedFrom ? asTime(createdAt) : undefined }));
}

// The records. A wire file has each prompt three times and each reply twice. One form of each is read.

const CONVERSATION: readonly unknown[] = ['turn.prompt', 'turn.steer', 'context.append_loop_event'];

export const timeOf = ({ time }: Fields): number | undefined => asTime(time);
/** Other records have the user's alias for the model. */
const modelOf = ({ type, model }: Fields): string | undefined => (type === 'llm.request' ? asText(model) : undefined);
export const modeOf = ({ type, mode }: Fields): string | undefined =>
  type === 'permission.set_mode' ? asText(mode) : undefined;

function decode(record: Fields, time: number | undefined): Event[] {
  switch (record.type) {
    case 'turn.prompt':
    case 'turn.steer':
      return kit.message('prompt', time, typedPrompt(record));
    case 'context.append_loop_event':
      return loopSteps(asObject(record.event), time);
    case 'context.append_message':
      return importedSteps(asObject(record.message));
    case 'context.apply_compaction':
      return [{ type: 'compaction', time }];
    case 'context.undo':
      return [{ type: 'rewind', time, prompts: asCount(record.count) }];
    default:
      return [];
  }
}

/** What a person typed. A skill is recorded with its whole text, and its origin has the words that called it. */
function typedPrompt({ origin, input }: Fields): string | undefined {
  const { kind, trigger, skillName, skillArgs } = asObject(origin);
  if (kind === 'user') return kit.textOf(input);
  const isTypedSkill = kind === 'skill_activation' && trigger === 'user-slash';
  return isTypedSkill ? `/skill:${asText(skillName) ?? ''} ${asText(skillArgs) ?? ''}`.trim() : undefined;
}

function loopSteps({ type, part, name, args, toolCallId, result }: Fields, time: number | undefined): Event[] {
  if (type === 'content.part') return kit.message('reply', time, asText(asObject(part).text));
  if (type === 'tool.call') return [kit.toolCall(name, args, time, toolCallId)];
  const { output, isError } = asObject(result);
  return type === 'tool.result' ? [kit.toolResult(toolCallId, kit.textOf(output), isError === true, time)] : [];
}

/** What `kimi migrate` wrote, in protocol 1.0. It has no times. */
function importedSteps({ role, content, toolCalls, toolCallId, isError }: Fields): Event[] {
  if (role === 'tool') return [kit.toolResult(toolCallId, kit.textOf(content), isError === true)];
  if (role !== 'assistant') return [];
  const calls = asObjects(toolCalls).map((call) => {
    const called = asObject(call.function ?? call);
    return kit.toolCall(called.name, called.arguments, undefined, call.id);
  });
  return [...kit.message('reply', undefined, kit.textOf(content)), ...calls];
}

/** What an approval displays in full. */
const DISPLAYS: readonly unknown[] = ['command', 'file_io', 'plan_review'];
/** No step has more calls than this. */
const MOST_ASKED = 50;

/** 2.1.0 records a call only once it is approved or rejected. So the request stands for it. */
function callAskedAbout({ type, request }: Fields, time: number | undefined): kit.ToolCall | undefined {
  const { toolName, toolCallId, display } = asObject(type === 'interaction.request' && request);
  const { kind, command, path, plan } = asObject(display);
  if (!asText(toolCallId) || !DISPLAYS.includes(kind)) return undefined;
  return kit.toolCall(toolName, plan === undefined ? { command, path } : { plan }, time, toolCallId);
}

function follow({ forked }: KimiTranscript, { state }: kit.Reading): (decoded: kit.Decoded) => Event[] {
  return ({ record, time, events }) => {
    const { type, uuid, toolCallId } = asObject(record.event);
    if (type === 'step.begin') state.step = asText(uuid);
    state.model = modelOf(record) ?? state.model;
    const permissionMode = modeOf(record);
    if (permissionMode) return [{ type: 'facts', facts: { permissionMode, began: forked ?? time } }];
    const asked = callAskedAbout(record, time);
    if (asked) {
      state.asked = [...asList(state.asked).slice(-MOST_ASKED), asked.call];
      return [asked];
    }
    if (type === 'tool.call' && asList(state.asked).includes(toolCallId)) return [];
    if (record.type !== 'usage.record') return events;

    const { inputOther, output, inputCacheRead, inputCacheCreation } = asObject(record.usage);
    const tokens = kit.asTokens(inputOther, output, inputCacheRead, inputCacheCreation);
    // A request has no id, but the step before it has, and a copy keeps that and the time.
    const request = `${asText(state.step)} ${time}`;
    const copy = (time ?? Infinity) < (forked ?? 0);
    return [{ type: 'usage', time, request, copy, model: asText(state.model), tokens }];
  };
}

export function progress({ type, id, kind, request }: Fields): kit.TurnProgress | undefined {
  if (type === 'turn.ended') return { status: 'idle' };
  if (type === 'turn.prompt') return { status: 'working' };
  if (type === 'interaction.resolved') return { answers: { id } };
  if (type !== 'interaction.request') return undefined;
  return { asks: { id, waitingFor: asText(asObject(request).action) ?? asText(kind) } };
}

const TURN_ENDS = new Map<unknown, kit.TurnEnd>([
  ['completed', 'done'],
  ['cancelled', 'interrupted'],
]);

function turnEnd({ type, reason, message }: Fields): kit.TurnEnd | null | undefined {
  if (type === 'turn.ended') return TURN_ENDS.get(reason) ?? 'failed';
  if (CONVERSATION.includes(type)) return null;
  // An import has no record of a turn's end.
  const last = type === 'context.append_message' ? importedSteps(asObject(message)).at(-1) : undefined;
  return last && (last.type === 'reply' ? 'done' : null);
}

export const decoder: kit.Decoder<KimiTranscript> = {
  // The system prompt, the tools, and a mirror of each turn, which has its type last.
  skip: /^\{("type":"(profile\.bind|llm\.tools_snapshot)"|"message":)/,
  isConversation: ({ type }) => CONVERSATION.includes(type),
  about: (record) => ({ model: modelOf(record) }),
  timeOf,
  decode,
  follow,
  progress,
  turnEnd,
};

/** /new makes a session at once, and it can stay empty. */
export function summarise({ folder, path }: KimiSource, store: Store): Summary {
  const { cwd, title, lastPrompt, archived, forkedFrom, createdAt } = stateFile(folder);
  const readTail = (file: kit.LineFile): Summary => kit.summariseTail(file, decoder, asTime(createdAt));
  const latest: Summary = path === wireOf(folder) ? kit.withLines(path, readTail) : { hidden: 'empty' };
  // A fork of an untitled session is named after the other's id, which says less than a prompt.
  const name = title === `Fork: ${asText(forkedFrom)}` ? undefined : asText(title);
  return {
    ...latest,
    cwd: asText(cwd) ?? workspaceRootOf(folder, store),
    forkedFrom: asText(forkedFrom),
    title: name ?? latest.title ?? asText(lastPrompt),
    hidden: archived === true ? 'archived' : name ? undefined : latest.hidden,
  };
}

function workspaceRootOf(folder: string, store: Store): string | undefined {
  const { workspaces } = kit.readOptionalObject(`${store.dir}/workspaces.json`);
  return asText(asObject(asObject(workspaces)[basename(dirname(folder))]).root);
}
