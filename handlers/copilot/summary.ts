import {
  asObject,
  asText,
  asTime,
  findRecord,
  NotUnderstood,
  type Source,
  type Summary,
  withLines,
} from '../../src/kit/index.ts';
import { isDelegated, typedPrompt, typeOf } from './records.ts';
import { workspacePath } from './store.ts';
import { readWorkspace } from './workspace.ts';

const CONVERSATION = /^(user\.message|assistant\.message|tool\.execution_)/;

export function summarise({ path }: Source): Summary {
  const { cwd, branch, name } = readWorkspace(workspacePath(path));
  return withLines(path, (file) => {
    const summary: Summary = { title: name };
    for (const line of file.tail()) {
      const record = CONVERSATION.test(typeOf(line) ?? '') ? line.record() : undefined;
      summary.lastUsed ??= asTime(record?.timestamp);
      if (!record || isDelegated(record)) continue;
      summary.model ??= asText(asObject(record.data).model);
      summary.title ??= typedPrompt(record);
      if (summary.model && summary.title) break;
    }

    const start = findRecord(file.head(), '"session.start"', ({ data }) => asObject(data));
    if (!start && !summary.lastUsed && file.size > 0) throw new NotUnderstood('not a Copilot transcript');
    const context = asObject(start?.context);
    return {
      ...summary,
      cwd: cwd ?? asText(context.cwd),
      branch: branch ?? asText(context.branch),
      model: summary.model ?? asText(start?.selectedModel),
      hidden: summary.lastUsed || summary.title ? undefined : 'empty',
    };
  });
}
