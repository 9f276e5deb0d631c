// Claude Code.
import { asText, findRecord, type Handler, replayOption, withLines } from '../../src/kit/index.ts';
import { desktopFacts } from './desktop.ts';
import { events, transcripts } from './events.ts';
import { claims, recognise } from './processes.ts';
import { retention } from './retention.ts';
import { compact, move } from './rewrites.ts';
import { type ClaudeSource, dependencies, discover, owns } from './store.ts';
import { summarise } from './summary.ts';

export const claude: Handler<ClaudeSource> = {
  name: 'claude',
  command: 'claude',
  checked: { version: '2.1.358', how: 'run' },
  sessionVariable: 'CLAUDE_CODE_SESSION_ID',
  pidVariable: 'CLAUDE_PID',
  locate: (env) => env('CLAUDE_CONFIG_DIR') ?? `${env('HOME')}/.claude`,
  pointAt: (dir) => ({ CLAUDE_CONFIG_DIR: dir }),
  discover,
  summarise,
  recognise,
  claims,
  owns,
  dependencies,
  move,
  compact,
  retention,
  events,
  transcripts,
  outsideFacts: desktopFacts,
  start: ({ file, prompt }) => ({ program: 'claude', args: ['--', prompt(`@"${file}"`)] }),

  resume({ id, source }) {
    // A session begun by -p, /clear or /branch would otherwise open in the default mode, which may allow more.
    const mode = withLines(source.path, (file) =>
      findRecord(file.tail(Infinity), '"permissionMode"', (record) => asText(record.permissionMode)),
    );
    return { program: 'claude', args: ['--resume', id, ...replayOption('--permission-mode', mode)] };
  },
};
