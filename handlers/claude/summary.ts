import { basename, dirname } from 'node:path';
import {
  asText,
  asTime,
  type Fields,
  findRecord,
  type LineFile,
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
  model?: string;
  branch?: string;
  lastUsed?: number;
  records: number;
  messages: number;
}

/** How a step of the conversation begins. Titles are records apart. */
const STEP = '{"parentUuid":';
const REPLY = /"role":"assistant"/;
/** Claude writes its titles again as a file grows, so they are never far behind the last prompt. */
const TITLE_REACH = 48 * 1024;

export function summarise(source: ClaudeSource): Summary {
  return withLines(source.path, (file) => {
    const facts: Facts = { records: 0, messages: 0 };
    readTail(file, facts);
    const firstCwd = readHead(file, facts);
    if (facts.records === 0 && file.size > 0) throw new NotUnderstood('no line is a JSON record');

    const renamed = source.hasFolder ? readOptionalObject(`${folderOf(source.path)}/custom-title.json`) : {};
    const title =
      facts.customTitle ??
      asText(renamed.customTitle) ??
      facts.aiTitle ??
      facts.summary ??
      facts.prompt ??
      facts.promptHint;
    const empty = facts.messages === 0 && title === undefined && file.size <= SUMMARY_REACH;
    return {
      cwd: facts.relocatedCwd ?? earlierRelocation(file, source.path, firstCwd) ?? firstCwd,
      title,
      model: facts.model,
      branch: facts.branch,
      lastUsed: facts.lastUsed,
      hidden: empty ? 'empty' : undefined,
    };
  });
}

function readTail(file: LineFile, facts: Facts): void {
  for (const line of file.tail()) {
    const complete = facts.prompt !== undefined && facts.model !== undefined;
    if (complete && file.size - line.offset > TITLE_REACH) return;
    const { opening } = line;
    if ((complete && opening.startsWith(STEP)) || BOILERPLATE.test(opening)) continue;
    if (facts.messages > 0 && TOOL_RESULT.test(opening)) continue;
    if (facts.model !== undefined && REPLY.test(opening)) continue;
    const record = line.record();
    if (record) note(record, facts);
  }
}

function note(record: Fields, facts: Facts): void {
  facts.records++;
  if (record.isSidechain) return;
  noteTitles(record, facts);
  if (record.type === 'relocated') facts.relocatedCwd ??= asText(record.relocatedCwd);
  const prompt = typedPrompt(record);
  if (prompt === undefined && record.type !== 'user' && record.type !== 'assistant') return;
  if (facts.messages++ === 0) facts.branch = branchOf(record);
  facts.prompt ??= prompt;
  facts.model ??= modelOf(record);
  facts.lastUsed ??= asTime(record.timestamp);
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
    // Where a huge line has put the last prompt out of reach, the first is better than none.
    facts.promptHint ??= facts.prompt ?? typedPrompt(record);
    const cwd = asText(record.cwd);
    if (cwd) return cwd;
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
