// Checks a handler, and what it returns, against the contract. Each schema names its type in src/kit/handler.ts, and
// does not compile unless it has exactly that type's members.
import * as z from 'zod/mini';
import type {
  Beginning,
  Belongings,
  Claim,
  Command,
  Copying,
  Dependency,
  Fetch,
  Handler,
  Hold,
  Recognition,
  Resumption,
  Retention,
  RowGroup,
  Stop,
  Transcript,
} from '../../kit/handler.ts';
import { asObject, isObject } from '../../kit/json.ts';
import type { Columns, FileChange, Marker, RecordEdit, Rewrite, RowChange } from '../../kit/rewrite.ts';
import { ACTIVITIES, type Event, type Facts, type Origin, type QuotaWindow, type Tokens } from '../../model/event.ts';
import { type Source, STATUSES, type Summary } from '../../model/session.ts';
import { INSTANCE_NAME } from '../values.ts';

/** The message of each check says what is expected, as in "a string". */
type Schema<T = unknown> = z.ZodMiniType<T>;
/** A schema for each member of a type. A handler may give null for one that is optional. */
type Members<T> = { [Key in keyof Required<T>]: Schema<T[Key] | null | undefined> };
type Item<List extends readonly unknown[] | undefined> = NonNullable<List>[number];

function kindOf(value: unknown): string {
  if (value === undefined || value === null || Number.isNaN(value)) return String(value);
  if (value === '') return 'empty';
  if (value instanceof Promise) return 'a promise';
  return Array.isArray(value) ? 'an array' : `${typeof value === 'object' ? 'an' : 'this'} ${typeof value}`;
}

function firstIssue(schema: Schema, value: unknown): z.core.$ZodIssue | undefined {
  return schema.safeParse(value, { reportInput: true }).error?.issues[0];
}

/** Throws unless the value, found at `place`, fits. The message never quotes a value, which may be conversation. */
export function check(schema: Schema, value: unknown, place: string): void {
  const issue = firstIssue(schema, value);
  if (!issue) return;
  const steps = issue.path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`));
  throw new Error(`${place}${steps.join('')} must be ${issue.message}, not ${kindOf(issue.input)}`);
}

const anyObject = z.custom<Record<string, unknown>>(
  (value) => isObject(value) && !(value instanceof Promise),
  'an object',
);
/** Members beyond these are the handler's own. */
const object = <T>(members: Members<T>) =>
  z.pipe(anyObject, z.object(members as z.core.$ZodShape)) as Schema as Schema<T>;
const valuesOf = <T>(value: Schema<T>) =>
  z.pipe(anyObject, z.catchall(z.object({}), value)) as Schema<Record<string, T>>;
const listOf = <T>(item: Schema<T>) => z.array(item, 'an array');
const oneOf = <const T extends string>(choices: readonly T[]) => z.enum(choices, `one of ${choices.join(', ')}`);
const maybe = z.nullish;

/** Lets the value choose its schema. A union would say only that none of them fits. */
const chosen = <T>(choose: (value: unknown) => Schema<T>) =>
  z.custom<T>().check(({ value, issues }) => {
    const issue = firstIssue(choose(value), value);
    if (issue) issues.push({ code: 'custom', path: issue.path, message: issue.message, input: issue.input });
  });
const has = (key: string, value: unknown): boolean => isObject(value) && key in value;

const text = z.string('a string');
const texts = listOf(text);
const word = z.custom<string>((value) => typeof value === 'string' && value !== '', 'a string with something in it');
const path = z.custom<string>((value) => typeof value === 'string' && value.startsWith('/'), 'an absolute path');
const number = z.number('a number');
const flag = z.boolean('true or false');
const callable = z.custom<(...args: unknown[]) => never>((value) => typeof value === 'function', 'a function');

/** In 1973 the count of milliseconds passed this, and the count of seconds will not for three thousand years. */
const EARLIEST_TIME = 1e11;
const time = z.custom<number>(
  (value) => typeof value === 'number' && (value === 0 || value > EARLIEST_TIME) && value < 8.64e15,
  'a time in epoch milliseconds',
);

// Handlers have always been free to write these members as `a && b`, so any value that is false counts as none.
const unlessFalse = <T>(schema: Schema<T>) => z.optional(chosen<T | undefined>((value) => (value ? schema : z.any())));
/** A function or a promise would count as true, whatever it came to. */
const truthy = z.optional(
  z.custom<boolean>((value: unknown) => typeof value !== 'function' && !(value instanceof Promise), 'true or false'),
);

const summary = object<Summary>({
  id: maybe(word),
  cwd: maybe(path),
  lastCwd: maybe(path),
  repo: maybe(path),
  title: maybe(text),
  model: maybe(text),
  branch: maybe(text),
  lastUsed: maybe(time),
  parent: maybe(word),
  forkedFrom: maybe(word),
  hidden: maybe(oneOf(['archived', 'empty'])),
  builtOn: maybe(texts),
});
const source = object<Source>({
  id: word,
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
  lacks: maybe(text),
  end: maybe(number),
});

const variables = valuesOf(maybe(text) as Schema<string | null>);
const ofCommand: Members<Command> = { program: word, args: texts, env: maybe(variables), fallback: maybe(path) };
const command = object<Command>(ofCommand);
const ofResumption: Members<Resumption> = { ...ofCommand, mayPrune: truthy, warning: unlessFalse(text) };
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

const stopByRequest = object<Extract<Stop, { request: unknown }>>({ request: callable, endsProcesses: truthy });
const stopByCommand = object<Exclude<Stop, { request: unknown }>>({ command, endsProcesses: truthy });
const claim = object<Claim>({
  session: maybe(word),
  pids: listOf(number),
  match: oneOf(['exact', 'inferred']),
  evidence: text,
  status: oneOf(STATUSES),
  daemonPid: maybe(number),
  waitingFor: maybe(text),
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
  tool: {
    name: text,
    call: maybe(text),
    activity: maybe(oneOf(ACTIVITIES)),
    subject: maybe(text),
    paths: maybe(texts),
  },
  result: { text, failed: flag, call: maybe(text) },
  usage: {
    request: word,
    tokens: maybe(tokens),
    copy: truthy,
    model: maybe(text),
    cacheWriteHour: maybe(number),
    costUsd: maybe(number),
  },
  compaction: {},
  rewind: { prompts: number },
  limits: { windows: listOf(quotaWindow) },
  facts: { facts },
};
const events = new Map<unknown, Schema>(
  Object.entries(EVENT_MEMBERS).map(([type, members]) => [type, z.object({ time: maybe(time), ...members })]),
);
const anyEvent = object<{ type: string }>({ type: oneOf(Object.keys(EVENT_MEMBERS)) });
export const EVENT = chosen((value) => events.get(asObject(value).type) ?? anyEvent);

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
  sessionVariable: maybe(word),
  pidVariable: maybe(word),
  toolVariables: maybe(listOf(word)),
  eventsVersion: maybe(number),
  checked: maybe(object<NonNullable<Handler['checked']>>({ version: text, how: oneOf(['run', 'format']) })),
});
