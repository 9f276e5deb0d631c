import { asText, asTime, latestOf, parseObject, type Summary } from '../../src/kit/index.ts';
import { type OpencodeSource, sessionRow } from './database.ts';
import { latestDated, latestMessages, modelOf, typedPrompt } from './messages.ts';

/** The session's row gives the rest, at discovery. */
export function summarise(source: OpencodeSource): Summary {
  const summary: Summary = { lastUsed: latestDated(source)?.time };
  for (const message of latestMessages(source)) {
    summary.lastUsed = latestOf(summary.lastUsed, message.time);
    summary.model ??= modelOf(message);
    if (!source.known?.title) summary.title ??= typedPrompt(source, message);
    if (summary.model && (summary.title ?? source.known?.title)) break;
  }
  summary.model ??= asText(parseObject(sessionRow(source).model).id);
  summary.lastUsed ??= latestOf(source.modified, asTime(sessionRow(source).time_created));
  return summary;
}
