// A chat of the editor: a "composer", and a row for each of its "bubbles".
import {
  asCount,
  asList,
  asObject,
  asObjects,
  asText,
  asTime,
  countTokens,
  type Event,
  type Fields,
  isMisdated,
  latestOf,
  message,
  noTokens,
  parseObject,
  type Store,
  type Summary,
  toolCall,
} from '../../src/kit/index.ts';
import { type EditorSource, placementOf, readValue } from './editor-index.ts';
import { localPath } from './messages.ts';

const USER = 1;

const readComposer = (path: string, id: string): Fields => readValue(path, 'cursorDiskKV', `composerData:${id}`);

/** A row that the composer does not list is a turn that was edited away. The oldest chats have their bubbles inline. */
function headersOf({ fullConversationHeadersOnly, conversation }: Fields): Fields[] {
  return asObjects(fullConversationHeadersOnly ?? conversation);
}

function readBubble(path: string, id: string, header: Fields): Fields {
  return { ...header, ...readValue(path, 'cursorDiskKV', `bubbleId:${id}:${header.bubbleId}`) };
}

/** Under Auto, the model is not recorded. */
function modelOf({ modelConfig }: Fields): string | undefined {
  const { modelName } = asObject(modelConfig);
  return modelName === 'default' ? undefined : asText(modelName);
}

export function editorSummary(source: EditorSource, store: Store): Summary {
  const { id, path } = source;
  const composer = readComposer(path, id);
  const headers = headersOf(composer);
  if (headers.length === 0) return { hidden: 'empty', lastUsed: asTime(composer.createdAt) };

  const prompt = readBubble(path, id, headers.findLast(({ type }) => type === USER) ?? {});
  const { cwd, isArchived } = placementOf(source, store);
  const { scheme = 'file', fsPath } = asObject(asObject(composer.workspaceIdentifier).uri);
  return {
    cwd: scheme === 'file' ? (asText(fsPath) ?? cwd ?? localPath(asList(prompt.workspaceUris)[0])) : undefined,
    // The composer's own `text` is the draft that has not been sent.
    title: asText(composer.name) ?? asText(prompt.text),
    model: modelOf(composer),
    lastUsed: lastUsedOf(source, composer, prompt),
    parent: asText(asObject(composer.subagentInfo).parentComposerId),
    hidden: isArchived ? 'archived' : undefined,
  };
}

/** A wrong clock replaces the composer's own time. The bubbles keep theirs. */
function lastUsedOf({ id, path }: EditorSource, composer: Fields, prompt: Fields): number | undefined {
  const updated = asTime(composer.lastUpdatedAt);
  const floor = latestOf(asTime(composer.createdAt), asTime(prompt.createdAt));
  if (!isMisdated(updated, floor)) return updated ?? floor;
  return headersOf(composer).reduce(
    (latest, header) => latestOf(latest, asTime(readBubble(path, id, header).createdAt)),
    latestOf(updated, floor),
  );
}

export function* editorEvents(path: string, id: string): Generator<Event> {
  const composer = readComposer(path, id);
  yield { type: 'facts', facts: { began: asTime(composer.createdAt), origin: 'editor' } };
  for (const header of headersOf(composer)) {
    const bubble = readBubble(path, id, header);
    const time = asTime(bubble.createdAt);
    yield* message(bubble.type === USER ? 'prompt' : 'reply', time, asText(bubble.text));
    yield* toolEvents(asObject(bubble.toolFormerData), time);
    // Current builds write zeros, which mean that it is not known.
    const { inputTokens, outputTokens } = asObject(bubble.tokenCount);
    const tokens = { ...noTokens(), input: asCount(inputTokens), output: asCount(outputTokens) };
    if (countTokens(tokens) > 0)
      yield { type: 'usage', time, request: asText(bubble.bubbleId) ?? '', model: modelOf(composer), tokens };
  }
}

function* toolEvents({ name, params, status, result, toolCallId }: Fields, time: number | undefined): Generator<Event> {
  if (!name) return;
  yield toolCall(name, params, time, toolCallId);
  const { output, rejected } = parseObject(result);
  const failed = status === 'error' || status === 'cancelled' || rejected === true;
  if (failed || status === 'completed')
    yield { type: 'result', time, call: asText(toolCallId), text: asText(output) ?? asText(result) ?? '', failed };
}
