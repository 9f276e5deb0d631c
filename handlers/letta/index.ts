// The handler for Letta Code. Only the conversations of its local backend are on this machine.
import * as kit from '../../src/kit/index.ts';
import { claims, notesIn, recognise } from './processes.ts';
import { decoder, noted } from './records.ts';
import { discover, hasMessages, type LettaSource, locate, pathsOf, secondTranscripts, summarise } from './store.ts';
import { terminal } from './terminal.ts';

const MODE = /Permission mode (?:active|changed to): (\w+)\./;

/** Letta starts unrestricted, whatever the conversation last had. It tells the model of any other mode. */
function modeOptions(source: LettaSource): string[] {
  const mode = hasMessages(source)
    ? kit.lastRecord(source.path, 'Permission mode', (it) => noted(it, MODE))
    : undefined;
  return mode?.[1] === 'unrestricted' ? [] : kit.replayOption('--permission-mode', mode?.[1]);
}

let looked: { store: string; time: number; notes: Map<string | null, ReturnType<typeof notesIn>> } | undefined;

/** Letta does not get over the loss of the conversation that it last had in a directory, unless that is a default one. */
async function owns(session: kit.Session<LettaSource>, store: kit.Store): Promise<kit.Belongings> {
  const { id, cwd, source } = session;
  // A sweep asks about many, and the look at a directory starts a process.
  if (looked?.store !== store.dir || Date.now() - looked.time > kit.SECOND)
    looked = { store: store.dir, time: Date.now(), notes: new Map() };
  const notes = looked.notes.get(cwd) ?? notesIn([cwd], store);
  looked.notes.set(cwd, notes);
  const isLast = (await notes).get(cwd)?.session === id;
  const caveat = 'is the last of its directory, where letta will then need --new once';
  return {
    paths: kit.family(session).flatMap((member) => pathsOf(member.source, store)),
    caveat: isLast && source.conversation !== 'default' ? caveat : undefined,
  };
}

export const letta: kit.Handler<LettaSource> = {
  name: 'letta',
  command: 'letta',
  checked: { version: '0.34.98', how: 'run' },
  sessionVariable: 'LETTA_CONVERSATION_ID',
  toolVariables: kit.wordsOf(`LETTA_AGENT_ID LETTA_CODE_AGENT_ROLE LETTA_PARENT_AGENT_ID LETTA_PARENT_CONVERSATION_ID`),
  locate,
  pointAt: (dir) => ({ LETTA_LOCAL_BACKEND_DIR: dir }),
  otherDirs: (store) => [secondTranscripts(store)],
  discover,
  lookalikes: (store) => kit.filesUnder(store, `${store.dir}/conversations`, /(^|\/)messages\.jsonl$/),
  ...kit.jsonl(decoder),
  summarise,
  transcripts: (source) =>
    hasMessages(source) ? [{ key: '', path: source.path, stamp: source.stamp, appendOnly: true }] : [],
  owns,
  recognise,
  claims,
  // Its terminal interface outlives SIGTERM.
  stopSignals: ['SIGHUP'],
  terminal,
  newArgs: ['--new'],

  resume({ source }) {
    const { conversation, agent = '' } = source;
    const owner = conversation === 'default' ? ['--agent', agent] : [];
    const args = ['--backend', 'local', ...owner, '--conversation', conversation];
    return { program: 'letta', args: [...args, ...modeOptions(source)] };
  },
};
