// The handler for Factory's Droid. Its terminal needs an account, so only `droid exec` was run: the rest is from its
// help and its program. It records no tokens for a request, only a session's running totals.
import { basename, dirname } from 'node:path';
import type { Agent, Event, Fields, Source } from '../src/kit/index.ts';
import * as kit from '../src/kit/index.ts';
import { asCount, asObject, asObjects, asText, asTime } from '../src/kit/index.ts';

const settingsOf = (path: string): string => path.replace(/\.jsonl$/, '.settings.json');

const LAYOUT = {
  companions: (path: string) => [settingsOf(path)],
  sideFiles: ({ path }: Source) => [`${settingsOf(path)}.bak`],
};
const files = kit.fileStore({ sessions: 'sessions/*/{id}.jsonl', ...LAYOUT });
/** Early versions had no folder for each project. */
const earlyFiles = kit.fileStore({ sessions: 'sessions/{id}.jsonl', ...LAYOUT });

const timeOf = ({ timestamp }: Fields): number | undefined => asTime(timestamp);
const firstTimeIn = (path: string): number | undefined =>
  kit.withLines(path, (file) => kit.findRecord(file.head(), '"timestamp"', timeOf));

function discover(store: kit.Store, wanted: kit.Wanted): Source[] {
  const all = [...files.discover(store, wanted), ...earlyFiles.discover(store, wanted)];
  // `droid exec -s` takes any word for a new id, and a script may use the same one again.
  return kit
    .combineById(all, (a, b) => b.modified - a.modified)
    .flatMap((source) => {
      try {
        return /^[\da-f-]{36}$/.test(source.id) ? source : { ...source, birth: firstTimeIn(source.path)?.toString() };
      } catch (error) {
        store.unreadable(source.path, error);
        return [];
      }
    });
}

const OWN_TEXT = /^\s*<system-(reminder|notification)>/;
const INTERRUPTION = /^Request (cancelled|interrupted) by user\.?$/;

function blocksOf({ message }: Fields): Fields[] {
  const { content } = asObject(message);
  return typeof content === 'string' ? [{ type: 'text', text: content }] : asObjects(content);
}

function decode(record: Fields, time: number | undefined): Event[] {
  if (record.type === 'compaction_state') return [{ type: 'compaction', time }];
  const { role, visibility = 'both' } = asObject(record.message);
  if (record.type !== 'message' || visibility !== 'both') return [];
  const blocks = blocksOf(record);
  const text = kit.textOf(blocks.filter((block) => block.type === 'text' && !OWN_TEXT.test(asText(block.text) ?? '')));
  const isSpoken = (role === 'user' && !INTERRUPTION.test(text ?? '')) || role === 'assistant';
  return [
    ...kit.message(role === 'user' ? 'prompt' : 'reply', time, isSpoken ? text : undefined),
    ...blocks.flatMap(({ type, id, name, input, tool_use_id, content, is_error }): Event | [] => {
      if (type === 'tool_result') return kit.toolResult(tool_use_id, kit.textOf(content), is_error === true, time);
      if (type !== 'tool_use') return [];
      return { ...kit.toolCall(name, input, time, id), ...(name === 'Execute' && { activity: 'running' }) };
    }),
  ];
}

/** By the reason in a turn's outcome. Any other is a failure. */
const TURN_ENDS = new Map<unknown, kit.TurnEnd>([
  ['completed', 'done'],
  ['spec_handoff', 'done'],
  ['cancelled', 'interrupted'],
  ['permission_rejected', 'interrupted'],
  ['process_exit', 'interrupted'],
]);

function turnEnd(record: Fields): kit.TurnEnd | null | undefined {
  if (record.type === 'agent_turn_outcome') return TURN_ENDS.get(record.reason) ?? 'failed';
  if (INTERRUPTION.test(kit.textOf(blocksOf(record)) ?? '')) return 'interrupted';
  const last = decode(record, undefined).findLast(({ type }) => type !== 'compaction');
  return last && (last.type === 'reply' ? 'done' : null);
}

const decoder: kit.Decoder = {
  timeOf,
  decode,
  turnEnd,
  about: ({ message }) => ({ model: asText(asObject(message).modelId) }),
  // Only tells whether a compaction is the last word: the size is in the settings.
  contextTokens: ({ type, message }) =>
    type === 'compaction_state' ? null : asObject(message).role === 'assistant' ? 0 : undefined,
  kinds: kit.kinds(
    `session_start session_end message agent_turn_outcome compaction_state todo_state part/text part/thinking
     part/redacted_thinking part/image part/document part/tool_use part/tool_result`,
    (record) => [record.type, ...blocksOf(record).map(({ type }) => `part/${asText(type) ?? 'untyped'}`)],
  ),
};

const headerOf = (file: kit.LineFile): Fields =>
  kit.findRecord(file.head(), '"session_start"', (record) => (record.type === 'session_start' ? record : undefined)) ??
  {};

/** Droid shows the model the output of some commands before the first prompt. Nothing else has the branch. */
const BRANCH =
  /^% git (?:status [^\n]*\n## (?:No commits yet on )?|rev-parse --abbrev-ref HEAD\n)(?!HEAD\b)(\S+?)(?:\.\.\.|$)/m;
const DIRECTORY = /^% pwd\n(\/.*)$/m;

function summarise({ path }: Source): kit.Summary {
  const settings = kit.readOptionalObject(settingsOf(path));
  return kit.withLines(path, (file) => {
    const header = headerOf(file);
    const shown = kit.findRecord(file.head(), '"message"', (record) => kit.textOf(blocksOf(record))) ?? '';
    const titles = kit.asTexts([header.sessionTitle, header.title]);
    const title = titles.find((text) => text !== 'New Session' && !OWN_TEXT.test(text));
    const latest = kit.summariseTail(file, decoder);
    const { inputTokens, cacheReadTokens, cacheCreationTokens } = asObject(settings.lastCallTokenUsage);
    const context = asCount(inputTokens) + asCount(cacheReadTokens) + asCount(cacheCreationTokens);
    const summary: kit.Summary = {
      ...latest,
      title: title ?? latest.title,
      model: latest.model ?? asText(settings.model),
      branch: BRANCH.exec(shown)?.[1],
      lastCwd: asText(header.lastCwd),
      origin: asObjects(settings.tags).some(({ name }) => name === 'exec') ? 'headless' : undefined,
      contextTokens: latest.contextTokens === undefined ? undefined : context || undefined,
      parent: asText(header.callingSessionId),
      forkedFrom: header.callingSessionId ? undefined : asText(header.parent),
      hidden: settings.archivedAt ? 'archived' : latest.hidden,
    };
    return kit.inDirectory(summary, asText(header.cwd) ?? DIRECTORY.exec(shown)?.[1]);
  });
}

/** All that a session has spent, at the time and with the model of its last reply. A fork starts from nothing. */
function totalOf(path: string): Event[] {
  const { tokenUsage, model, providerLock } = kit.readOptionalObject(settingsOf(path));
  const { inputTokens, outputTokens, cacheReadTokens, cacheCreationTokens } = asObject(tokenUsage);
  const tokens = kit.asTokens(inputTokens, outputTokens, cacheReadTokens, cacheCreationTokens);
  if (kit.countTokens(tokens) === 0) return [];
  return kit.withLines(path, (file) => {
    const { forkedAtMessageId } = headerOf(file);
    let [requests, last]: [number, Fields] = [0, {}];
    for (const line of file.head(Infinity)) {
      const record = line.record() ?? {};
      if (asObject(record.message).role === 'assistant') [requests, last] = [requests + 1, record];
      if (record.id && record.id === forkedAtMessageId) requests = 0;
    }
    return [
      {
        type: 'usage',
        request: `${basename(path)} ${firstTimeIn(path)}`,
        time: timeOf(last),
        model: asText(asObject(last.message).modelId) ?? asText(model),
        provider: asText(providerLock),
        requests: requests || 1,
        tokens,
      },
    ];
  });
}

const PROGRAM: kit.Program = {
  path: /(^|\/)droid$/,
  runtime: 'node',
  valueOptions: '--settings --append-system-prompt --append-system-prompt-file --fork --cwd --worktree-dir --auto',
  flags: '--last --use-spec --disable-builtin-skills',
  helperCommands: 'daemon search find update mcp plugin computer doctor help',
  helperOptions: '-h --help -v --version --list-tools',
  headless: 'exec',
  restrictions: '--use-spec',
  isHelper: (args) => isWorker({ args }),
};

const isHeadless = ({ args }: Agent): boolean => kit.commandOf(args, PROGRAM) === 'exec';
/** Another program drives it, and can have it open any session. */
const isWorker = ({ args }: Pick<Agent, 'args'>): boolean =>
  kit.optionValue(args, '--input-format') === 'stream-jsonrpc' ||
  kit.optionValue(args, '-o', '--output-format')?.startsWith('acp') === true;

function sessionNamedBy(agent: Agent): string | undefined {
  const { args } = agent;
  if (kit.hasOption(args, '--fork')) return undefined;
  // After `exec`, -r is the effort of its reasoning.
  if (isHeadless(agent)) return kit.optionValue(args, '-s', '--session-id');
  return kit.optionValue(args, '-r', '--resume', ...(kit.commandOf(args, PROGRAM) === 'resume' ? ['resume'] : []));
}

function lastTurnOf({ source, lastUsed, lastTurn, parent }: kit.Session): kit.Turn | undefined {
  const promptedAt = (record: Fields): number | undefined =>
    decode(record, undefined).some(({ type }) => type === 'prompt') ? timeOf(record) : undefined;
  const prompted = parent ? undefined : kit.lastRecord(source.path, '"user"', promptedAt);
  return prompted === undefined ? undefined : { prompted, active: lastUsed, isMidTurn: lastTurn === null };
}

/** In a terminal, a call that waits for permission is recorded like one that runs. */
const progress: kit.Decoder['progress'] = (record) => {
  const end = turnEnd(record);
  if (end === undefined) return undefined;
  return {
    status: end ? 'idle' : decode(record, undefined).some(({ type }) => type === 'tool') ? 'unknown' : 'working',
  };
};

const pairedClaims = kit.claimsFrom({
  session: [
    kit.byArgument(sessionNamedBy),
    kit.byStart(decoder, (agent) => isHeadless(agent) && !kit.hasOption(agent.args, '--fork')),
    kit.bySoleWriter(lastTurnOf),
  ],
  status: [
    ({ agent }) => (isHeadless(agent) ? { status: 'working' } : undefined),
    kit.fromLastStep({ timeOf, progress }),
  ],
});

const conversation = kit.jsonl(decoder);

export const droid: kit.Handler = {
  name: 'droid',
  command: 'droid',
  checked: { version: '0.225.2', how: 'headless' },
  locate: (env) => `${env('FACTORY_HOME_OVERRIDE') ?? env('HOME')}/.factory`,
  pointAt(dir) {
    if (basename(dir) === '.factory') return { FACTORY_HOME_OVERRIDE: dirname(dir) };
    throw new kit.Failure(`droid cannot be pointed at ${dir}: its store has to be a folder named ".factory"`);
  },
  discover,
  summarise,
  owns: files.owns,
  lookalikes: (store) => kit.filesUnder(store, `${store.dir}/sessions`, /\.jsonl$/),
  transcripts: ({ path, stamp }) => [
    { key: '', path, stamp, appendOnly: true },
    { key: 'total', path, stamp, aside: true },
  ],
  events: (transcript, reading) =>
    transcript.aside ? totalOf(transcript.path) : conversation.events(transcript, reading),
  onlyTotals: true,
  recognise: kit.program(PROGRAM),
  async claims(running, store) {
    const holds = await kit.holdsByHosts(running.helpers.filter(isWorker), running);
    return kit.withHolds(await pairedClaims(running, store), holds);
  },
  begin: ({ prompt, args }) => ({ program: 'droid', args: [...args, ...kit.asPlainWord(prompt)] }),
  start: ({ prompt }) => ({ program: 'droid', args: kit.asPlainWord(prompt()) }),
  resume: ({ id }) => ({ program: 'droid', args: ['--resume', id] }),
  fork: ({ id }) => ({ program: 'droid', args: ['--fork', id] }),
};
