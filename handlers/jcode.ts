// JCode, written from the format of 0.79.1. Its terminal interface takes no first prompt.
// A session is a snapshot, and a journal of what has changed since.
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { Agent, Claim, Event, Fields, Hold, PidFile, Running, Source, Store } from '../src/kit/index.ts';
import * as kit from '../src/kit/index.ts';
import { asObject, asObjects, asText, asTime, isObject } from '../src/kit/index.ts';

// The store

const journalOf = (snapshot: string): string => snapshot.replace(/\.json$/, '.journal.jsonl');

function sideFiles({ id }: Source, store: Store): string[] {
  const beside = kit.listNames(store, `${store.dir}/sessions`).filter((name) => name.startsWith(`${id}.`));
  return [
    ...beside.map((name) => `sessions/${name}`),
    ...['', '-plan', '-goals'].map((kind) => `todos/${id}${kind}.json`),
    ...['active_pids', 'streaming_pids', 'internal_pids'].map((folder) => `${folder}/${id}`),
    `client-input-${id}`,
  ].map((path) => `${store.dir}/${path}`);
}

// The records

/** How the notices and nudges begin that JCode sends in the user's name. The later ones are from before it marked them. */
const NOTICES = [
  '<system-reminder>',
  '\\[(Scheduled task|NOTIFICATION|auto)\\]',
  '\\[(System reminder:|User interrupted:|automated |Attached image associated with)',
  'You have \\d+ incomplete todo.*update the todo tool\\.\\s*$',
  'All todos are done\\. Todo confidence summary:',
  'Before you treat this turn as finished, double-check',
  "Improve the goal's feedback loop\\. ",
  "Understand the user's intent better\\. ",
  'Your (alignment score|hill-climbability|understanding of the user.s intent) is not high enough',
  'Your (completion confidence (is missing|rose too sharply)|feedback loop is not closed\\.)',
];
const NOT_TYPED = new RegExp(`^\\s*(${NOTICES.join('|')})`, 's');
/** A command that fails is no error of the tool's, and only its output tells. */
const BAD_EXIT = /(^|\n)Exit code: -?[1-9]\d*\s*$/;
/** Forks, reviews and recoveries have a parent too, and are sessions of their own. */
const SWARM_TITLE = /\(@[^()]+ swarm\)$/;
/** A copy of another agent's session. */
const IMPORTED = /^imported_(cc|codex|pi|opencode|cursor)_/;

interface Chat extends kit.Document {
  path: string;
  provider: string;
  /** What it ran with at each start, and after each change of its settings. */
  environments: Fields[];
}

function read({ path }: { path: string }): Chat {
  // The journal comes first: if it is folded in meanwhile, its messages are seen twice and not missed.
  const journal = existsSync(journalOf(path)) ? kit.withLines(journalOf(path), readJournal) : [];
  const snapshot = kit.parseJson(kit.readText(path));
  if (!isObject(snapshot)) throw new kit.NotUnderstood('not a JSON object');
  const appended = (key: string): Fields[] => [
    ...asObjects(snapshot[key]),
    ...journal.flatMap((entry) => asObjects(entry[`append_${key}`])),
  ];
  const records = [...new Map(appended('messages').map((item) => [item.id ?? item, item])).values()];
  const environments = appended('env_snapshots');
  const meta = journal.reduce((all, entry) => Object.assign(all, asObject(entry.meta)), snapshot);

  const isEmpty = !records.some((item) => item.role === 'assistant' || typedPrompt(item));
  const summary: kit.Summary = {
    cwd: asText(meta.working_dir),
    title: asText(meta.custom_title) ?? asText(meta.title),
    model: asText(meta.model),
    branch: environments.map(({ working_git }) => asText(asObject(working_git).branch)).findLast(Boolean),
    lastUsed: asTime(meta.updated_at),
    [SWARM_TITLE.test(asText(meta.title) ?? '') ? 'parent' : 'forkedFrom']: asText(meta.parent_id),
    ...cutShort(meta.status, records.at(-1)),
    hidden: meta.is_debug || IMPORTED.test(basename(path)) ? 'archived' : isEmpty ? 'empty' : undefined,
  };
  const { jcode_version, provider } = environments.at(-1) ?? {};
  const facts = { began: asTime(meta.created_at), version: asText(jcode_version)?.replace(/^v/, '') };
  return { records, summary, facts, path, environments, provider: asText(meta.provider_key) ?? asText(provider) ?? '' };
}

/** A turn that has no last reply ended as the session's status says. That is a word, or an object with one key. */
function cutShort(status: unknown, { role, content }: Fields = {}): Pick<kit.Summary, 'lastTurn'> {
  if (role === 'assistant' && !asObjects(content).some(({ type }) => type === 'tool_use')) return {};
  const word = asText(status) ?? Object.keys(asObject(status))[0];
  if (word === 'Error' || word === 'RateLimited') return { lastTurn: 'failed' };
  return word === 'Crashed' ? { lastTurn: 'interrupted' } : {};
}

function readJournal(file: kit.LineFile): Fields[] {
  return Array.from(file.head(Infinity), (line) => line.record() ?? afterTornEntry(line.text()));
}

/** Every entry begins alike, so the one after a crash is found even where it could pass for part of the torn one. */
function afterTornEntry(text: string): Fields {
  for (const { index } of text.matchAll(/\{"meta":/g)) {
    const entry = kit.parseJson(text.slice(index));
    if (isObject(entry)) return entry;
  }
  return {};
}

function typedPrompt({ role, display_role, content }: Fields): string | undefined {
  if (role !== 'user' || display_role) return undefined;
  const isTyped = ({ type, text }: Fields): boolean => type === 'text' && !NOT_TYPED.test(asText(text) ?? '');
  return kit.textOf(asObjects(content).filter(isTyped));
}

function decode(item: Fields, time: number | undefined, chat: Chat, index: number): Event[] {
  const isReply = item.role === 'assistant' && !item.display_role;
  const steps = asObjects(item.content).flatMap((block): Event | Event[] => {
    const { type, id, name, input, tool_use_id, content, is_error } = block;
    if (type === 'tool_use') return kit.toolCall(name, input, time, id);
    if (type === 'tool_result') {
      const output = kit.textOf(content);
      return kit.toolResult(tool_use_id, output, is_error === true || BAD_EXIT.test(output?.slice(-32) ?? ''), time);
    }
    return type === 'text' && isReply ? kit.message('reply', time, asText(block.text)) : [];
  });
  const events = [...kit.message('prompt', time, typedPrompt(item)), ...steps];
  if (!isObject(item.token_usage)) return events;
  // A fork's copy of a message keeps its id.
  const request = asText(item.id) ?? `${chat.path} ${index}`;
  const { model, provider } = modelAt(time, chat);
  return [...events, { type: 'usage', time, request, model, provider, tokens: tokensOf(item.token_usage, provider) }];
}

/** Messages name no model. One that was later switched from is in the last note of the environment before them. */
function modelAt(time: number | undefined, chat: Chat): { model?: string; provider?: string } {
  const { environments, summary } = chat;
  const next = environments.findIndex(({ captured_at }) => (asTime(captured_at) ?? 0) > (time ?? Infinity));
  const { model, provider } = environments[next - 1] ?? {};
  const isOther = asText(model) && model !== environments.at(-1)?.model;
  return isOther
    ? { model: asText(model), provider: asText(provider)?.toLowerCase() }
    : { model: summary.model, provider: asText(chat.provider) };
}

const kinds = kit.kinds(
  `user assistant text image tool_use tool_result reasoning reasoning_trace anthropic_thinking open_a_i_reasoning
  open_a_i_compaction`,
  ({ role, content }) => [role, ...asObjects(content).map(({ type }) => type)],
);

/** The counts are as each provider gave them. This is JCode's own rule for whether input includes the cache. */
function tokensOf(usage: Fields, provider = ''): kit.Tokens {
  const { input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens } = usage;
  const tokens = kit.asTokens(input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens);
  const isApart = /claude|anthropic/i.test(provider) || tokens.cacheWrite > 0 || tokens.cacheRead > tokens.input;
  return isApart ? tokens : { ...tokens, input: tokens.input - tokens.cacheRead };
}

// The processes. One server runs every session, and each terminal has a client. A signal to it would stop them all.

const PROGRAM: kit.Program = {
  path: /(^|\/)jcode$/,
  runtime: 'node',
  valueOptions: '--resume --socket -p --provider -m --model -C --cwd',
  flags: '--no-update --auto-update --trace --quiet --no-selfdev --debug-socket',
  headless: 'run',
  helperOptions: '-V --version -h --help',
  // JCode takes no prompt and no directory, so any other first word is one of its many other commands.
  isHelper: (args) =>
    !isStandalone(args) && ((kit.commandOf(args, PROGRAM) ?? 'connect') !== 'connect' || args.includes('serve')),
};

/** These run a session in their own process. */
const isStandalone = (args: readonly string[]): boolean => /^(run|repl)$/.test(kit.commandOf(args, PROGRAM) ?? '');

interface Active {
  id: string;
  owner: Agent;
  since: number;
  /** Absent until it is first saved. */
  saved?: kit.Session;
}

async function claims(running: Running, store: Store): Promise<(Claim | Hold)[]> {
  const markersIn = (folder: string): PidFile[] => kit.pidFilesIn(store, `${store.dir}/${folder}`);
  const [owners, streams, shown] = [
    markersIn('active_pids'),
    markersIn('streaming_pids'),
    markersIn('client_sessions'),
  ];
  const marked = [
    ...[...owners, ...streams].flatMap(({ name, text, written }) => kit.holdByMarker(name, text, written, running)),
    ...shown.flatMap(({ name, text, written }) => kit.holdByMarker(text, name, written, running)),
  ];
  const all = [...running.agents, ...running.helpers];
  if (all.length === 0) return marked;

  // A marker survives a crash, so it speaks only for a process that started before it was written.
  const ownerOf = ({ text, written }: PidFile): Agent | undefined => {
    const owner = kit.agentWith(Number(text), all);
    return owner && kit.isAfterStart(written, owner) ? owner : undefined;
  };
  const written = await running.writtenSince(Math.min(...all.map(({ process }) => process.started)));
  const saved = new Map(written.flatMap(kit.family).map((session) => [session.id, session]));
  const active = owners.flatMap((marker): Active | [] => {
    const owner = ownerOf(marker);
    return owner ? { id: marker.name, owner, since: marker.written, saved: saved.get(marker.name) } : [];
  });
  const workers = active.filter(({ id, saved }) => saved?.parent || existsSync(`${store.dir}/internal_pids/${id}`));
  const sessions = active.filter((session) => !workers.includes(session));
  const hosted = sessions.filter(({ owner }) => running.helpers.includes(owner));
  const clients = running.agents.filter(
    (agent) => !isStandalone(agent.args) && !sessions.some(({ owner }) => owner === agent),
  );

  const owned = sessions.map((session): Pairing => {
    const { pid } = session.owner.process;
    const processes = hosted.includes(session) ? { pids: [], daemonPid: pid } : { pids: [pid] };
    return { session: session.id, ...processes, match: 'exact', evidence: 'owner marker' };
  });
  const streaming = streams.filter(ownerOf).map(({ name }) => name);
  const claimed = [...pairClients(clients, hosted, shown), ...owned].map(
    (claim): Claim => ({ ...claim, status: streaming.includes(claim.session) ? 'working' : 'idle' }),
  );
  const held = "has a worker that JCode's server is running";
  return kit.withHolds([...claimed, ...workers.map(({ id }) => ({ session: id, held, certain: true }))], marked);
}

type Pairing = Omit<Claim, 'status'> & { session: string };

/** Builds after 0.79 say which session each client shows. In others, /clear leaves the arguments behind. */
function pairClients(clients: readonly Agent[], hosted: readonly Active[], markers: readonly PidFile[]): Pairing[] {
  const stated = clients.flatMap((client): Pairing | [] => {
    const { text = '', written = 0 } = markers.find(({ name }) => name === `${client.process.pid}`) ?? {};
    if (!/^\w[\w-]*$/.test(text) || !kit.isAfterStart(written, client)) return [];
    return { session: text, pids: [client.process.pid], match: 'exact', evidence: 'client marker' };
  });
  const free = hosted.filter(({ id }) => !stated.some(({ session }) => session === id));
  const isNamed = ({ id }: Active, { args }: Agent): boolean => kit.optionValue(args, '--resume') === id;
  const mayShow = (client: Agent, session: Active): boolean =>
    isNamed(session, client) ||
    (kit.isAfterStart(session.since, client) && (session.saved?.cwd ?? client.cwd) === client.cwd);
  const unstated = clients.filter(({ process }) => !stated.some(({ pids }) => pids.includes(process.pid)));
  const pairs = kit.pairUniquely(new Map(unstated.map((client) => [client, free.filter((it) => mayShow(client, it))])));
  const inferred = [...pairs].map(([client, session]): Pairing => {
    const evidence = isNamed(session, client)
      ? 'id in arguments'
      : 'only session opened in its directory since it started';
    return { session: session.id, pids: [client.process.pid], match: 'inferred', evidence };
  });
  return [...stated, ...inferred];
}

export const jcode: kit.Handler = {
  name: 'jcode',
  command: 'jcode',
  checked: { version: '0.79.1', how: 'format' },
  ...kit.storeDir('JCODE_HOME', '~/.jcode'),
  // The snapshot stands still while the journal grows.
  ...kit.fileStore({ sessions: 'sessions/{id}.json', companions: (path) => [journalOf(path)], sideFiles }),
  ...kit.document({ read, timeOf: ({ timestamp }) => asTime(timestamp), decode, kinds }),
  eventsVersion: 1,
  lookalikes: (store) => kit.filesUnder(store, `${store.dir}/sessions`, /^[^./]+\.(json|journal\.jsonl)$/),
  recognise: kit.program(PROGRAM),
  claims,
  resume: ({ id }) => ({ program: 'jcode', args: ['--resume', id] }),
};
