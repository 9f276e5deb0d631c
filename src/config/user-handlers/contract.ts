// Checks a handler, and what it returns, against the contract. Each schema names its type in src/kit, and
// does not compile unless it has exactly that type's members.
import * as z from 'zod/mini';
import type {
  Beginning,
  Belongings,
  Command,
  Copying,
  Dependency,
  Fetch,
  Handler,
  Lookalike,
  Resumption,
  Retention,
  RowGroup,
  StatusReport,
  Transcript,
} from '../../kit/handler.ts';
import { asObject } from '../../kit/json.ts';
import type { Columns, FileChange, Marker, RecordEdit, Rewrite, RowChange } from '../../kit/rewrite.ts';
import { type Claim, type Hold, type Recognition, STOP_SIGNALS, type Stop } from '../../kit/running.ts';
import {
  ACTIVITIES,
  type Edit,
  type Event,
  type Facts,
  type Origin,
  type QuotaWindow,
  type Tier,
  type Tokens,
  type ToolCall,
} from '../../model/event.ts';
import { type Source, STATUSES, type Summary, TURN_ENDS } from '../../model/session.ts';
import { INSTANCE_NAME } from '../values.ts';
import {
  anyObject,
  callable,
  chosen,
  flag,
  has,
  type Item,
  listOf,
  type Members,
  maybe,
  number,
  object,
  oneOf,
  path,
  type Schema,
  text,
  texts,
  time,
  truthy,
  unlessFalse,
  valuesOf,
  word,
} from './schemas.ts';
import { TERMINAL } from './terminal.ts';

const summary = object<Summary>({
  id: maybe(word),
  cwd: maybe(path),
  lastCwd: maybe(path),
  repo: maybe(path),
  title: maybe(text),
  model: maybe(text),
  branch: maybe(text),
  origin: maybe(text as Schema as Schema<Origin>),
  contextTokens: maybe(number),
  contextWindow: maybe(number),
  lastUsed: maybe(time),
  lastTurn: maybe(oneOf(TURN_ENDS)),
  turnEnded: maybe(time),
  parent: maybe(word),
  forkedFrom: maybe(word),
  hidden: maybe(oneOf(['archived', 'empty'])),
  foreign: maybe(flag),
  builtOn: maybe(texts),
});
const source = object<Source>({
  id: word,
  birth: maybe(word),
  path,
  modified: time,
  stamp: word,
  uid: maybe(number),
  known: maybe(summary),
});
const transcript = object<Transcript>({
  key: text,
  path,
  stamp: word,
  appendOnly: maybe(flag),
  subagent: maybe(text),
  aside: maybe(flag),
  keepsTotals: maybe(flag),
  lacks: maybe(text),
  end: maybe(number),
});

const variables = valuesOf(maybe(text) as Schema<string | null>);
const ofCommand: Members<Command> = { program: word, args: texts, env: maybe(variables), fallback: maybe(path) };
const command = object<Command>(ofCommand);
const ofResumption: Members<Resumption> = {
  ...ofCommand,
  mayPrune: truthy,
  isCopy: truthy,
  warning: unlessFalse(text),
};
const resumption = object<Resumption>(ofResumption);
const beginning = object<Beginning>({ ...ofResumption, session: maybe(word) });
const copying = object<Copying>({ copy: command, idIn: callable });
const recognition = object<Recognition>({
  role: oneOf(['agent', 'helper']),
  args: texts,
  dir: maybe(text),
  headless: truthy,
  restrictions: maybe(texts),
});

const patch = object<Extract<Edit, { patch: string }>>({ patch: text });
const replacement = object<Exclude<Edit, { patch: string }>>({ before: text, after: text });

const TOOL_MEMBERS = {
  name: text,
  call: maybe(text),
  activity: maybe(oneOf(ACTIVITIES)),
  subject: maybe(text),
  paths: maybe(texts),
  edits: maybe(listOf(chosen<Edit>((value) => (has('patch', value) ? patch : replacement)))),
};

const stopByRequest = object<Extract<Stop, { request: unknown }>>({ request: callable, endsProcesses: truthy });
const stopByCommand = object<Exclude<Stop, { request: unknown }>>({ command, endsProcesses: truthy });
const claim = object<Claim>({
  session: maybe(word),
  pids: listOf(number),
  match: oneOf(['exact', 'inferred']),
  evidence: text,
  status: oneOf(STATUSES),
  daemonPid: maybe(number),
  isGuess: truthy,
  waitingFor: maybe(text),
  askedCall: maybe(text),
  askedAt: maybe(time),
  openCalls: maybe(listOf(object<ToolCall>({ type: oneOf(['tool']), time: maybe(time), ...TOOL_MEMBERS }))),
  offScreen: truthy,
  mayHaveMoved: truthy,
  cwd: maybe(path),
  job: maybe(text),
  attach: maybe(command),
  stop: maybe(chosen<Stop>((value) => (has('request', value) ? stopByRequest : stopByCommand))),
  leavesTools: truthy,
});
const hold = object<Hold>({ session: word, held: text, certain: flag, resumeJoins: truthy });

const rowGroup = object<RowGroup>({
  database: path,
  roots: listOf(object<Item<RowGroup['roots']>>({ table: word, column: word, values: texts })),
  borrows: maybe(texts),
  expendable: truthy,
});
const belongings = object<Belongings>({
  paths: listOf(path),
  rows: maybe(listOf(rowGroup)),
  storeDir: maybe(path),
  caveat: maybe(text),
  complete: truthy,
  keepsTimes: truthy,
  lines: maybe(listOf(object<Item<Belongings['lines']>>({ path, lines: texts }))),
});

/** SQLite judges the values. */
const columns = anyObject as Schema<Columns>;
const fileChange = object<FileChange>({
  path,
  to: maybe(path),
  edit: maybe(object<RecordEdit>({ apply: callable, concerns: unlessFalse(callable) })),
  append: maybe(listOf(anyObject)),
  compress: maybe(flag),
  relink: unlessFalse(callable),
});
const rowChange = object<RowChange>({
  database: path,
  table: word,
  where: valuesOf(text),
  set: columns,
  needs: maybe(object<NonNullable<RowChange['needs']>>({ table: word, row: columns })),
});
const rewrite = object<Rewrite>({
  files: maybe(listOf(fileChange)),
  rows: maybe(listOf(rowChange)),
  markers: maybe(listOf(object<Marker>({ path, content: text }))),
  staleMarks: maybe(listOf(path)),
});

const facts = object<Facts>({
  title: maybe(text),
  version: maybe(text),
  permissionMode: maybe(text),
  // Any other word is shown as it is.
  origin: maybe(text as Schema as Schema<Origin>),
  remoteUrl: maybe(text),
  began: maybe(time),
});
const tokens = object<Tokens>({ input: number, output: number, cacheRead: number, cacheWrite: number });
const quotaWindow = object<QuotaWindow>({
  name: text,
  usedPercent: number,
  minutes: unlessFalse(number),
  resets: unlessFalse(number),
});

const EVENT_MEMBERS: { [Type in Event['type']]: Members<Omit<Event & { type: Type }, 'type' | 'time'>> } = {
  prompt: { text },
  reply: { text },
  tool: TOOL_MEMBERS,
  result: { text, failed: flag, call: maybe(text) },
  usage: {
    request: word,
    tokens: maybe(tokens),
    copy: truthy,
    model: maybe(text),
    provider: maybe(text),
    branch: maybe(text),
    // Any other word is the standard tier.
    tier: maybe(text as Schema as Schema<Tier>),
    requests: maybe(number),
    cacheWriteHour: maybe(number),
    costUsd: maybe(number),
  },
  bill: { model: word, tokens, costUsd: number },
  compaction: {},
  rewind: { prompts: number },
  limits: { windows: listOf(quotaWindow), quota: maybe(text) },
  unknown: { kind: text, fields: texts },
  facts: { facts },
};
const events = new Map<unknown, Schema>(
  Object.entries(EVENT_MEMBERS).map(([type, members]) => [type, z.object({ time: maybe(time), ...members })]),
);
const anyEvent = object<{ type: string }>({ type: oneOf(Object.keys(EVENT_MEMBERS)) });
export const EVENT = chosen((value) => events.get(asObject(value).type) ?? anyEvent);

const statusReport = object<StatusReport>({
  session: maybe(word),
  path: maybe(text),
  model: maybe(text),
  contextTokens: maybe(number),
  contextWindow: maybe(number),
  costUsd: maybe(number),
  windows: listOf(quotaWindow),
});

type Method = (...args: never[]) => unknown;
type Ability = { [Key in keyof Handler]-?: NonNullable<Handler[Key]> extends Method ? Key : never }[keyof Handler];
type Answer<Key extends Ability> = ReturnType<NonNullable<Handler[Key]>>;

/** What each function returns, and whether it may do so through a promise. */
export const ABILITIES: {
  [Key in Ability]: { returns: Schema<Awaited<Answer<Key>> | undefined> } & (Promise<never> extends Answer<Key>
    ? { awaited: true }
    : { awaited?: never });
} = {
  locate: { returns: word },
  discover: { returns: listOf(source), awaited: true },
  summarise: { returns: summary, awaited: true },
  otherDirs: { returns: listOf(path) },
  retention: { returns: maybe(object<Retention>({ days: number, remedy: text })) },
  lookalikes: { returns: listOf(object<Lookalike>({ path, why: maybe(text) })), awaited: true },
  fetches: { returns: listOf(object<Fetch>({ command, name: word })) },
  pointAt: { returns: variables },
  recognise: { returns: maybe(recognition) },
  registered: { returns: listOf(word) },
  claims: { returns: listOf(chosen<Claim | Hold>((value) => (has('held', value) ? hold : claim))), awaited: true },
  events: {
    returns: z.custom<Iterable<Event>>((value) => Symbol.iterator in Object(value), 'an array or a generator'),
  },
  transcripts: { returns: listOf(transcript) },
  lineage: { returns: listOf(transcript) },
  outsideFacts: { returns: facts, awaited: true },
  statusReport: { returns: maybe(statusReport) },
  begin: { returns: beginning },
  start: { returns: command },
  fork: { returns: chosen<Beginning | Copying>((value) => (has('copy', value) ? copying : beginning)), awaited: true },
  resume: { returns: resumption, awaited: true },
  owns: { returns: belongings, awaited: true },
  deleteCommand: { returns: maybe(command), awaited: true },
  move: { returns: rewrite, awaited: true },
  compact: { returns: rewrite, awaited: true },
  dependencies: { returns: listOf(object<Dependency>({ session: word, needs: word })), awaited: true },
};

export const HANDLER = object<Omit<Handler, Exclude<Ability, 'locate' | 'discover' | 'summarise'>>>({
  ...Object.fromEntries(Object.keys(ABILITIES).map((ability) => [ability, maybe(callable)])),
  name: z.custom<string>((value) => typeof value === 'string' && INSTANCE_NAME.test(value), 'one word'),
  command: word,
  locate: callable,
  discover: callable,
  summarise: callable,
  terminal: maybe(TERMINAL),
  sessionVariable: maybe(word),
  pidVariable: maybe(word),
  toolVariables: maybe(listOf(word)),
  eventsVersion: maybe(number),
  onlyTotals: maybe(flag),
  metered: maybe(flag),
  stopSignals: maybe(listOf(oneOf(STOP_SIGNALS))),
  newArgs: maybe(texts),
  checked: maybe(object<NonNullable<Handler['checked']>>({ version: text, how: oneOf(['run', 'headless', 'format']) })),
});
