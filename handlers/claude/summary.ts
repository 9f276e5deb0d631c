import { basename, dirname } from 'node:path';
import type { Line } from '../../src/kit/index.ts';
import {
  asText,
  asTime,
  type Fields,
  findRecord,
  isMisdated,
  isObject,
  isWithin,
  type LineFile,
  latestOf,
  NotUnderstood,
  readOptionalObject,
  SUMMARY_REACH,
  type Summary,
  withLines,
} from '../../src/kit/index.ts';
import { BOILERPLATE, branchOf, modelOf, TOOL_RESULT, typedPrompt } from './records.ts';
import { type ClaudeSource, folderOf } from './store.ts';

/** The last of each fact, gathered from the end of a transcript. */
interface Facts {
  customTitle?: string;
  aiTitle?: string;
  summary?: string;
  prompt?: string;
  promptHint?: string;
  relocatedCwd?: string;
  lastCwd?: string;
  worktree?: Fields;
  model?: string;
  branch?: string;
  lastUsed?: number;
  /** The time of the first record that has a directory. */
  began?: number;
  records: number;
  messages: number;
}

/** How a step of the conversation begins. Titles are records apart. */
const STEP = '{"parentUuid":';
const REPLY = /"role":"assistant"/;
const MESSAGE = /"role": ?"(user|assistant)"/;
const TIMESTAMP = '"timestamp":"';
/** A longer line is not read for its time alone. Its neighbours have nearly the same. */
const LONGEST_DATED = 64 * 1024;
/** Claude writes its titles again as a file grows, so they are never far behind the last prompt. */
const TITLE_REACH = 48 * 1024;

export function summarise(source: ClaudeSource): Summary {
  return withLines(source.path, (file) => {
    const facts: Facts = { records: 0, messages: 0 };
    readTail(file, facts);
    const firstCwd = readHead(file, facts);
    if (facts.records === 0 && file.size > 0) throw new NotUnderstood('no line is a JSON record');

    if (isMisdated(facts.lastUsed, facts.began)) readAllTimes(file, facts);

    const renamed = source.hasFolder ? readOptionalObject(`${folderOf(source.path)}/custom-title.json`) : {};
    const title =
      facts.customTitle ??
      asText(renamed.customTitle) ??
      facts.aiTitle ??
      facts.summary ??
      facts.prompt ??
      facts.promptHint;
    const empty = facts.messages === 0 && title === undefined && file.size <= SUMMARY_REACH;
    const cwd = facts.relocatedCwd ?? earlierRelocation(file, source.path, firstCwd) ?? firstCwd;
    return {
      cwd,
      lastCwd: facts.lastCwd === cwd ? undefined : facts.lastCwd,
      repo: repoOf(facts.worktree, cwd),
      title,
      model: facts.model,
      branch: facts.branch,
      lastUsed: facts.lastUsed,
      hidden: empty ? 'empty' : undefined,
    };
  });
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
function readTail(file: LineFile, facts: Facts): void {
  let isInEarlierTurn = false;
  for (const line of file.tail()) {
    const complete = facts.prompt !== undefined && facts.model !== undefined;
    if (complete && isInEarlierTurn && file.size - line.offset > TITLE_REACH) return;
    const { opening } = line;
    if (BOILERPLATE.test(opening)) continue;
    isInEarlierTurn ||= facts.prompt !== undefined && MESSAGE.test(opening);
    const hasOnlyTime =
      (complete && opening.startsWith(STEP)) ||
      (facts.messages > 0 && TOOL_RESULT.test(opening)) ||
      (facts.model !== undefined && REPLY.test(opening));
    if (hasOnlyTime) {
      noteTime(line, facts);
      continue;
    }
    const record = line.record();
    if (record) note(record, facts);
  }
}

function note(record: Fields, facts: Facts): void {
  facts.records++;
  if (record.isSidechain) return;
  noteTitles(record, facts);
  noteWorktree(record, facts);
  if (record.type === 'relocated') facts.relocatedCwd ??= asText(record.relocatedCwd);
  facts.lastCwd ??= facts.relocatedCwd ?? asText(record.cwd);
  if (!isMessage(record)) return;
  if (facts.messages++ === 0) facts.branch = branchOf(record);
  facts.prompt ??= typedPrompt(record);
  facts.model ??= modelOf(record);
  facts.lastUsed = latestOf(facts.lastUsed, asTime(record.timestamp));
}

function isMessage(record: Fields): boolean {
  return record.type === 'user' || record.type === 'assistant' || typedPrompt(record) !== undefined;
}

/** Takes only the time from a line, which is parsed only if it seems to be the latest so far. */
function noteTime(line: Line, facts: Facts): void {
  if (line.end - line.offset > LONGEST_DATED) return;
  const content = line.content();
  const at = content.lastIndexOf(TIMESTAMP) + TIMESTAMP.length;
  if (Date.parse(content.toString('latin1', at, content.indexOf('"', at))) <= (facts.lastUsed ?? 0)) return;
  const record = line.record();
  if (record && !record.isSidechain && isMessage(record))
    facts.lastUsed = latestOf(facts.lastUsed, asTime(record.timestamp));
}

/** The clock was wrong for all of the tail, so the latest record may be anywhere. */
function readAllTimes(file: LineFile, facts: Facts): void {
  for (const line of file.tail(Infinity)) if (!BOILERPLATE.test(line.opening)) noteTime(line, facts);
}

/** Leaving a worktree writes this record with nothing in it. */
function noteWorktree({ type, worktreeSession }: Fields, facts: Facts): void {
  if (type === 'worktree-state' && isObject(worktreeSession)) facts.worktree ??= worktreeSession;
}

/** Claude keeps its own worktrees in the main checkout. Of any other it records only where it was entered from. */
function repoOf({ worktreePath, originalCwd }: Fields = {}, cwd: string | undefined): string | undefined {
  const worktree = asText(worktreePath);
  // The record says nothing of a session that has since been moved elsewhere.
  if (!worktree || !cwd || !isWithin(cwd, worktree)) return undefined;
  const from = asText(originalCwd);
  return /^(.+?)\/\.claude\/worktrees\//.exec(worktree)?.[1] ?? (from === worktree ? undefined : from);
}

function noteTitles(record: Fields, facts: Facts): void {
  if (record.type === 'custom-title') facts.customTitle ??= asText(record.customTitle);
  else if (record.type === 'ai-title') facts.aiTitle ??= asText(record.aiTitle);
  else if (record.type === 'summary') facts.summary ??= asText(record.summary);
  // Cut short, and stale in a fork: good only when the real prompt is out of reach.
  else if (record.type === 'last-prompt') facts.promptHint ??= asText(record.lastPrompt);
}

/** The first cwd is where the session was launched. Later ones follow its shell. */
function readHead(file: LineFile, facts: Facts): string | undefined {
  for (const line of file.head()) {
    const record = line.record();
    if (!record) continue;
    facts.records++;
    noteTitles(record, facts);
    noteWorktree(record, facts);
    // Where a huge line has put the last prompt out of reach, the first is better than none.
    facts.promptHint ??= facts.prompt ?? typedPrompt(record);
    const cwd = asText(record.cwd);
    if (!cwd) continue;
    facts.began = asTime(record.timestamp);
    return cwd;
  }
  return undefined;
}

/**
 * /cd moves the transcript to the new directory's folder, so only a file outside its first cwd's folder needs a
 * search. That one goes to any depth: with the wrong cwd, a session could be taken for an orphan.
 */
function earlierRelocation(file: LineFile, path: string, firstCwd: string | undefined): string | undefined {
  const folderName = firstCwd?.replace(/[^a-zA-Z0-9]/g, '-').slice(0, 200);
  if (folderName === basename(dirname(path)).slice(0, 200)) return undefined;
  return findRecord(file.tail(Infinity), '"relocatedCwd"', (record) => asText(record.relocatedCwd));
}
