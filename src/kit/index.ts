// All that a handler is written with.
export { compareText, groupBy, only, unique } from '../model/collections.ts';
export { Failure } from '../model/errors.ts';
export * from '../model/event.ts';
export { isWithin } from '../model/paths.ts';
export type { Environment, Process } from '../model/process.ts';
export type { Session, Source, Status, Summary } from '../model/session.ts';
export { DAY, HOUR, MINUTE, SECOND } from '../model/time.ts';
export * from './arguments.ts';
export * from './claims.ts';
export * from './decoder.ts';
export * from './edits.ts';
export * from './events.ts';
export * from './files.ts';
export type * from './handler.ts';
export * from './hash.ts';
export * from './hung.ts';
export * from './json.ts';
export * from './lines.ts';
export * from './pairing.ts';
export type * from './rewrite.ts';
export * from './socket-rpc.ts';
export { columnsOf, query, selectList } from './sqlite.ts';
export type {
  MessageTable,
  SessionAddress,
  SessionDatabase,
  SessionRow,
  SqliteLayout,
  SqliteMembers,
  SqliteTranscript,
  StoredMessage,
} from './sqlite-store.ts';
export { allMessages, databaseSources, latestMessages, sqliteStore } from './sqlite-store.ts';
export * from './stores.ts';
