import {
  asObject,
  asText,
  asTime,
  findRecord,
  LatestTime,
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
    const first = findRecord(file.head(), '"session.start"', (record) => record);
    const used = new LatestTime(asTime(first?.timestamp));
    const summary: Summary = { title: name };
    let lastCwd: string | undefined;
    for (const line of file.tail()) {
      const type = typeOf(line) ?? '';
      if (type === 'session.context_changed') lastCwd ??= asText(asObject(line.record()?.data).cwd);
      if (type === 'session.resume') lastCwd ??= asText(asObject(asObject(line.record()?.data).context).cwd);
      const record = CONVERSATION.test(type) ? line.record() : undefined;
      used.note(asTime(record?.timestamp));
      if (!record || isDelegated(record)) continue;
      summary.model ??= asText(asObject(record.data).model);
      summary.title ??= typedPrompt(record);
      if (summary.model && summary.title && used.isSettled) break;
    }

    if (!first && !used.time && file.size > 0) throw new NotUnderstood('not a Copilot transcript');
    const start = asObject(first?.data);
    const context = asObject(start.context);
    const directory = cwd ?? asText(context.cwd);
    return {
      ...summary,
      lastUsed: used.time,
      cwd: directory,
      lastCwd: lastCwd === directory ? undefined : lastCwd,
      branch: branch ?? asText(context.branch),
      model: summary.model ?? asText(start.selectedModel),
      hidden: used.time || summary.title ? undefined : 'empty',
    };
  });
}
