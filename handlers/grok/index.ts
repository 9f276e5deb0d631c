// xAI's Grok CLI, written from the format of 1.0.6.
// Its own `sessions delete` is never used: that removes the server's copy too, for good.
import type { Fields, Session, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asObjects, asTime, isObject } from '../../src/kit/index.ts';
import { events, type GrokTranscript, transcripts } from './events.ts';
import { fromEventLog, PROGRAM, registry, sessionOfLog } from './processes.ts';
import { chatKindOf, hasUpdates, updateOf } from './records.ts';
import { discover, type GrokSource, lookalikes, owns, retention, summaryFile } from './store.ts';
import { summarise } from './summary.ts';

/** The typed copy of a result, which is only drawn. It has a command's output as text, and again as a list of bytes. */
function cutRawOutput(holder: Fields, key: string, replace: kit.Replace): void {
  const value = holder[key];
  if (isObject(value)) for (const name of Object.keys(value)) cutRawOutput(value, name, replace);
  else if (BYTE_LISTS.includes(key) && Array.isArray(value) && value.every(Number.isInteger)) {
    const asBytes: kit.Replace = (_holder, _key, text) => replace(holder, key, [...Buffer.from(String(text))]);
    kit.cutOutput([Buffer.from(value).toString()], 0, asBytes);
  } else kit.cutCopy(holder, key, replace);
}

const BYTE_LISTS = ['output', 'output_delta', 'stdout', 'stderr'];

const CUTTING_UPDATES: kit.RecordEdit = {
  concerns: kit.isLong,
  apply(record, replace) {
    const { kind, body } = updateOf(record);
    const isOutput = kind === 'tool_call_update';
    if (isOutput) cutRawOutput(body, 'rawOutput', replace);
    for (const item of isOutput ? asObjects(body.content) : kind === 'user_message_chunk' ? [body] : []) {
      const block = asObject(item.content);
      if (block.type === 'text' && isOutput) kit.cutOutput(block, 'text', replace);
      else if (block.type === 'image' && kit.isBulky(block))
        replace(item, 'content', { type: 'text', text: kit.IMAGE_MARK });
    }
  },
};

const CUTTING_CHAT: kit.RecordEdit = {
  concerns: kit.isLong,
  apply(record, replace) {
    if (chatKindOf(record) === 'tool_result') kit.cutOutput(record, 'content', replace);
    else if (chatKindOf(record) === 'user') kit.cutImages(record.content, replace);
  },
};

function compact(session: Session<GrokSource>): kit.Rewrite {
  const files = kit.family(session).flatMap(({ source }) => [
    { path: `${source.folder}/updates.jsonl`, edit: CUTTING_UPDATES },
    { path: `${source.folder}/chat_history.jsonl`, edit: CUTTING_CHAT },
  ]);
  return { files };
}

function reopen({ id, source, lastUsed }: Session<GrokSource>, store: Store, ...options: string[]): kit.Resumption {
  // The sweep at start-up goes file by file, and some are as old as the session.
  const began = asTime(summaryFile(source.folder).created_at) ?? lastUsed;
  const mayPrune = Date.now() - began > retention(store).days * kit.DAY;
  return { program: 'grok', args: ['--resume', id, ...options], mayPrune };
}

export const grok: kit.Handler<GrokSource, GrokTranscript> = {
  name: 'grok',
  command: 'grok',
  checked: { version: '1.0.6', how: 'format' },
  ...kit.storeDir('GROK_HOME', '~/.grok'),
  discover,
  summarise,
  retention,
  lookalikes,
  owns,
  compact,
  events,
  eventsVersion: 1,
  transcripts,
  // Someone who follows the conversation wants each piece of a reply as it comes.
  lineage: ({ path, stamp }) => [{ key: '', path, stamp, appendOnly: hasUpdates(path) }],
  recognise: kit.program(PROGRAM),
  claims: kit.claimsFrom({
    hosts({ args }) {
      if (kit.commandOf(args, PROGRAM) !== 'agent') return undefined;
      return args.includes('leader') ? 'shared' : 'own';
    },
    session: [
      kit.byRegistry(registry),
      kit.byOpenFile('open event log', sessionOfLog),
      kit.byArgument({ resume: '-r --resume', create: '-s --session-id', fork: '--fork-session' }),
    ],
    status: [fromEventLog],
  }),
  registered: (store) => registry(store).flatMap(({ session }) => session ?? []),
  begin: ({ prompt, args }) => ({ program: 'grok', args: [...args, ...kit.asPlainWord(prompt)] }),
  start: ({ prompt }) => ({ program: 'grok', args: [prompt()] }),
  resume: (session, _options, store) => reopen(session, store),
  fork: (session, _options, store) => reopen(session, store, '--fork-session'),
};
