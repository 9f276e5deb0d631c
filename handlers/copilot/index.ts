// The handler for GitHub Copilot CLI. It was run with a provider of the user's own, and not signed in.
import { dirname } from 'node:path';
import * as kit from '../../src/kit/index.ts';
import { asObject } from '../../src/kit/index.ts';
import { claims, recognise } from './processes.ts';
import { decoder, summarise } from './records.ts';
import { discover, folders, lookalikes, owns } from './store.ts';
import { terminal } from './terminal.ts';

export const copilot: kit.Handler = {
  name: 'copilot',
  command: 'copilot',
  checked: { version: '1.0.102', how: 'run' },
  sessionVariable: 'COPILOT_AGENT_SESSION_ID',
  toolVariables: ['COPILOT_CLI', 'COPILOT_CLI_BINARY_VERSION', 'COPILOT_CLI_RESOLVED_DIST_DIR'],
  ...kit.storeDir('COPILOT_HOME', '~/.copilot'),
  discover,
  lookalikes,
  transcripts: folders.transcripts,
  ...kit.jsonl(decoder),
  summarise,
  eventsVersion: 1,
  owns,
  recognise,
  terminal,
  claims,
  start: ({ file, prompt }) => ({ program: 'copilot', args: ['--add-dir', dirname(file), '-i', prompt(file)] }),

  begin(options) {
    const { session, args } = kit.choosingId(options);
    return { program: 'copilot', args: options.prompt ? [...args, `--interactive=${options.prompt}`] : args, session };
  },

  resume({ id, source, cwd }, options) {
    // Plan mode allows less than the default, and must not be lost. Autopilot allows more, and is not asked for.
    const mode = kit.lastRecord(source.path, '"session.mode_changed"', ({ data }) => asObject(data).newMode);
    return {
      program: 'copilot',
      args: [`--resume=${id}`, ...(mode === 'plan' ? ['--plan'] : [])],
      warning: options.cwd === cwd ? undefined : `copilot goes back to ${cwd} where it can: use /cwd there to move on`,
    };
  },
};
