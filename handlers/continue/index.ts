// The handler for Continue's command line, `cn`. Its editor extensions keep their sessions in the same folder.
import * as kit from '../../src/kit/index.ts';
import { claims, recognise } from './processes.ts';
import { decoding } from './records.ts';
import { terminal } from './terminal.ts';

/** `sessions.json` beside them is their list. */
const files = kit.fileStore({ sessions: 'sessions/{id}.json', id: /(?!sessions$)[^.]+/ });

const fork = ({ id }: kit.Session): kit.Command => ({ program: 'cn', args: ['--fork', id] });

export const continueCli: kit.Handler = {
  name: 'continue',
  command: 'cn',
  checked: { version: '1.5.47', how: 'run' },
  ...kit.storeDir('CONTINUE_GLOBAL_DIR', '~/.continue'),
  ...files,
  ...decoding,
  transcripts: ({ path, stamp }) => [{ key: '', path, stamp, keepsTotals: true }],
  // An editor records no tokens.
  metered: false,
  lookalikes: (store) => kit.filesUnder(store, `${store.dir}/sessions`, /^(?!sessions\.json$).*\.json$/),
  // A file's time is the only one that a session has, and decides what `cn --resume` opens.
  owns: (session, store) => ({ ...files.owns(session, store), keepsTimes: true }),
  recognise,
  claims,
  terminal,
  begin: ({ prompt, args }) => ({ program: 'cn', args: [...args, ...kit.asPlainWord(prompt)] }),
  start: ({ prompt }) => ({ program: 'cn', args: [prompt()] }),
  fork,

  // `cn --resume` opens whichever session was written last, and that can change before the command runs.
  resume: (session) => ({
    ...fork(session),
    isCopy: true,
    warning: 'continue cannot resume a session by its id, so this is a fork: the conversation goes on under a new id',
  }),
};
