// The handler for Letta Code. Only the conversations of its local backend are on this machine.
import * as kit from '../../src/kit/index.ts';
import { claims, recognise } from './processes.ts';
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
  owns: (session, store) => ({ paths: kit.family(session).flatMap(({ source }) => pathsOf(source, store)) }),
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
