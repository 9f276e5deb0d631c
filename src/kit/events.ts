// Makes events out of the fields of an agent's records. Agents name their tools and count their tokens much alike,
// so that is worked out here once.
import {
  ACTIVITIES,
  type Activity,
  type Edit,
  type Event,
  TIERS,
  type Tier,
  type Tokens,
  type ToolCall,
  type ToolResult,
} from '../model/event.ts';
import { openBytes } from './bytes.ts';
import { stampOf, statFile } from './files.ts';
import type { Reading, Store, Transcript } from './handler.ts';
import { asNumber, asObject, asObjects, asText, asTexts, type Fields, parseJson } from './json.ts';
import { type Line, LineFile } from './lines.ts';

/** The transcript in one file, or none if it is not there. A `.jsonl` file is taken to be append-only. */
export function fileTranscript(store: Store, path: string, about: Partial<Transcript> = {}): Transcript[] {
  const stats = statFile(store, path);
  const appendOnly = !/\.(json|zst)$/.test(path);
  return stats ? [{ key: path.slice(store.dir.length), path, stamp: stampOf(stats), appendOnly, ...about }] : [];
}

/**
 * The lines from where a reading stands, moving it on. A last line that is still being written is left for the
 * next reading.
 */
export function* unreadLines(path: string, reading: Reading): Generator<Line> {
  const bytes = openBytes(path);
  try {
    for (const line of new LineFile(bytes).head(reading.until, reading.offset)) {
      if (line.end === bytes.size && !line.record()) return;
      yield line;
      reading.offset = Math.min(line.end + 1, bytes.size);
    }
  } finally {
    bytes.close();
  }
}

/** A prompt or a reply, or nothing where there is no text. */
export function message(type: 'prompt' | 'reply', time: number | undefined, text: string | undefined): Event[] {
  return text?.trim() ? [{ type, time, text }] : [];
}

export function toolResult(call: unknown, text: string | undefined, failed: boolean, time?: number): ToolResult {
  return { type: 'result', time, call: asText(call), text: text ?? '', failed };
}

/** Gives an `unknown` event for each kind in a record that is not known. */
export type Kinds = (record: Fields) => Event[];

/**
 * `known` lists kinds between spaces, those that are passed over on purpose too. One that ends in `*` stands for all
 * that begin so. `kindsOf` gives a record's kind, or several where it has parts.
 */
export function kinds(known: string, kindsOf: (record: Fields) => unknown = ({ type }) => type): Kinds {
  const names = new Set(known.trim().split(/\s+/));
  const starts = [...names].filter((name) => name.endsWith('*')).map((name) => name.slice(0, -1));
  return (record) => {
    const found = kindsOf(record);
    const events: Event[] = [];
    for (const one of Array.isArray(found) ? found : [found]) {
      const kind = asText(one) ?? 'untyped';
      if (!names.has(kind) && !starts.some((start) => kind.startsWith(start)))
        events.push({ type: 'unknown', kind, fields: fieldsOf(record) });
    }
    return events;
  };
}

function fieldsOf(record: Fields): string[] {
  return Object.entries(record).flatMap(([name, value]) => [
    name,
    ...Object.keys(asObject(value)).map((inner) => `${name}.${inner}`),
  ]);
}

export const asTier = (value: unknown): Tier | undefined => TIERS.find((tier) => tier === value);

/** The latest of some times, any of which may be unknown. */
export function latestOf(...times: (number | undefined)[]): number | undefined {
  return times.reduce((latest, time) => (time !== undefined && time > (latest ?? 0) ? time : latest), undefined);
}

/** No agent is as old as this. */
const EARLIEST_USE = Date.UTC(2020, 0);

/** Whether a record's time can only come from a wrong clock, given when its session began. */
export function isMisdated(time: number | undefined, began = 0): boolean {
  return time !== undefined && time < Math.max(began, EARLIEST_USE);
}

/** A count of tokens. What is absent or absurd is none. */
export function asCount(value: unknown): number {
  const count = asNumber(value) ?? 0;
  return count > 0 && count < 1e12 ? Math.round(count) : 0;
}

/** For providers whose figure for input leaves out what was cached. */
export function asTokens(input: unknown, output: unknown, cacheRead?: unknown, cacheWrite?: unknown): Tokens {
  return {
    input: asCount(input),
    output: asCount(output),
    cacheRead: asCount(cacheRead),
    cacheWrite: asCount(cacheWrite),
  };
}

/** For providers whose figure for input includes what was cached. */
export function tokensFromTotalInput(input: unknown, output: number, cacheRead: unknown, cacheWrite?: unknown): Tokens {
  const cached = { cacheRead: asCount(cacheRead), cacheWrite: asCount(cacheWrite) };
  return { input: Math.max(0, asCount(input) - cached.cacheRead - cached.cacheWrite), output, ...cached };
}

/** Agents name their tools alike. These are matched in lower case, without underscores or a version suffix. */
const TOOL_NAMES: Readonly<Record<Activity, string>> = {
  reading: 'read readfile readmanyfiles readmediafile view viewimage notebookread ls list listdir listdirectory',
  writing:
    'write writefile create createfile edit editfile multiedit notebookedit replace strreplace strreplaceeditor searchreplace patch applypatch',
  running:
    'bash shell shellcommand localshell exec execcommand runshellcommand runterminalcmd runterminalcommand powershell writestdin',
  searching:
    'grep glob rg find finder search grepsearch filesearch globfilesearch searchfilecontent codebasesearch codesearch agentgrep',
  browsing: 'webfetch websearch googlewebsearch fetch fetchurl readwebpage searchweb download browser',
  delegating: 'task agent subagent spawnagent spawnsubagent waitagent invokeagent oracle librarian swarm',
};
const ACTIVITY_BY_NAME = new Map(
  ACTIVITIES.flatMap((activity) => TOOL_NAMES[activity].split(' ').map((name) => [name, activity])),
);

export function activityOf(toolName: string): Activity | undefined {
  return ACTIVITY_BY_NAME.get(toolName.toLowerCase().replace(/_v\d+$|_/g, ''));
}

const PATH_KEYS = [
  'file_path',
  'filePath',
  'path',
  'absolute_path',
  'notebook_path',
  'target_file',
  'relativeWorkspacePath',
];
const SUBJECT_KEYS = ['pattern', 'query', 'url', 'prompt', 'message', 'description', 'question', 'plan'];
const PATCH_KEYS = ['patchText', 'patch', 'input'];
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

const firstText = (fields: Fields, keys: readonly string[]): string | undefined =>
  asText(fields[keys.find((key) => asText(fields[key])) ?? '']);

/** A tool call, from the argument names that agents share. `input` is an object, its JSON, or a patch. */
export function toolCall(name: unknown, input: unknown, time?: number, call?: unknown): ToolCall {
  const fields = asObject(typeof input === 'string' ? parseJson(input) : input);
  const firstOf = (keys: readonly string[]): string | undefined => firstText(fields, keys);
  const toolName = asText(name) ?? 'unknown';
  const activity = activityOf(toolName);
  const path = firstOf(PATH_KEYS);
  const patch = activity === 'writing' && !path ? (firstOf(PATCH_KEYS) ?? asText(input)) : undefined;
  return {
    type: 'tool',
    time,
    call: asText(call),
    name: toolName,
    activity,
    subject: commandLine(fields.command ?? fields.cmd) ?? questionsIn(fields.questions) ?? firstOf(SUBJECT_KEYS),
    paths: path ? [path] : patch ? Array.from(patch.matchAll(PATCHED_FILE), ([, file = '']) => file) : undefined,
    edits: activity !== 'writing' ? undefined : patch ? [{ patch }] : editsIn(fields),
  };
}

const BEFORE_KEYS = ['old_string', 'oldString', 'old_str', 'oldText'];
const AFTER_KEYS = ['new_string', 'newString', 'new_str', 'newText', 'content', 'contents', 'file_text'];

/** A tool makes one replacement, or a list of them. To write a whole file is to replace nothing. */
function editsIn(input: Fields): Edit[] | undefined {
  const edits = [input, ...asObjects(input.edits)].flatMap((fields) => {
    const [before = '', after = ''] = [firstText(fields, BEFORE_KEYS), firstText(fields, AFTER_KEYS)];
    return before || after ? { before, after } : [];
  });
  return edits.length > 0 ? edits : undefined;
}

/** What a tool asks the user, one question on each line. */
function questionsIn(questions: unknown): string | undefined {
  return asText(
    asObjects(questions)
      .flatMap(({ question, prompt }) => asText(question ?? prompt) ?? [])
      .join('\n'),
  );
}

/** A command given as text or as argv, without the shell that merely runs it. */
function commandLine(command: unknown): string | undefined {
  const argv = asTexts(command);
  return asText(command) ?? (argv.length === 3 && /^-l?c$/.test(argv[1] ?? '') ? argv[2] : asText(argv.join(' ')));
}
