// Reads Letta's messages. They are pi's records in one straight line, and Letta adds its own notes to each prompt.
import type { Fields, LineFile } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asObjects, asText } from '../../src/kit/index.ts';
import { decoderFor, headerOf, messageOf, timeOf } from '../pi/decoder.ts';
import { contextIn } from '../pi/summary.ts';

const NOTE = /<(system-reminder|system-alert|task-notification|user-prompt-submit-hook)>[\s\S]*?<\/\1>/g;
/** A skill's text, or a command's output. */
const WRAPPED = /^<(\w+[-_][\w-]+)[ >][\s\S]*<\/\w+[-_][\w-]+>$/;

function textsIn(record: Fields): string[] {
  const { role, content, metadata } = messageOf(record);
  if (role !== 'user' || asObject(metadata).compaction) return [];
  return kit.asTexts([content, ...asObjects(content).map(({ text }) => text)]);
}

function typedPrompt(record: Fields): string | undefined {
  const texts = textsIn(record).map((text) => text.replace(NOTE, '').trim());
  // A long paste keeps the terminal's line ends.
  return asText(
    texts
      .filter((text) => text && !WRAPPED.test(text))
      .join('\n')
      .replace(/\r\n?/g, '\n'),
  );
}

/** What a pattern's group finds in the notes of a prompt. Typed text comes after them, and cannot pass for one. */
export function noted(record: Fields, pattern: RegExp): RegExpExecArray | undefined {
  const notes = textsIn(entryOf(record)).filter((text) => text.startsWith('<system-reminder>'));
  return pattern.exec(notes.flatMap((text) => text.match(NOTE) ?? []).join('\n')) ?? undefined;
}

/** A fork's copies get new ids, and keep their times. Some servers number their responses from 1. */
function requestOf(record: Fields, time: number | undefined): string {
  const { responseId, timestamp } = messageOf(record);
  return `${asText(responseId)} ${kit.asTime(timestamp) ?? time}`;
}

const entries = decoderFor({ typedPrompt, requestOf });

/** Format 1 has bare messages. Two processes can write one file, and Letta then reads on without regard to parents. */
function entryOf(record: Fields): Fields {
  if (record.type || !record.role) return { ...record, parentId: undefined };
  return { type: 'message', timestamp: asObject(record.metadata).created_at ?? record.timestamp, message: record };
}

/** Letta appends a message again when it changes, which it does only to recent ones. */
const RECENT = 32;

export const decoder: kit.Decoder = {
  kinds: (record) => entries.kinds?.(entryOf(record)) ?? [],
  timeOf: (record) => timeOf(entryOf(record)),
  decode: (record, time) => entries.decode(entryOf(record), time),
  turnEnd: (record) => entries.turnEnd?.(entryOf(record)),
  isConversation: (record) => Boolean(messageOf(entryOf(record)).role),
  progress: (record, notes) => entries.progress?.(entryOf(record), notes),
  about: (record) => entries.about?.(entryOf(record)) ?? {},
  follow(transcript, reading) {
    const follow = entries.follow?.(transcript, reading);
    const { state } = reading;
    return (decoded) => {
      const record = entryOf(decoded.record);
      // Nothing marks a fork, but its copies are older than it is.
      if (record.type === 'session') state.forked = decoded.time;
      const { id, timestamp } = messageOf(record);
      const [key, recent] = [`${id} ${timestamp}`, kit.asTexts(state.recent)];
      const isRepeat = id !== undefined && recent.includes(key);
      if (!isRepeat) state.recent = [...recent.slice(-RECENT), key];
      return follow?.({ ...decoded, record, events: isRepeat ? [] : decoded.events }) ?? [];
    };
  },
};

const BRANCH = /\*\*Git repository\*\*: Yes \(branch: (.+)\)/;
const DIRECTORY = /\*\*Current working directory\*\*: (\/.*)/;
const OWN_ID = /\*\*Agent ID .*: (\S+)\n- \*\*Conversation ID .*: (\S+)/;
const SENDER = /This message is from agent (\S+), conversation (\S+?)\.\n/;

/** Every agent has a conversation that is called `default`. */
export const idOf = (conversation: string, agent: unknown): string =>
  conversation === 'default' ? `default@${agent}` : conversation;

const idIn = ([, agent, conversation]: readonly string[] = []): string | undefined =>
  conversation && idOf(conversation, agent);

export function summarise(file: LineFile, isSubagent: boolean): kit.Summary {
  const header = headerOf(file);
  const began = timeOf(header);
  const last = (needle: string, pattern: RegExp): RegExpExecArray | undefined =>
    kit.findRecord(file.tail(), needle, (record) => noted(record, pattern));
  const first = kit.findRecord(file.head(), '"role"', (record) => record) ?? {};
  const summary = kit.summariseTail(file, decoder, began);
  const isFork = (decoder.timeOf(first) ?? Infinity) < (began ?? 0);
  const parent = isSubagent ? idIn(last('This message is from', SENDER)) : undefined;
  return {
    ...summary,
    cwd: asText(header?.cwd) ?? noted(first, DIRECTORY)?.[1],
    branch: (last('Git repository', BRANCH) ?? noted(first, BRANCH))?.[1],
    contextTokens: contextIn(file),
    forkedFrom: isFork && !isSubagent ? idIn(noted(first, OWN_ID)) : undefined,
    // The terminal interface leaves a mark as a turn ends, which overrides this.
    origin: summary.lastTurn === 'done' ? 'headless' : undefined,
    parent,
    hidden: isSubagent && !parent ? 'archived' : summary.hidden,
  };
}
