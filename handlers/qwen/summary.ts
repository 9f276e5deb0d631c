import {
  asObject,
  asText,
  asTime,
  type Fields,
  findRecord,
  type LineFile,
  NotUnderstood,
  type Source,
  SUMMARY_REACH,
  type Summary,
  withLines,
} from '../../src/kit/index.ts';
import { isConversation, modelOf, typedPrompt } from './records.ts';

/** Qwen writes a session's title again as its file grows, so that it stays within this much of the end. */
const TITLE_REACH = 64 * 1024;

export function summarise({ path }: Source): Summary {
  return withLines(path, (file) => {
    const cwd = findRecord(file.head(), '"cwd"', (record) => asText(record.cwd));
    if (!cwd && file.size > 0) throw new NotUnderstood('no line is a record of a chat');
    return { ...readTail(file), cwd };
  });
}

function nameOf({ subtype, systemPayload }: Fields): string | undefined {
  return subtype === 'custom_title' ? asText(asObject(systemPayload).customTitle) : undefined;
}

function readTail(file: LineFile): Summary {
  const latest: Summary = {};
  let name: string | undefined;
  for (const line of file.tail()) {
    if (latest.title && latest.model) break;
    const record = line.record() ?? {};
    name ??= nameOf(record);
    if (!isConversation(record)) continue;
    if (!latest.lastUsed) latest.branch = asText(record.gitBranch);
    latest.lastUsed ??= asTime(record.timestamp);
    latest.title ??= typedPrompt(record);
    latest.model ??= modelOf(record);
  }
  const title = name ?? findRecord(file.tail(TITLE_REACH), '"custom_title"', nameOf) ?? latest.title;
  const isEmpty = !title && !latest.lastUsed && file.size <= SUMMARY_REACH;
  return { ...latest, title, hidden: isEmpty ? 'empty' : undefined };
}
