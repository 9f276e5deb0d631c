import { basename } from 'node:path';
import {
  asObject,
  asText,
  asTime,
  type Fields,
  findRecord,
  LatestTime,
  type LineFile,
  NotUnderstood,
  readOptionalObject,
  type Source,
  SUMMARY_REACH,
  type Summary,
  withLines,
} from '../../src/kit/index.ts';
import { isConversation, modelOf, typedPrompt } from './records.ts';
import { folderNameOf, projectFolderOf } from './store.ts';

/** Qwen writes a session's title again as its file grows, so that it stays within this much of the end. */
const TITLE_REACH = 64 * 1024;

const OWN_WORKTREE = /^(.+)\/\.qwen\/worktrees\/[^/]/;

export function summarise(source: Source): Summary {
  return withLines(source.path, (file) => {
    const first = findRecord(file.head(), '"cwd"', (record) => (asText(record.cwd) ? record : undefined));
    if (!first && file.size > 0) throw new NotUnderstood('no line is a record of a chat');
    const { lastCwd, ...latest } = readTail(file, asTime(first?.timestamp));
    const cwd = directoryOf(source, asText(first?.cwd), lastCwd);
    return { ...latest, cwd, lastCwd: lastCwd === cwd ? undefined : lastCwd, repo: OWN_WORKTREE.exec(cwd ?? '')?.[1] };
  });
}

/** /cd moves a session to the folder of another directory, and leaves its earlier records as they are. */
function directoryOf(source: Source, first: string | undefined, last: string | undefined): string | undefined {
  const folder = basename(projectFolderOf(source));
  const isFiledUnder = (dir: string | undefined): boolean => dir !== undefined && folderNameOf(dir) === folder;
  if (isFiledUnder(last)) return last;
  if (isFiledUnder(first)) return first;
  const current = asText(readOptionalObject(source.path.replace(/jsonl$/, 'runtime.json')).work_dir);
  return isFiledUnder(current) ? current : first;
}

function nameOf({ subtype, systemPayload }: Fields): string | undefined {
  return subtype === 'custom_title' ? asText(asObject(systemPayload).customTitle) : undefined;
}

function readTail(file: LineFile, began: number | undefined): Summary {
  const latest: Summary = {};
  const used = new LatestTime(began);
  let name: string | undefined;
  for (const line of file.tail()) {
    if (latest.title && latest.model && used.isSettled) break;
    const record = line.record() ?? {};
    latest.lastCwd ??= asText(record.cwd);
    name ??= nameOf(record);
    if (!isConversation(record)) continue;
    if (!used.time) latest.branch = asText(record.gitBranch);
    used.note(asTime(record.timestamp));
    latest.title ??= typedPrompt(record);
    latest.model ??= modelOf(record);
  }
  const title = name ?? findRecord(file.tail(TITLE_REACH), '"custom_title"', nameOf) ?? latest.title;
  const isEmpty = !title && !used.time && file.size <= SUMMARY_REACH;
  return { ...latest, lastUsed: used.time, title, hidden: isEmpty ? 'empty' : undefined };
}
