import {
  asText,
  asTime,
  type Fields,
  findRecord,
  LatestTime,
  type LineFile,
  NotUnderstood,
  type Source,
  SUMMARY_REACH,
  type Summary,
  withLines,
} from '../../src/kit/index.ts';
import { headerOf, messageOf, roleOf, typedPrompt } from './records.ts';

export function summarise({ path }: Source): Summary {
  return withLines(path, (file) => {
    if (file.size === 0) return { hidden: 'empty' };
    const header = headerOf(file);
    if (!header) throw new NotUnderstood('it does not begin with a session header');
    const latest = readTail(file, asTime(header.timestamp));
    return { ...latest, cwd: asText(header.cwd), title: nameOf(file) ?? latest.title };
  });
}

function readTail(file: LineFile, began: number | undefined): Summary {
  const latest: Summary = {};
  const used = new LatestTime(began);
  for (const line of file.tail()) {
    if (latest.title && latest.model && used.isSettled) break;
    const role = roleOf(line);
    if (used.isSettled && role && role !== 'user' && (role !== 'assistant' || latest.model)) continue;
    const record = line.record();
    const message = messageOf(record);
    if (message.role) used.note(asTime(record?.timestamp));
    latest.title ??= typedPrompt(message);
    latest.model ??= asText(record?.type === 'model_change' ? record.modelId : message.model);
  }
  return { ...latest, lastUsed: used.time };
}

/** The last name in the file counts, and an empty one clears it. It is written once, so it may be near the head. */
function nameOf(file: LineFile): string | undefined {
  const infoOf = (record?: Fields): Fields | undefined => (record?.type === 'session_info' ? record : undefined);
  let info = findRecord(file.tail(), '"session_info"', infoOf);
  if (!info && file.size > SUMMARY_REACH) {
    for (const line of file.head()) if (line.includes('"session_info"')) info = infoOf(line.record()) ?? info;
  }
  return asText(info?.name);
}
