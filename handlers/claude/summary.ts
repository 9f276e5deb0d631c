// Summarises a transcript from its two ends. A listing does this for thousands, so most lines are passed over unparsed.

import { statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import * as kit from '../../src/kit/index.ts';
import {
  asText,
  asTime,
  type Fields,
  isObject,
  type Line,
  type LineFile,
  type Origin,
  type Summary,
  type TurnEnd,
} from '../../src/kit/index.ts';
import { BOILERPLATE, originOf, TOOL_RESULT, turnEndOf } from './events.ts';
import { typedPrompt, typedText } from './prompts.ts';
import { type ClaudeSource, folderOf, isFlatSubagent } from './store.ts';
import { branchOf, contextOf, modelOf } from './usage.ts';

/** What has been read so far. Each field keeps its latest value. */
interface Findings {
  customTitle?: string;
  aiTitle?: string;
  /** The records that sum up a conversation, which may be another. */
  summaries?: Fields[];
  prompt?: string;
  promptHint?: string;
  relocatedCwd?: string;
  lastCwd?: string;
  worktree?: Fields;
  model?: string;
  branch?: string;
  origin?: Origin;
  /** Null after a compaction. */
  context?: number | null;
  hasLongWindow?: boolean;
  lastUsed?: number;
  /** Null while the turn is open. */
  lastTurn?: TurnEnd | null;
  turnEnded?: number;
  /** The first record that has a directory. */
  first?: Fields;
  records: number;
  messages: number;
}

/** No fork is made this soon after a first prompt. */
const FIRST_WRITE_DELAY = kit.SECOND / 2;
/** How a step of the conversation begins. Titles are records apart. */
const STEP = '{"parentUuid":';
const REPLY = /"role":"assistant"/;
const MESSAGE = /"role": ?"(user|assistant)"/;
const TIMESTAMP = '"timestamp":"';
/** A longer line is not read for its time alone. Its neighbours have nearly the same. */
const LONGEST_DATED = 64 * 1024;
/** Claude writes its titles again as a file grows, so they are never far behind the last prompt. */
const TITLE_REACH = 48 * 1024;

const [USUAL_WINDOW, LONG_WINDOW] = [200_000, 1_000_000];
const MOST_SUMMARIES = 32;

export function summarise(source: ClaudeSource): Summary {
  if (isFlatSubagent(source.id)) return summariseSubagent(source);
  return kit.withLines(source.path, (file) => {
    const found: Findings = { records: 0, messages: 0 };
    readTail(file, found);
    readHead(file, found);
    if (found.records === 0 && file.size > 0) throw new kit.NotUnderstood('no line is a JSON record');
    if (found.messages === 0 && found.first?.isSidechain) return summariseSubagent(source);

    const [firstCwd, began] = [asText(found.first?.cwd), asTime(found.first?.timestamp)];
    if (kit.isMisdated(found.lastUsed, began)) readAllTimes(file, found);

    const renamed = source.hasFolder ? kit.readOptionalObject(`${folderOf(source.path)}/custom-title.json`) : {};
    const title =
      found.customTitle ??
      asText(renamed.customTitle) ??
      found.aiTitle ??
      ownSummary(file, found) ??
      found.prompt ??
      found.promptHint;
    const empty = found.messages === 0 && title === undefined && file.size <= kit.SUMMARY_REACH;
    const cwd = found.relocatedCwd ?? earlierRelocation(file, source.path, firstCwd) ?? firstCwd;
    return {
      cwd,
      lastCwd: found.lastCwd === cwd ? undefined : found.lastCwd,
      repo: repoOf(found.worktree, cwd),
      title,
      model: found.model,
      branch: found.branch,
      origin: found.origin === 'background' ? found.origin : (originOf(found.first ?? {}) ?? found.origin),
      contextTokens: found.context ?? undefined,
      contextWindow: found.hasLongWindow ? LONG_WINDOW : undefined,
      lastUsed: found.lastUsed,
      lastTurn: found.lastTurn ?? undefined,
      turnEnded: found.lastTurn && found.turnEnded !== found.lastUsed ? found.turnEnded : undefined,
      forkedFrom: mayBeCopy(source, began)
        ? kit.lastCopiedFrom(file, (line) => ownerOfReply(line, source.id))
        : undefined,
      hidden: empty ? 'empty' : undefined,
    };
  });
}

/** A file with a sub-agent's work alone belongs to the session that it names. With no such session, it is no row. */
function summariseSubagent({ id, path }: ClaudeSource): Summary {
  const first = kit.withLines(path, (file) => kit.findRecord(file.head(), '"cwd"', (record) => record)) ?? {};
  const [cwd, parent] = [asText(first.cwd), asText(first.sessionId)];
  if (parent && parent !== id) return { cwd, parent };
  return { cwd, title: `Sub-agent: ${typedPrompt(first) ?? basename(path)}`, hidden: 'archived' };
}

/** Up to 2.0, Claude wrote its summaries of other conversations into whichever was open. Each names its last message. */
function ownSummary(file: LineFile, { summaries }: Findings): string | undefined {
  if (!summaries) return undefined;
  const leaves = kit.asTexts(summaries.map(({ leafUuid }) => leafUuid));
  const summaryOf = (leaf: unknown): string | undefined =>
    asText(summaries.find(({ leafUuid }) => leafUuid === leaf)?.summary);
  for (const line of leaves.length > 0 ? file.tail() : []) {
    const { uuid, isSidechain } = (leaves.some((leaf) => line.includes(leaf)) && line.record()) || {};
    if (uuid && !isSidechain && summaryOf(uuid)) return summaryOf(uuid);
  }
  return summaryOf(undefined);
}

/** A fork's file is younger than its first record. Any other is spared the search for its first reply. */
function mayBeCopy({ path }: ClaudeSource, began = 0): boolean {
  const born = statSync(path).birthtimeMs;
  return born === 0 || born - began > FIRST_WRITE_DELAY;
}

/** A reply that a fork has copied names the session that asked for it. /branch names the one that it was copied from. */
function ownerOfReply(line: Line, session: string): string | null | undefined {
  const { opening } = line;
  if (BOILERPLATE.test(opening) || TOOL_RESULT.test(opening)) return undefined;
  // Older versions put the message late in its line.
  if (!line.includes('"role":"assistant"') || line.includes('"model":"<synthetic>"')) return undefined;
  if (!line.includes('"requestSessionId"') && !line.includes('"forkedFrom"')) return null;
  const { forkedFrom, requestSessionId } = line.record() ?? {};
  const owner = asText(kit.asObject(forkedFrom).sessionId) ?? asText(requestSessionId) ?? session;
  return owner === session ? null : owner;
}

/** The time of a transcript's latest record. Its mtime says less, since a restore or a copy renews that. */
export function lastRecordTime(source: ClaudeSource): number | undefined {
  try {
    return summarise(source).lastUsed;
  } catch {
    return undefined;
  }
}

/** Reads into the turn before the last one too, in case the clock was set back between the two. */
function readTail(file: LineFile, found: Findings): void {
  let isInEarlierTurn = false;
  for (const line of file.tail()) {
    const complete = found.prompt !== undefined && found.model !== undefined;
    if (complete && isInEarlierTurn && file.size - line.offset > TITLE_REACH) return;
    const { opening } = line;
    if (BOILERPLATE.test(opening)) continue;
    isInEarlierTurn ||= found.prompt !== undefined && MESSAGE.test(opening);
    const hasOnlyTime =
      (complete && opening.startsWith(STEP)) ||
      (found.messages > 0 && TOOL_RESULT.test(opening)) ||
      (found.model !== undefined && found.context !== undefined && REPLY.test(opening));
    if (hasOnlyTime) {
      noteTime(line, found);
      continue;
    }
    const record = line.record();
    if (record) noteRecord(record, found);
  }
}

function noteRecord(record: Fields, found: Findings): void {
  found.records++;
  if (record.isSidechain) return;
  noteTitles(record, found);
  noteWorktree(record, found);
  if (record.type === 'relocated') found.relocatedCwd ??= asText(record.relocatedCwd);
  found.lastCwd ??= found.relocatedCwd ?? asText(record.cwd);
  if (found.context === undefined) noteContext(record, found);
  if (!isMessage(record)) return;
  if (found.messages++ === 0) found.branch = branchOf(record);
  found.origin ??= originOf(record);
  found.prompt ??= typedPrompt(record);
  found.model ??= modelOf(record);
  if (found.lastTurn === undefined) [found.lastTurn, found.turnEnded] = [turnEndOf(record), asTime(record.timestamp)];
  found.lastUsed = kit.latestOf(found.lastUsed, asTime(record.timestamp));
}

/** From a compaction to the next reply, Claude itself gives no size. Older versions do not record the window. */
function noteContext(record: Fields, found: Findings): void {
  if (record.subtype === 'compact_boundary') found.context = null;
  const model = modelOf(record);
  const size = model ? contextOf(record) : 0;
  if (size === 0) return;
  found.context = size;
  found.hasLongWindow =
    /\[1m\]/i.test(asText(record.requestedModel) ?? model ?? '') || (size > USUAL_WINDOW && model?.includes('claude'));
}

function isMessage(record: Fields): boolean {
  return record.type === 'user' || record.type === 'assistant' || typedPrompt(record) !== undefined;
}

/** Takes only the time from a line, which is parsed only if it seems to be the latest so far. */
function noteTime(line: Line, found: Findings): void {
  if (line.end - line.offset > LONGEST_DATED) return;
  const content = line.content();
  const at = content.lastIndexOf(TIMESTAMP) + TIMESTAMP.length;
  if (Date.parse(content.toString('latin1', at, content.indexOf('"', at))) <= (found.lastUsed ?? 0)) return;
  const record = line.record();
  if (record && !record.isSidechain && isMessage(record))
    found.lastUsed = kit.latestOf(found.lastUsed, asTime(record.timestamp));
}

/** The clock was wrong for all of the tail, so the latest record may be anywhere. */
function readAllTimes(file: LineFile, found: Findings): void {
  for (const line of file.tail(Infinity)) if (!BOILERPLATE.test(line.opening)) noteTime(line, found);
}

/** Leaving a worktree writes this record with nothing in it. */
function noteWorktree({ type, worktreeSession }: Fields, found: Findings): void {
  if (type === 'worktree-state' && isObject(worktreeSession)) found.worktree ??= worktreeSession;
}

/** Claude keeps its own worktrees in the main checkout. Of any other it records only where it was entered from. */
function repoOf({ worktreePath, originalCwd }: Fields = {}, cwd: string | undefined): string | undefined {
  const worktree = asText(worktreePath);
  // The record says nothing of a session that has since been moved elsewhere.
  if (!worktree || !cwd || !kit.isWithin(cwd, worktree)) return undefined;
  const from = asText(originalCwd);
  return /^(.+?)\/\.claude\/worktrees\//.exec(worktree)?.[1] ?? (from === worktree ? undefined : from);
}

function noteTitles(record: Fields, found: Findings): void {
  if (record.type === 'custom-title') found.customTitle ??= asText(record.customTitle);
  else if (record.type === 'ai-title') found.aiTitle ??= asText(record.aiTitle);
  else if (record.type === 'summary') found.summaries = [...(found.summaries ?? []), record].slice(0, MOST_SUMMARIES);
  // Cut short, and stale in a fork: good only when the real prompt is out of reach.
  else if (record.type === 'last-prompt') found.promptHint ??= typedText(record.lastPrompt);
}

/** The first cwd is where the session was launched. Later ones follow its shell. */
function readHead(file: LineFile, found: Findings): void {
  for (const line of file.head()) {
    const record = line.record();
    if (!record) continue;
    found.records++;
    noteTitles(record, found);
    noteWorktree(record, found);
    // Where a huge line has put the last prompt out of reach, the first is better than none.
    if (!record.isSidechain) found.promptHint ??= found.prompt ?? typedPrompt(record);
    if (!asText(record.cwd)) continue;
    found.first = record;
    return;
  }
}

/**
 * /cd moves the transcript to the new directory's folder, so only a file outside its first cwd's folder needs a
 * search. That one goes to any depth: with the wrong cwd, a session could be taken for an orphan.
 */
function earlierRelocation(file: LineFile, path: string, firstCwd: string | undefined): string | undefined {
  const folderName = firstCwd?.replace(/[^a-zA-Z0-9]/g, '-').slice(0, 200);
  if (folderName === basename(dirname(path)).slice(0, 200)) return undefined;
  return kit.findRecord(file.tail(Infinity), '"relocatedCwd"', (record) => asText(record.relocatedCwd));
}
