// The handler for oh-my-pi. It is a fork of pi, and can share a folder with it.
import type { FileSource, Session, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { claims, recognise } from './processes.ts';
import { decoder } from './records.ts';
import { discover, locate, lookalikes, otherDirs, pathsOf, profileOf, summarise, transcripts } from './store.ts';
import { terminal } from './terminal.ts';

const NO_PROFILE = { OMP_PROFILE: null, PI_PROFILE: null };

/** A profile has its own settings and keys. In the home directory, omp would move to a temporary one. */
function opening(option: string, { source }: Session, { cwd }: kit.ResumeOptions, store: Store): kit.Command {
  const atHome = cwd === store.env('HOME') ? ['--allow-home'] : [];
  const profile = kit.replayOption('--profile', profileOf(source, store));
  return { program: 'omp', args: [...profile, option, source.path, ...atHome], env: NO_PROFILE };
}

export const omp: kit.Handler<FileSource> = {
  name: 'omp',
  command: 'omp',
  checked: { version: '18.2.3', how: 'run' },
  toolVariables: ['OMPCODE'],
  locate,
  pointAt: (dir) => ({ PI_CODING_AGENT_DIR: dir, PI_CODING_AGENT_SESSION_DIR: null }),
  otherDirs,
  discover,
  lookalikes,
  ...kit.jsonl(decoder),
  summarise,
  transcripts,
  owns: ({ source }) => ({ paths: pathsOf(source) }),
  recognise,
  claims,
  terminal,
  // Bun drops a `--` that comes first.
  begin: ({ prompt, args }) => ({
    program: 'omp',
    args: prompt ? [...args, '--', ...kit.asPlainWord(prompt)] : [...args],
  }),
  start: ({ file, prompt }) => ({ program: 'omp', args: [`@${file}`, '--', prompt()] }),

  resume: (session, options, store) => ({
    ...opening('--resume', session, options, store),
    warning:
      options.cwd === session.cwd ? undefined : "omp goes on in the session's own directory, unless that is gone",
  }),

  // It records no approval mode, and by default asks for nothing. One that the original was seen with comes later.
  fork(session, options, store) {
    const command = opening('--fork', session, options, store);
    return { ...command, args: [...command.args, '--approval-mode', 'always-ask'] };
  },
};
