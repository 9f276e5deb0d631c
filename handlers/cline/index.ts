// The handler for the Cline CLI, from version 3. It can fork a session only from inside.
import * as kit from '../../src/kit/index.ts';
import { asText } from '../../src/kit/index.ts';
import { decoding, lastModeIn, lastModelIn, messagesOf } from './messages.ts';
import { claims, isHub, recognise } from './processes.ts';
import { discover, lookalikes, otherDirs, owns, transcripts } from './store.ts';
import { terminal } from './terminal.ts';

export const cline: kit.Handler = {
  name: 'cline',
  command: 'cline',
  checked: { version: '3.0.76', how: 'run' },
  toolVariables: ['CLINE_RUN_AS_HUB_DAEMON'],
  locate: (env) => env('CLINE_DATA_DIR') ?? `${env('CLINE_DIR') ?? `${env('HOME')}/.cline`}/data`,
  pointAt: (dir) => ({ CLINE_DATA_DIR: dir }),
  otherDirs,
  discover,
  transcripts,
  ...decoding,
  lookalikes,
  owns,
  // A hub has the session in its memory and in its search index.
  deleteCommand: ({ id }, _, { helpers }) =>
    helpers.some(isHub) ? { program: 'cline', args: ['history', 'delete', '--session-id', id] } : null,
  recognise,
  claims,
  terminal,
  // Without --tui, it would run a prompt to its end with everything approved.
  begin: ({ prompt, args }) => ({ program: 'cline', args: ['--tui', ...args, ...kit.asPlainWord(prompt)] }),
  start: ({ prompt }) => ({ program: 'cline', args: ['--tui', ...kit.asPlainWord(prompt())] }),

  resume({ id, source }) {
    const messages = kit.asObjects(messagesOf(source.path).messages);
    const model = lastModelIn(messages);
    return {
      program: 'cline',
      args: [
        ...['--id', id],
        // It approves everything by default, and does not record whether it last did.
        ...['--auto-approve', 'false'],
        ...(lastModeIn(messages) === 'plan' ? ['--plan'] : []),
        ...kit.replayOption('--provider', asText(model.provider)),
        ...kit.replayOption('--model', asText(model.id)),
      ],
    };
  },
};
