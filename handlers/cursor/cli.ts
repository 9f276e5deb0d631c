// Reads a chat of the CLI: a database of blobs, each under its hash. Only those that the latest root names still count.

import { dirname } from 'node:path';
import type { Event, Fields, Source, Summary } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asObjects, asText, asTime } from '../../src/kit/index.ts';
import { cursorOptions, eventsOf, localPath, promptOf } from './messages.ts';
import { lastTurnIn } from './mirror.ts';
import { fieldNumber, fieldValues } from './protobuf.ts';

const ROOT_FIELDS = { messages: 1, pendingCalls: 4, context: 5, workspace: 9 };
const CONTEXT_FIELDS = { used: 1, window: 2 };
const UNNAMED = 'New Agent';
/** As many messages as a summary looks back through. */
const REACH = 400;

export function readMeta(path: string): Fields {
  const [row] = kit.query(path, "SELECT CAST(value AS TEXT) AS hex FROM meta WHERE key = '0'");
  return kit.parseObject(Buffer.from(asText(row?.hex) ?? '', 'hex').toString());
}

function readBlob(path: string, id: unknown): Buffer {
  const [row] = kit.query(path, 'SELECT CAST(data AS BLOB) AS data FROM blobs WHERE id = ?', asText(id) ?? '');
  return Buffer.isBuffer(row?.data) ? row.data : Buffer.alloc(0);
}

function inRoot(path: string, meta: Fields, field: keyof typeof ROOT_FIELDS): Buffer[] {
  return fieldValues(readBlob(path, meta.latestRootBlobId), ROOT_FIELDS[field]);
}

function* readMessages(path: string, ids: readonly Buffer[]): Generator<Fields> {
  for (const id of ids) yield kit.parseObject(readBlob(path, id.toString('hex')).toString());
}

export function parentOf({ subagentInfo }: Fields): string | undefined {
  const { rootParentAgentId, parentAgentId } = asObject(subagentInfo);
  return asText(rootParentAgentId) ?? asText(parentAgentId);
}

export function cliSummary({ path, modified }: Source, mirror: Source | undefined): Summary {
  const meta = readMeta(path);
  const about = kit.readOptionalObject(`${dirname(path)}/meta.json`);
  const ids = inRoot(path, meta, 'messages');
  let title = [about.title, meta.name].map(asText).find((name) => name && name !== UNNAMED);
  let model = asText(meta.lastUsedModel);
  for (const item of readMessages(path, ids.slice(-REACH).reverse())) {
    title ??= promptOf(item)?.text;
    model ??= modelOf(item);
    if (title && model) break;
  }
  const [context = Buffer.alloc(0)] = inRoot(path, meta, 'context');
  const [updated, created] = [asTime(about.updatedAtMs), asTime(about.createdAtMs ?? meta.createdAt)];
  return {
    cwd: asText(about.cwd) ?? localPath(inRoot(path, meta, 'workspace')[0]?.toString()) ?? statedCwd(path, ids),
    title,
    model: model === 'default' ? undefined : model,
    origin: path.includes('/acp-sessions/') ? 'editor' : undefined,
    contextTokens: fieldNumber(context, CONTEXT_FIELDS.used) || undefined,
    contextWindow: fieldNumber(context, CONTEXT_FIELDS.window) || undefined,
    // A time of use from a wrong clock has replaced the right one.
    lastUsed: updated !== undefined && updated < (created ?? 0) ? kit.latestOf(created, modified) : updated,
    // Only its transcript records the end of a turn.
    lastTurn: mirror && lastTurnIn(mirror.path),
    parent: parentOf(meta),
    hidden: about.isSubagent ? 'archived' : ids.length === 0 ? 'empty' : undefined,
  };
}

/** The latest time that a chat itself records. */
export function recordedTime(path: string): number | undefined {
  const { updatedAtMs } = kit.readOptionalObject(`${dirname(path)}/meta.json`);
  return kit.latestOf(asTime(updatedAtMs), asTime(readMeta(path).createdAt));
}

function modelOf({ content }: Fields): string | undefined {
  const options = asObjects(content).map(cursorOptions);
  return options.map(({ modelName }) => asText(modelName)).findLast(Boolean);
}

/** The model is told the directory, just after the system prompt. */
function statedCwd(path: string, ids: readonly Buffer[]): string | undefined {
  const texts = Array.from(readMessages(path, ids.slice(0, 3)), ({ content }) => kit.textOf(content));
  return /^Workspace Path: (\/.*)$/m.exec(texts.join('\n'))?.[1];
}

export function* cliEvents(path: string): Generator<Event> {
  const meta = readMeta(path);
  const permissionMode = meta.isRunEverything ? 'run everything' : asText(meta.mode);
  yield { type: 'facts', facts: { began: asTime(meta.createdAt), permissionMode } };
  for (const item of readMessages(path, inRoot(path, meta, 'messages'))) yield* eventsOf(item);
}

export function awaitsAnswer(path: string): boolean {
  return inRoot(path, readMeta(path), 'pendingCalls').some((call) => call.includes('"AskQuestion"'));
}
