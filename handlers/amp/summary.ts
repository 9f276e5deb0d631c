import { fileURLToPath } from 'node:url';
import { asObject, asObjects, asText, type Fields, latestOf, type Summary } from '../../src/kit/index.ts';
import { lastActivity, lastEntry } from './log.ts';
import type { AmpSource } from './store.ts';
import { environmentOf, readThread, timeOf, typedPrompt } from './thread.ts';

export function summarise({ files, log }: AmpSource): Summary {
  const thread = readThread(files);
  const logged = log && lastActivity(log.path);
  if (!thread) return { lastUsed: logged };

  const messages = asObjects(thread.messages);
  const [tree] = asObjects(environmentOf(thread).trees);
  return {
    cwd: directoryOf(tree),
    title: asText(thread.title) ?? messages.map(typedPrompt).findLast(Boolean),
    model: messages.map(({ usage }) => asText(asObject(usage).model)).findLast(Boolean),
    branch: asText(asObject(tree?.repository).ref)?.match(/^refs\/heads\/(.+)/)?.[1],
    lastUsed: messages.map(timeOf).reduce((a, b) => latestOf(a, b), logged),
    parent: asText(thread.mainThreadID),
    // A thread may have gone on since it was exported.
    hidden: messages.length === 0 && !(log && lastEntry(log.path, 'onMessageAdded')) ? 'empty' : undefined,
  };
}

function directoryOf(tree: Fields = {}): string | undefined {
  try {
    return fileURLToPath(asText(tree.uri) ?? '');
  } catch {
    return undefined;
  }
}
