// Lists and reads the chats of Cursor's editor. Each is a "composer", with a row for each of its "bubbles".
// The editor's databases also hold login tokens, so every query names the keys that it wants.

import { existsSync } from 'node:fs';
import type { Event, Fields, Source, Store, Summary } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asList, asNumber, asObject, asObjects, asText, asTime, asTokens } from '../../src/kit/index.ts';
import { localPath } from './messages.ts';
import { TURN_ENDS } from './mirror.ts';

export interface EditorSource extends Source {
  /** The editor's id for the workspace, where the global index has the chat. */
  workspace?: string;
}

export function editorDirOf({ env }: Store): string {
  const onMac = `${env('HOME')}/Library/Application Support/Cursor/User`;
  return existsSync(onMac) ? onMac : `${env('XDG_CONFIG_HOME') ?? `${env('HOME')}/.config`}/Cursor/User`;
}

/** A value is JSON, stored as text or as a blob. */
function readValue(database: string, table: 'ItemTable' | 'cursorDiskKV', key: string): Fields {
  return kit.parseObject(
    kit.query(database, `SELECT CAST(value AS TEXT) AS json FROM ${table} WHERE key = ?`, key)[0]?.json,
  );
}

/** The index moved from each workspace's database to a key of the global one, and then to a table of its own. */
function globalIndex(database: string): Map<unknown, Fields> {
  const inKey = asObjects(readValue(database, 'ItemTable', 'composer.composerHeaders').allComposers);
  const columns = kit.selectList(database, 'composerHeaders', [
    'composerId',
    'workspaceId',
    'isArchived',
    'lastUpdatedAt',
  ]);
  const hasTable = kit.columnsOf(database, 'composerHeaders').length > 0;
  const inTable = hasTable ? kit.query(database, `SELECT ${columns} FROM composerHeaders`) : [];
  return new Map([...inKey, ...inTable].map((header) => [header.composerId, header]));
}

// No value is read here: the database can be huge. A row that is written again gets a new rowid.
const CHATS = `SELECT substr(key, length('composerData:') + 1) AS id, rowid, octet_length(value) AS size
  FROM cursorDiskKV WHERE key >= 'composerData:' AND key < 'composerData;' AND size > 0`;

export function editorSources(store: Store, wanted: (id: string) => boolean): EditorSource[] {
  const path = `${editorDirOf(store)}/globalStorage/state.vscdb`;
  return kit.databaseSources<EditorSource>(store, path, ({ mtimeMs }) => {
    if (kit.columnsOf(path, 'cursorDiskKV').length === 0) return [];
    const index = globalIndex(path);
    return kit.query(path, CHATS).flatMap((row) => {
      const id = asText(row.id);
      if (!id || !wanted(id)) return [];
      const { workspaceId, workspaceIdentifier, isArchived, lastUpdatedAt } = index.get(id) ?? {};
      return {
        id,
        modified: asTime(lastUpdatedAt) ?? mtimeMs,
        stamp: `${row.rowid}:${row.size}:${asTime(lastUpdatedAt)}`,
        workspace: asText(workspaceId) ?? asText(asObject(workspaceIdentifier).id),
        known: { hidden: isArchived ? 'archived' : undefined },
      };
    });
  });
}

/** What a workspace's own index says of a chat. */
interface WorkspaceEntry {
  cwd?: string;
  isArchived?: boolean;
}

const workspaceIndexes = new WeakMap<Store, Map<unknown, WorkspaceEntry>>();

function workspaceEntryOf({ id, workspace }: EditorSource, store: Store): WorkspaceEntry {
  const storage = `${editorDirOf(store)}/workspaceStorage`;
  if (workspace) return { cwd: folderOf(`${storage}/${workspace}`) };
  const index =
    workspaceIndexes.get(store) ??
    new Map(kit.listNames(store, storage).flatMap((name) => listedIn(`${storage}/${name}`, store)));
  workspaceIndexes.set(store, index);
  return index.get(id) ?? {};
}

function folderOf(workspace: string): string | undefined {
  return localPath(kit.readOptionalObject(`${workspace}/workspace.json`).folder);
}

function listedIn(workspace: string, store: Store): [unknown, WorkspaceEntry][] {
  const database = `${workspace}/state.vscdb`;
  if (!existsSync(database)) return [];
  try {
    const headers = asObjects(readValue(database, 'ItemTable', 'composer.composerData').allComposers);
    const cwd = folderOf(workspace);
    return headers.map(({ composerId, isArchived }) => [composerId, { cwd, isArchived: isArchived === true }]);
  } catch (error) {
    store.unreadable(database, error);
    return [];
  }
}

const [USER, ASSISTANT] = [1, 2];

const kinds = kit.kinds(`bubble-${USER} bubble-${ASSISTANT}`, ({ type }) => `bubble-${type}`);

/** Cursor itself writes in the user's name, as when a background task has ended. */
const isTyped = ({ type, isSimulatedMsg }: Fields): boolean => type === USER && !isSimulatedMsg;

const readComposer = (path: string, id: string): Fields => readValue(path, 'cursorDiskKV', `composerData:${id}`);

/** A row that the composer does not list is a turn that was edited away. The oldest chats have their bubbles inline. */
function headersOf({ fullConversationHeadersOnly, conversation }: Fields): Fields[] {
  return asObjects(fullConversationHeadersOnly ?? conversation);
}

function readBubble(path: string, id: string, header: Fields): Fields {
  return { ...header, ...readValue(path, 'cursorDiskKV', `bubbleId:${id}:${header.bubbleId}`) };
}

/** Under Auto, the model is not recorded. */
function modelOf(choice: unknown): string | undefined {
  const { modelName } = asObject(choice);
  return modelName === 'default' ? undefined : asText(modelName);
}

export function editorSummary(source: EditorSource, store: Store): Summary {
  const { id, path } = source;
  const composer = readComposer(path, id);
  const headers = headersOf(composer);
  if (headers.length === 0) return { hidden: 'empty', lastUsed: asTime(composer.createdAt) };

  const last = headers.findLast((header) => header.type === USER && isTyped(readBubble(path, id, header)));
  const prompt = readBubble(path, id, last ?? {});
  const { cwd, isArchived } = workspaceEntryOf(source, store);
  const { scheme = 'file', fsPath } = asObject(asObject(composer.workspaceIdentifier).uri);
  return {
    cwd: scheme === 'file' ? (asText(fsPath) ?? cwd ?? localPath(asList(prompt.workspaceUris)[0])) : undefined,
    // The composer's own `text` is the draft that has not been sent.
    title: asText(composer.name) ?? asText(prompt.text),
    model: modelOf(composer.modelConfig),
    origin: 'editor',
    contextTokens: asNumber(composer.contextTokensUsed) || undefined,
    contextWindow: asNumber(composer.contextTokenLimit) || undefined,
    lastUsed: lastUsedOf(source, composer, prompt),
    lastTurn: TURN_ENDS.get(composer.status),
    parent: asText(asObject(composer.subagentInfo).parentComposerId),
    hidden: isArchived ? 'archived' : undefined,
  };
}

/** A wrong clock replaces the composer's own time. The bubbles keep theirs. */
function lastUsedOf({ id, path }: EditorSource, composer: Fields, prompt: Fields): number | undefined {
  const updated = asTime(composer.lastUpdatedAt);
  const floor = kit.latestOf(asTime(composer.createdAt), asTime(prompt.createdAt));
  if (!kit.isMisdated(updated, floor)) return updated ?? floor;
  return headersOf(composer).reduce(
    (latest, header) => kit.latestOf(latest, asTime(readBubble(path, id, header).createdAt)),
    kit.latestOf(updated, floor),
  );
}

export function* editorEvents(path: string, id: string): Generator<Event> {
  const composer = readComposer(path, id);
  yield { type: 'facts', facts: { began: asTime(composer.createdAt), origin: 'editor' } };
  let choice = composer.modelConfig;
  for (const header of headersOf(composer)) {
    const bubble = readBubble(path, id, header);
    const time = asTime(bubble.createdAt);
    // The composer has the model that is chosen now, and a prompt the one that it was sent to.
    if (asObject(bubble.modelInfo).modelName) choice = bubble.modelInfo;
    yield* kinds(bubble);
    if (isTyped(bubble)) yield* kit.message('prompt', time, asText(bubble.text));
    else if (bubble.type !== USER) yield* kit.message('reply', time, asText(bubble.text));
    yield* toolEvents(bubble, time);
    // Current builds write zeros, which mean that it is not known.
    const { inputTokens, outputTokens } = asObject(bubble.tokenCount);
    const tokens = asTokens(inputTokens, outputTokens);
    if (kit.countTokens(tokens) > 0)
      yield { type: 'usage', time, request: asText(bubble.bubbleId) ?? '', model: modelOf(choice), tokens };
  }
}

function* toolEvents({ toolFormerData, bubbleId }: Fields, time: number | undefined): Generator<Event> {
  const { name, params, rawArgs, status, result, userDecision, toolCallId = bubbleId } = asObject(toolFormerData);
  if (!name) return;
  yield kit.toolCall(name, params ?? rawArgs, time, toolCallId);
  const { output, rejected, exitCode, exitCodeV2 } = kit.parseObject(result);
  const isRefused = rejected === true || userDecision === 'rejected';
  const failed = status === 'error' || status === 'cancelled' || isRefused || Boolean(exitCodeV2 ?? exitCode);
  if (failed || status === 'completed')
    yield kit.toolResult(toolCallId, asText(output) ?? asText(result), failed, time);
}
