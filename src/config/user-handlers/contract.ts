// The Handler contract once more, as checks that can be run.
import type { Handler } from '../../kit/handler.ts';
import { asObject } from '../../kit/json.ts';
import { ACTIVITIES, type Event } from '../../model/event.ts';
import { STATUSES } from '../../model/session.ts';
import { INSTANCE_NAME } from '../config.ts';
import {
  callable,
  either,
  flag,
  having,
  listOf,
  maybe,
  number,
  oneOf,
  path,
  type Shape,
  satisfying,
  text,
  valuesOf,
  word,
} from './shape.ts';

/** In 1973 the count of milliseconds passed this, and the count of seconds will not for three thousand years. */
const EARLIEST_TIME = 1e11;
const time = satisfying(
  'a time in epoch milliseconds',
  (value) => typeof value === 'number' && (value === 0 || value > EARLIEST_TIME) && value < 8.64e15,
);
const texts = listOf(text);

const summary = having(
  {},
  {
    id: word,
    cwd: path,
    lastCwd: path,
    repo: path,
    title: text,
    model: text,
    branch: text,
    lastUsed: time,
    parent: word,
    hidden: oneOf(['archived', 'empty']),
    builtOn: texts,
  },
);
const source = having({ id: word, path, modified: time, stamp: word }, { uid: number, known: summary });
const transcript = having(
  { key: text, path, stamp: word },
  { appendOnly: flag, subagent: text, aside: flag, lacks: text, end: number },
);
const variables = valuesOf(maybe(text));
const command = having({ program: word, args: texts }, { env: variables, fallback: path });
const claim = having(
  {
    session: maybe(word),
    pids: listOf(number),
    match: oneOf(['exact', 'inferred']),
    evidence: text,
    status: oneOf(STATUSES),
  },
  {
    daemonPid: number,
    waitingFor: text,
    cwd: path,
    job: text,
    attach: command,
    stop: either('request', having({ request: callable }), having({ command })),
  },
);
const rowGroup = having(
  { database: path, roots: listOf(having({ table: word, column: word, values: texts })) },
  { borrows: texts },
);
const facts = having(
  {},
  { title: text, version: text, permissionMode: text, origin: text, remoteUrl: text, began: time },
);
const rewrite = having(
  {},
  {
    files: listOf(
      having({ path }, { to: path, edit: having({ apply: callable }), append: listOf(having({})), compress: flag }),
    ),
    rows: listOf(
      having(
        { database: path, table: word, where: valuesOf(text), set: having({}) },
        { needs: having({ table: word, row: having({}) }) },
      ),
    ),
    markers: listOf(having({ path, content: text })),
    staleMarks: listOf(path),
  },
);
const tokens = having({ input: number, output: number, cacheRead: number, cacheWrite: number });

const EVENTS: Readonly<Record<Event['type'], Shape>> = {
  prompt: having({ text }),
  reply: having({ text }),
  tool: having({ name: text }, { call: text, activity: oneOf(ACTIVITIES), subject: text, paths: texts }),
  result: having({ text, failed: flag }, { call: text }),
  usage: having({ request: word, tokens: maybe(tokens) }, { model: text, cacheWriteHour: number, costUsd: number }),
  compaction: having({}),
  rewind: having({ prompts: number }),
  limits: having({ windows: listOf(having({ name: text, usedPercent: number })) }),
  facts: having({ facts }),
};
const anyEvent = having({ type: oneOf(Object.keys(EVENTS)) }, { time });

export const event: Shape = (value, place) => {
  anyEvent(value, place);
  EVENTS[asObject(value).type as Event['type']](value, place);
};

export type Ability = Exclude<
  keyof Handler,
  'name' | 'command' | 'checked' | 'eventsVersion' | 'sessionVariable' | 'pidVariable'
>;

/** What each function returns, and whether it may do so through a promise. */
export const ABILITIES: Readonly<Record<Ability, { returns: Shape; awaited?: true }>> = {
  locate: { returns: word },
  discover: { returns: listOf(source), awaited: true },
  summarise: { returns: summary, awaited: true },
  otherDirs: { returns: listOf(path) },
  retention: { returns: maybe(having({ days: number, remedy: text })) },
  fetches: { returns: listOf(having({ command, name: word })) },
  pointAt: { returns: variables },
  recognise: { returns: maybe(having({ role: oneOf(['agent', 'helper']), args: texts }, { dir: text })) },
  claims: {
    returns: listOf(either('held', having({ session: word, held: text, certain: flag }), claim)),
    awaited: true,
  },
  events: { returns: satisfying('an array or a generator', (value) => Symbol.iterator in Object(value)) },
  transcripts: { returns: listOf(transcript) },
  lineage: { returns: listOf(transcript) },
  outsideFacts: { returns: facts, awaited: true },
  start: { returns: command },
  resume: { returns: command, awaited: true },
  owns: {
    returns: having(
      { paths: listOf(path) },
      { rows: listOf(rowGroup), storeDir: path, caveat: text, lines: listOf(having({ path, lines: texts })) },
    ),
    awaited: true,
  },
  deleteCommand: { returns: maybe(command), awaited: true },
  move: { returns: rewrite, awaited: true },
  compact: { returns: rewrite, awaited: true },
  dependencies: { returns: listOf(having({ session: word, needs: word })), awaited: true },
};

export const handler = having(
  {
    name: satisfying('one word', (value) => typeof value === 'string' && INSTANCE_NAME.test(value)),
    command: word,
    locate: callable,
    discover: callable,
    summarise: callable,
  },
  {
    ...Object.fromEntries(Object.keys(ABILITIES).map((ability) => [ability, callable])),
    sessionVariable: word,
    pidVariable: word,
    eventsVersion: number,
    checked: having({ version: text, how: oneOf(['run', 'format']) }),
  },
);
