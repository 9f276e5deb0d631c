// The handler for Claude Code, with what it reads outside the transcripts: its settings, and Claude Desktop's notes.
import type { Facts, Handler, Retention, Session, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asNumber, asText } from '../../src/kit/index.ts';
import { events } from './events.ts';
import { claims, recognise, registeredSessions } from './processes.ts';
import { compact, move } from './rewrites.ts';
import { statusReport } from './status-line.ts';
import { type ClaudeSource, dependencies, discover, lookalikes, owns, transcripts } from './store.ts';
import { summarise } from './summary.ts';
import { terminal } from './terminal.ts';

export const claude: Handler<ClaudeSource> = {
  name: 'claude',
  command: 'claude',
  checked: { version: '2.1.358', how: 'run' },
  sessionVariable: 'CLAUDE_CODE_SESSION_ID',
  pidVariable: 'CLAUDE_PID',
  toolVariables: kit.wordsOf(`AI_AGENT CLAUDECODE CLAUDE_CODE_CHILD_NOTES_DIR CLAUDE_CODE_CHILD_SESSION
    CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_EXECPATH CLAUDE_CODE_MESSAGING_SOCKET CLAUDE_CODE_MESSAGING_TOKEN
    CLAUDE_CODE_SESSION_ATTENDED CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS`),
  ...kit.storeDir('CLAUDE_CONFIG_DIR', '~/.claude'),
  discover,
  summarise,
  recognise,
  claims,
  terminal,
  registered: registeredSessions,
  owns,
  dependencies,
  move,
  compact,
  retention,
  lookalikes,
  events,
  eventsVersion: 2,
  transcripts,
  outsideFacts: desktopFacts,
  statusReport,
  start: ({ file, prompt }) => ({ program: 'claude', args: ['--', prompt(`@"${file}"`)] }),
  resume: (session) => ({ program: 'claude', args: resumeOptions(session) }),

  begin(options) {
    const { session, args } = kit.choosingId(options);
    // Even after `--`, a prompt such as "update" is taken for the subcommand. With a space, it is none.
    const prompt = options.prompt?.replace(/^\S+$/, '$& ');
    return { program: 'claude', args: prompt ? [...args, '--', prompt] : args, session };
  },

  fork: (session, { id }) => ({
    program: 'claude',
    args: [...resumeOptions(session), '--fork-session', ...kit.replayOption('--session-id', id)],
    session: id,
  }),
};

function resumeOptions({ id, source }: Session): string[] {
  // A session begun by -p, /clear or /branch would otherwise open in the default mode, which may allow more.
  const mode = kit.lastRecord(source.path, '"permissionMode"', (record) => asText(record.permissionMode));
  return ['--resume', id, ...kit.replayOption('--permission-mode', mode)];
}

const DEFAULT_DAYS = 30;
const MANAGED_SETTINGS = ['/etc/claude-code', '/Library/Application Support/ClaudeCode'].map(
  (dir) => `${dir}/managed-settings.json`,
);

/** Claude sweeps the whole store a few seconds into each launch. A project's own settings can differ. */
function retention(store: Store): Retention {
  const daysIn = (path: string): number | undefined => asNumber(kit.readOptionalObject(path).cleanupPeriodDays);
  const settings = MANAGED_SETTINGS.find((path) => daysIn(path) !== undefined) ?? `${store.dir}/settings.json`;
  return { days: daysIn(settings) ?? DEFAULT_DAYS, remedy: `set "cleanupPeriodDays": 36500 in ${settings}` };
}

function metadataFiles(directory: string, store: Store): string[] {
  return kit.listDirectory(store, directory).flatMap((entry) => {
    const path = `${directory}/${entry.name}`;
    if (entry.isDirectory()) return metadataFiles(path, store);
    return /^local_.*\.json$/.test(entry.name) ? [path] : [];
  });
}

/** Claude Desktop writes the same transcripts, and keeps a title and a permission mode of its own beside them. */
function desktopFacts({ id }: Session, store: Store): Facts {
  const home = store.env('HOME');
  const roots = [store.env('XDG_CONFIG_HOME') ?? `${home}/.config`, `${home}/Library/Application Support`];
  for (const path of roots.flatMap((root) => metadataFiles(`${root}/Claude/claude-code-sessions`, store))) {
    const { cliSessionId, title, permissionMode } = kit.readOptionalObject(path);
    if (cliSessionId === id) return { origin: 'desktop', title: asText(title), permissionMode: asText(permissionMode) };
  }
  return {};
}
