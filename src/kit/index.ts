// Lists all that a handler is written with. A user's handler receives the same, so each name here is a deliberate one.

// The contract's types, and those that the functions below take and return.

export type {
  Activity,
  Bill,
  Event,
  Facts,
  Message,
  Origin,
  QuotaWindow,
  Tier,
  Tokens,
  ToolCall,
  ToolResult,
  Usage,
} from '../model/event.ts';
export type { Environment, Process } from '../model/process.ts';
export type { Session, Source, Status, Summary, TurnEnd } from '../model/session.ts';
export type { IdOptions, Program, Runtime } from './arguments.ts';
export type { ClaimRules, Pair, PairingRule, PidFile, RegistryEntry, Scene, StatusRule } from './claims.ts';
export type {
  Decoded,
  Decoder,
  Decoding,
  Document,
  DocumentDecoder,
  ProgressReader,
  State,
  TurnProgress,
} from './decoder.ts';
export type { Kinds } from './events.ts';
export type { FileSource } from './files.ts';
export type {
  AgentContext,
  Awaitable,
  Beginning,
  BeginOptions,
  Belongings,
  Command,
  Copying,
  DeleteContext,
  Dependency,
  Fetch,
  FirstPrompt,
  ForkOptions,
  Handler,
  Lookalike,
  MoveOptions,
  Reading,
  ResumeOptions,
  Resumption,
  Retention,
  RowGroup,
  StatusReport,
  Store,
  Transcript,
  Variables,
  Version,
  Wanted,
} from './handler.ts';
export type { Fields } from './json.ts';
export type { Turn } from './pairing.ts';
export type { Columns, FileChange, Marker, RecordEdit, Replace, Rewrite, RowChange } from './rewrite.ts';
export type { Agent, Claim, Hold, Recognition, Running, Stop, StopSignal } from './running.ts';
export type { RpcPeer } from './socket-rpc.ts';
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
export type { FileLayout, FileStore, Match, Search } from './stores.ts';
export type { DialogOptions, DialogShape, DialogText, InputBox, Keys, OptionRule, Terminal } from './terminal.ts';

// Documented. These keep working.

export { Failure } from '../model/errors.ts';
export { argumentsOf, hasOption, optionValue, program, replayOption, subcommandOf } from './arguments.ts';
export {
  byArgument,
  byOpenFile,
  byRegistry,
  bySoleWriter,
  byStart,
  claimsFrom,
  fromLastStep,
  fromTitle,
  withoutSession,
} from './claims.ts';
export { document, jsonl, lastState, summariseTail } from './decoder.ts';
export {
  asCount,
  asTier,
  asTokens,
  fileTranscript,
  kinds,
  message,
  tokensFromTotalInput,
  toolCall,
  toolResult,
  unreadLines,
} from './events.ts';
export {
  combineById,
  combineSources,
  fileSource,
  filesUnder,
  listDirectory,
  listNames,
  NotUnderstood,
  readOptionalObject,
  readText,
} from './files.ts';
export { asList, asNumber, asObject, asObjects, asText, asTime, textOf } from './json.ts';
export { findRecord, lastRecord, withLines } from './lines.ts';
export { holdByMarker, pairByStart, pairUniquely } from './pairing.ts';
export { copiesOf, cutCopy, cutImages, cutOutput, editField, isBulky, isLong } from './rewrite.ts';
export { columnsOf, query, selectList } from './sqlite.ts';
export { sqliteStore } from './sqlite-store.ts';
export { family, fileStore, filesSource, findPaths, requireOwnDirectory, storeDir } from './stores.ts';

// Not documented, and kept for compatibility: the first release exported them, so they keep working too.

export { compareText, groupBy, only, unique } from '../model/collections.ts';
export { ACTIVITIES, addTokens, countTokens, noTokens } from '../model/event.ts';
export { isWithin } from '../model/paths.ts';
export { DAY, HOUR, MINUTE, SECOND } from '../model/time.ts';
export { isAtLeast, parseVersion } from './arguments.ts';
export { activityOf } from './events.ts';
export { openFile, readOptional, readWhole, realPath, SIZE_LIMIT, stampOf, statFile } from './files.ts';
export { newHash } from './hash.ts';
export { findHung } from './hung.ts';
export { asTexts, IMAGE_MARK, isObject, jsonOf, parseJson, parseObject } from './json.ts';
export { filesWithSkippedLines, Line, LineFile, requireRecords, SUMMARY_REACH } from './lines.ts';
export { isAfterStart, startUpSpan } from './pairing.ts';
export { withRpc } from './socket-rpc.ts';

// For the built-in handlers. These may change in any release.

export { expandHome } from '../model/paths.ts';
export { asPlainWord, choosingId, commandOf, firstWordOf, idInOptions, unpackaged, wordsOf } from './arguments.ts';
export { agentWith, asGuess, beganAt, byResume, openFilesOf, pidFilesIn } from './claims.ts';
export { contextAfter, inDirectory } from './decoder.ts';
export { isMisdated, latestOf } from './events.ts';
export { cachedById, readSettings } from './files.ts';
export { byLastTurn } from './last-turn.ts';
export { LatestTime, lastCopiedFrom, latestTimeIn } from './lines.ts';
export {
  hasRun,
  hasTypedSince,
  holdsByHosts,
  isNamedByParent,
  isSilentSince,
  mayHaveRun,
  withHolds,
} from './pairing.ts';
export { BY_TITLE } from './running.ts';
export { allMessages, databaseSources, latestMessages, summariseMessages, withTurnEnded } from './sqlite-store.ts';
